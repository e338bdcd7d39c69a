//! Template arguments, and the types and expressions that depend on template parameters.

use std::fmt::Write;

use oxcl_ast::{
    Argument, Origin, ParameterKind, Parent, QualType, Receiver, RecordId, TemplateId, TemplateParameter, Term,
    TypeKind,
};
use oxcl_base::{List, Name};

use super::{Component, Mangler, name::Leaf};

/// Each operator's code with two operands, and with one.
const OPERATORS: &[(&str, &str, &str)] = &[
    ("+", "pl", "ps"),
    ("-", "mi", "ng"),
    ("*", "ml", "de"),
    ("&", "an", "ad"),
    ("~", "co", "co"),
    ("!", "nt", "nt"),
    ("/", "dv", ""),
    ("%", "rm", ""),
    ("|", "or", ""),
    ("^", "eo", ""),
    ("=", "aS", ""),
    ("+=", "pL", ""),
    ("-=", "mI", ""),
    ("*=", "mL", ""),
    ("/=", "dV", ""),
    ("%=", "rM", ""),
    ("&=", "aN", ""),
    ("|=", "oR", ""),
    ("^=", "eO", ""),
    ("<<", "ls", ""),
    (">>", "rs", ""),
    ("<<=", "lS", ""),
    (">>=", "rS", ""),
    ("==", "eq", ""),
    ("!=", "ne", ""),
    ("<", "lt", ""),
    (">", "gt", ""),
    ("<=", "le", ""),
    (">=", "ge", ""),
    ("&&", "aa", ""),
    ("||", "oo", ""),
    ("++", "pp", "pp"),
    ("--", "mm", "mm"),
    (",", "cm", ""),
    ("->*", "pm", ""),
    (".*", "ds", ""),
    ("->", "pt", "pt"),
    (".", "dt", ""),
    ("()", "cl", "cl"),
    ("[]", "ix", ""),
    ("?", "qu", ""),
    (" new", "nw", "nw"),
    (" new[]", "na", "na"),
    (" delete", "dl", "dl"),
    (" delete[]", "da", "da"),
    ("static_cast", "sc", ""),
    ("const_cast", "cc", ""),
    ("reinterpret_cast", "rc", ""),
    ("addrspace_cast", "ac", ""),
    ("sizeof...", "", "sZ"),
    ("noexcept", "", "nx"),
];

pub(super) fn operator_code(spelling: &str, operands: usize) -> Option<&'static str> {
    OPERATORS.iter().find(|row| row.0 == spelling).map(|&(_, binary, unary)| if operands == 1 { unary } else { binary })
}

impl Mangler<'_> {
    pub(super) fn template_arguments(
        &mut self,
        list: List<Argument>,
        template: Option<TemplateId>,
        can_overload: bool,
    ) {
        let types = self.types;
        self.out.push('I');
        for (index, &argument) in types.arguments(list).iter().enumerate() {
            // Function templates may differ in nothing but the type of a parameter.
            if let Some(parameter) = template.and_then(|template| types[template].parameters.get(index))
                && let ParameterKind::Value(ty) = parameter.kind
                && can_overload
                && types.is_dependent(ty)
            {
                self.prefixed(if parameter.is_pack { "TpTn" } else { "Tn" }, ty);
            }
            self.template_argument(argument);
        }
        self.out.push('E');
    }

    /// Arguments as written, of which those from `pack` on belong to a parameter pack.
    fn gathered_arguments(&mut self, list: List<Argument>, parameters: &[TemplateParameter], pack: Option<usize>) {
        let (types, all) = (self.types, self.types.arguments(list));
        // An expansion before the pack leaves it open which parameter takes what.
        let is_fixed = |before: &[Argument]| before.iter().all(|&it| types.expansion_pattern(it).is_none());
        let split = pack.and_then(|at| all.split_at_checked(at)).filter(|(before, _)| is_fixed(before));
        let write = |this: &mut Self, part: &[Argument], parameters: &[TemplateParameter]| {
            for (index, &argument) in part.iter().enumerate() {
                match (argument, parameters.get(index).map(|it| it.kind)) {
                    (Argument::Term(term), Some(ParameterKind::Template)) => {
                        this.substitutable(Component::Term(term), |this| this.levels(types[term]));
                    }
                    _ => this.template_argument(argument),
                }
            }
        };
        self.enclosed("I", |this| match split {
            Some((before, rest)) => {
                write(this, before, parameters);
                this.enclosed("J", |this| write(this, rest, &[]));
            }
            None => write(this, all, parameters),
        });
    }

    fn template_argument(&mut self, argument: Argument) {
        match argument {
            Argument::Type(ty) => self.ty(ty),
            Argument::Template(id) => self.substitutable(Component::Template(id), |this| {
                this.name(Leaf::Template(id), Origin::within(this.types[id].parent), Receiver::default());
            }),
            Argument::Value(ty, bits) if let Some((record, name)) = self.named_field(ty, bits) => {
                self.out.push_str("XadL_ZN");
                self.prefix(Parent::Record(record));
                self.source(name);
                self.out.push_str("EEE");
            }
            Argument::Value(..) => self.expression(argument),
            Argument::Term(_) => self.enclosed("X", |this| this.expression(argument)),
            Argument::Pack(pack) => {
                self.enclosed("J", |this| this.types.arguments(pack).iter().for_each(|&it| this.template_argument(it)));
            }
        }
    }

    /// The field that a pointer to a member names. Such a pointer is one more than the field's offset.
    fn named_field(&self, ty: QualType, bits: u64) -> Option<(RecordId, Name)> {
        let TypeKind::MemberPointer(member, class) = self.types.kind(ty) else { return None };
        let record = self.types.record(class)?;
        let mut fields = self.types[record].fields.iter().map(|&id| &self.types[id]);
        let field = fields.find(|it| it.offset + 1 == bits && !it.is_base && self.types.same(it.ty, member))?;
        Some((record, field.name))
    }

    fn enclosed(&mut self, opening: &str, write: impl FnOnce(&mut Self)) {
        self.out.push_str(opening);
        write(self);
        self.out.push('E');
    }

    fn numbered(&mut self, opening: &str, index: u16) {
        _ = write!(self.out, "{opening}{}_", index.checked_sub(1).map(|it| it.to_string()).unwrap_or_default());
    }

    pub(super) fn dependent_type(&mut self, term: Term) {
        match term {
            Term::Auto(is_decltype) => self.out.push_str(if is_decltype { "Dc" } else { "Da" }),
            Term::Deduced(id) => self.template_argument(Argument::Template(id)),
            Term::Specialization(Argument::Template(id), _) if !self.is_nested(self.types[id].parent) => {
                self.levels(term)
            }
            Term::Specialization(template, _)
                if matches!(self.types.argument_term(template), Some(Term::Parameter { .. })) =>
            {
                self.levels(term);
            }
            Term::Specialization(..) | Term::Member(..) => self.enclosed("N", |this| this.levels(term)),
            Term::Decltype(operand) => {
                let is_name = match self.types.argument_term(operand) {
                    Some(Term::Operation(operator, _)) => matches!(operator, "." | "->"),
                    _ => true,
                };
                self.enclosed(if is_name { "Dt" } else { "DT" }, |this| this.expression(operand));
            }
            Term::Array(element, len) | Term::Vector(element, len) => {
                self.out.push_str(if matches!(term, Term::Array(..)) { "A" } else { "Dv" });
                match len {
                    Argument::Value(_, len) => _ = write!(self.out, "{len}"),
                    _ => self.expression(len),
                }
                self.prefixed("_", element);
            }
            Term::Expansion(pattern) => {
                self.out.push_str("Dp");
                self.template_argument(pattern);
            }
            _ => self.term_expression(term),
        }
    }

    /// A dependent name, without the `N` and `E` around it.
    fn levels(&mut self, term: Term) {
        match term {
            Term::Specialization(Argument::Template(id), arguments) => {
                let origin = Origin::within(self.types[id].parent);
                self.substitutable(Component::Template(id), |this| this.components(Leaf::Template(id), origin));
                let parameters = &self.types[id].parameters;
                self.gathered_arguments(arguments, parameters, parameters.iter().position(|it| it.is_pack));
            }
            Term::Specialization(Argument::Term(template), arguments) => {
                self.substitutable(Component::Term(template), |this| this.levels(this.types[template]));
                let is_expansion = |&it| self.types.expansion_pattern(it).is_some();
                self.gathered_arguments(
                    arguments,
                    &[],
                    self.types.arguments(arguments).iter().any(is_expansion).then_some(0),
                );
            }
            Term::Member(scope, name) => {
                match self.types.kind(scope) {
                    TypeKind::Dependent(id) => {
                        self.substitutable(Component::Type(scope), |this| this.levels(this.types[id]));
                    }
                    _ => self.ty(scope),
                }
                self.source(name);
            }
            _ => self.dependent_type(term),
        }
    }

    fn expression(&mut self, argument: Argument) {
        match argument {
            Argument::Value(ty, bits) => self.enclosed("L", |this| {
                this.ty(ty);
                let is_negative = this.types.scalar(ty).is_some_and(|it| it.is_signed_integer()) && (bits as i64) < 0;
                _ = match this.types.kind(ty) {
                    TypeKind::NullPointer => Ok(()),
                    _ if is_negative => write!(this.out, "n{}", bits.wrapping_neg()),
                    _ => write!(this.out, "{bits}"),
                };
            }),
            Argument::Term(term) => self.term_expression(self.types[term]),
            Argument::Template(id) => self.source(self.types[id].name),
            Argument::Type(_) | Argument::Pack(_) => self.template_argument(argument),
        }
    }

    fn term_expression(&mut self, term: Term) {
        match term {
            Term::Parameter { index, .. } => self.numbered("T", index),
            Term::FunctionParameter(index) => self.numbered("fp", index),
            Term::Name(name) => self.source(name),
            Term::Expansion(pattern) => {
                self.out.push_str("sp");
                self.expression(pattern);
            }
            Term::Member(scope, name) => {
                self.out.push_str("sr");
                self.unresolved_scope(scope);
                self.source(name);
            }
            Term::Specialization(template, list) => {
                let list = self.types.written_arguments.get(&term).copied().unwrap_or(list);
                self.expression(template);
                self.enclosed("I", |this| this.types.flat_arguments(list).for_each(|it| this.template_argument(it)));
            }
            Term::Operation(operator, operands) => self.operation(operator, self.types.arguments(operands)),
            _ => self.dependent_type(term),
        }
    }

    fn unresolved_scope(&mut self, scope: QualType) {
        match self.types.term_of(scope) {
            Some(term @ Term::Specialization(Argument::Template(_), _)) => {
                self.enclosed("", |this| this.term_expression(term));
            }
            _ => self.ty(scope),
        }
    }

    fn operation(&mut self, operator: &str, operands: &[Argument]) {
        let all = |this: &mut Self, operands: &[Argument]| operands.iter().for_each(|&it| this.expression(it));
        let opening = match (operator, operands) {
            ("()", _) => return self.enclosed("cl", |this| all(this, operands)),
            ("{}", _) => return self.enclosed("il", |this| all(this, operands)),
            ("cast{}", _) => return self.enclosed("tl", |this| all(this, operands)),
            ("cast", [_, _]) => "cv",
            ("cast", &[Argument::Type(ty), ref rest @ ..]) => {
                self.prefixed("cv", ty);
                return self.enclosed("_", |this| all(this, rest));
            }
            ("sizeof", [Argument::Type(_)]) => "st",
            ("sizeof", _) => "sz",
            ("alignof", [Argument::Type(_)]) => "at",
            ("alignof", _) => "az",
            ("++" | "--", [_]) => {
                if operator == "++" {
                    "pp_"
                } else {
                    "mm_"
                }
            }
            ("++" | "--", &[operand, _]) => {
                self.out.push_str(if operator == "++" { "pp" } else { "mm" });
                return self.expression(operand);
            }
            _ => match operator_code(operator, operands.len()) {
                Some(code) => code,
                None => {
                    // The ABI's form for a vendor's expression.
                    self.out.push('u');
                    self.source_name(operator);
                    return self.enclosed("", |this| operands.iter().for_each(|&it| this.template_argument(it)));
                }
            },
        };
        self.out.push_str(opening);
        all(self, operands);
    }
}
