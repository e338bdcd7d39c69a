//! What follows a function's parameters: nothing, a body, or `= operation(operands)`.

use oxcl_base::{
    Intrinsic, Span,
    intrinsic::{Group, GroupMode, Rounding, memory},
};

use super::{
    Compiler, Result, error,
    function::Declaration,
    lexer::Kind,
    unknown,
    variable::{Step, Term},
};
use crate::{
    Operand, Primitive, Type,
    meaning::{PLACEHOLDER, tag},
    table::Id,
};

pub enum MeaningSyntax<'s> {
    Import,
    LibraryOnly,
    /// A template, and the variables for its placeholders.
    Body(String, Vec<Term<'s>>),
    /// One name; or those for signed, unsigned and, if there is a third, floating-point operands.
    Operation(Vec<Term<'s>>, Vec<OperandSyntax<'s>>, Span),
    Llvm(Term<'s>, Vec<OperandSyntax<'s>>),
}

pub enum OperandSyntax<'s> {
    Fixed(Operand),
    Constant(fn(u16) -> Operand, Term<'s>, Span),
}

/// The constants that operands can name.
const CONSTANTS: &[(&str, u32)] = &[
    ("relaxed", memory::RELAXED),
    ("acquire", memory::ACQUIRE),
    ("release", memory::RELEASE),
    ("acq_rel", memory::ACQ_REL),
    ("seq_cst", memory::SEQ_CST),
    ("work_group_scope", memory::WORK_GROUP),
    ("sub_group_scope", memory::SUB_GROUP),
    ("device_scope", memory::DEVICE),
    ("work_group", Group::WorkGroup as u32),
    ("sub_group", Group::SubGroup as u32),
    ("active", Group::Active as u32),
    ("reduce", GroupMode::Reduce as u32),
    ("scan_inclusive", GroupMode::InclusiveScan as u32),
    ("scan_exclusive", GroupMode::ExclusiveScan as u32),
    ("clustered_reduce", GroupMode::ClusteredReduce as u32),
    ("_rte", Rounding::NearestEven as u32),
    ("_rtz", Rounding::TowardZero as u32),
    ("_rtp", Rounding::Up as u32),
    ("_rtn", Rounding::Down as u32),
];

impl<'s> Compiler<'s, '_> {
    pub(super) fn meaning_syntax(&mut self, declaration: &Declaration<'s>) -> Result<MeaningSyntax<'s>> {
        let parameters: Vec<_> = declaration.parameters.iter().map(|&(_, name)| name).collect();
        if self.cursor.at("{") {
            return self.body(&parameters);
        }
        if !self.cursor.at("=") {
            return Ok(MeaningSyntax::Import);
        }
        self.standard_only("name the compiler's own operations")?;
        self.cursor.next();
        let first = self.cursor.peek().span;
        if self.cursor.eat("library_only") {
            return Ok(MeaningSyntax::LibraryOnly);
        }
        if self.cursor.at("llvm") {
            let tokens = self.cursor.balanced(&["(", ";", "if"]);
            let name = Term::Joined(tokens.into_iter().map(|token| self.pattern(token)).collect::<Result<_>>()?);
            return Ok(MeaningSyntax::Llvm(name, self.operands(&parameters)?));
        }
        let mut names = vec![self.term("an operation")?];
        while self.cursor.eat("/") {
            names.push(self.term("an operation")?);
        }
        let span = self.cursor.since(first);
        Ok(MeaningSyntax::Operation(names, self.operands(&parameters)?, span))
    }

    fn body(&mut self, parameters: &[&str]) -> Result<MeaningSyntax<'s>> {
        let mut tokens = vec![self.cursor.next()];
        tokens.extend(self.cursor.balanced(&[]));
        tokens.push(self.cursor.peek());
        self.cursor.expect("}")?;
        if let Some(hash) = tokens.iter().find(|token| token.kind == Kind::Punctuation && token.text == "#") {
            return Err(error(hash.span, "a body is not preprocessed"));
        }
        let (mut template, mut names, mut values) = (String::new(), Vec::new(), Vec::new());
        for term in self.code(&tokens, parameters)? {
            let Term::Variable(variable, _) = term else {
                template += &self.variables.describe(&term);
                continue;
            };
            let index = names.iter().position(|&known| known == variable).unwrap_or_else(|| {
                names.push(variable);
                values.push(term);
                names.len() - 1
            });
            let index = u8::try_from(index).map_err(|_| error(tokens[0].span, "this mentions too many variables"))?;
            template.extend([PLACEHOLDER, index.into()]);
        }
        Ok(MeaningSyntax::Body(template, values))
    }

    fn operands(&mut self, parameters: &[&str]) -> Result<Vec<OperandSyntax<'s>>> {
        let mut operands = Vec::new();
        if self.cursor.eat("(") {
            operands.push(self.operand(parameters)?);
            while self.cursor.eat(",") {
                operands.push(self.operand(parameters)?);
            }
            self.cursor.expect(")")?;
        }
        Ok(operands)
    }

    /// A parameter or a constant, alone or as in `splat(x)`.
    fn operand(&mut self, parameters: &[&str]) -> Result<OperandSyntax<'s>> {
        type Make = fn(u16) -> Operand;
        if self.cursor.eat("undefined") {
            return Ok(OperandSyntax::Fixed(Operand::Undefined));
        }
        let is_adapted = self.cursor.peek_second().text == "(";
        let (of_argument, of_constant): (Make, Option<Make>) = match self.cursor.peek().text {
            truth @ ("false" | "true") => {
                self.cursor.next();
                return Ok(OperandSyntax::Fixed(Operand::Truth((truth == "true").into())));
            }
            _ if !is_adapted => (Operand::Argument, Some(Operand::Constant)),
            "splat" => (Operand::Splat, Some(Operand::SplatConstant)),
            "not_zero" => (Operand::NotZero, None),
            "negative" => (Operand::Negative, None),
            "immediate" => (Operand::Immediate, None),
            _ => return Err(self.cursor.expected("'splat', 'not_zero', 'negative' or 'immediate'")),
        };
        self.cursor.position += 2 * usize::from(is_adapted);
        let word = self.cursor.peek();
        let operand = match (parameters.iter().position(|&name| name == word.text), of_constant) {
            (Some(index), _) => {
                self.cursor.next();
                OperandSyntax::Fixed(of_argument(index as u16))
            }
            (None, Some(make)) => OperandSyntax::Constant(make, self.term("an operand")?, word.span),
            (None, None) => return Err(unknown(word.span, "parameter", word.text, parameters)),
        };
        if is_adapted {
            self.cursor.expect(")")?;
        }
        Ok(operand)
    }

    /// The meaning of the overload with this `signature`.
    pub(super) fn meaning(&mut self, syntax: &MeaningSyntax<'s>, signature: &[Id]) -> Step<Id> {
        let (mut tuple, operands) = match syntax {
            MeaningSyntax::Import => (vec![tag::IMPORT], &[][..]),
            MeaningSyntax::LibraryOnly => (vec![tag::LIBRARY_ONLY], &[][..]),
            MeaningSyntax::Body(template, values) => {
                let mut tuple = vec![tag::BODY, self.builder.string(template)?];
                for value in values {
                    let value = self.variables.value(value)?;
                    tuple.push(self.builder.string(&value)?);
                }
                (tuple, &[][..])
            }
            MeaningSyntax::Llvm(name, operands) => {
                let name = self.variables.value(name)?;
                (vec![tag::LLVM, self.builder.string(&name)?], &operands[..])
            }
            MeaningSyntax::Operation(names, operands, span) => {
                (self.operation(names, *span, &signature[1..])?.to_vec(), &operands[..])
            }
        };
        for operand in operands {
            match operand {
                OperandSyntax::Fixed(operand) => tuple.extend(operand.encode()),
                OperandSyntax::Constant(make, term, span) => {
                    let word = self.variables.value(term)?;
                    let named = CONSTANTS.iter().find(|(name, _)| *name == word).map(|&(_, value)| value as u16);
                    match named.or(word.parse().ok()) {
                        Some(value) => tuple.extend(make(value).encode()),
                        None if word.is_empty() => {}
                        None => return Err(unknown(*span, "operand", &word, CONSTANTS.iter().map(|it| it.0)).into()),
                    }
                }
            }
        }
        Ok(self.builder.tuple(&tuple)?)
    }

    /// Of several names, the first numeric parameter picks one.
    fn operation(&mut self, names: &[Term<'s>], span: Span, parameters: &[Id]) -> Step<[Id; 2]> {
        let element = parameters.iter().find_map(|&ty| Type::decode(&self.builder.table, ty).element());
        let name = match (names, element) {
            ([only], _) => Some(only),
            (_, Some(element)) if element.is_float() => names.get(2),
            (_, Some(element)) => names.get(usize::from(!element.is_signed_integer())),
            (_, None) => None,
        };
        let name = self.variables.value(name.ok_or_else(|| error(span, "none of these suits the parameters"))?)?;
        let intrinsic = Intrinsic::from_name(&name).map(|intrinsic| [tag::INTRINSIC, intrinsic as Id]);
        let found = intrinsic.or(Primitive::from_name(&name).map(|primitive| [tag::PRIMITIVE, primitive as Id]));
        Ok(found.ok_or_else(|| unknown(span, "operation", &name, Intrinsic::ALL.iter().map(|it| it.name())))?)
    }
}
