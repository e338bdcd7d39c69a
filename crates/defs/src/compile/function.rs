//! Function declarations, multiplied out into overloads.

use oxcl_base::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Compiler, Result, error, error_with_help,
    lexer::{Kind, Token},
    meaning::MeaningSyntax,
    types::TypeSyntax,
    unknown,
    variable::Term,
};
use crate::{Check, entry::tag as run, table::Id};

pub struct Declaration<'s> {
    result: TypeSyntax<'s>,
    name: Term<'s>,
    span: Span,
    pub parameters: Vec<(TypeSyntax<'s>, &'s str)>,
    is_variadic: bool,
}

/// The overloads of one name from one declaration, gathered by condition and meaning.
#[derive(Default)]
struct Runs {
    index: FxHashMap<(Id, Id), usize>,
    runs: Vec<((Id, Id), Vec<Id>)>,
}

impl<'s> Compiler<'s, '_> {
    /// `gentype name(gentype x) = meaning if condition;`, or with `{ a body }`.
    pub(super) fn function(&mut self) -> Result<()> {
        let declaration = self.declaration()?;
        let meaning = self.meaning_syntax(&declaration)?;
        let condition = if matches!(meaning, MeaningSyntax::Body(..)) { self.condition } else { self.ending()? };
        self.for_each_choice(&mut |this| {
            let name = this.defined_name(&declaration.name, declaration.span)?;
            Ok(this.overloads(&name, &declaration, &meaning, condition)?)
        })
    }

    fn declaration(&mut self) -> Result<Declaration<'s>> {
        let result = self.type_syntax(&["("])?;
        let word = self.cursor.word("the name of a function")?;
        let name = self.pattern(word)?;
        self.cursor.expect("(")?;
        let (mut parameters, mut is_variadic) = (Vec::<(_, &str)>::new(), false);
        if self.cursor.peek_second().text == ")" {
            self.cursor.eat("void");
        }
        while !self.cursor.at(")") && !is_variadic {
            if !parameters.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.expected("',' or ')'"));
            }
            is_variadic = self.cursor.eat("...");
            if !is_variadic {
                let ty = self.type_syntax(&[",", ")", "["])?;
                let name = self.cursor.identifier("the name of the parameter")?;
                if parameters.iter().any(|&(_, earlier)| earlier == name.text) {
                    return Err(error(name.span, format!("there is already a parameter '{}'", name.text)));
                }
                if parameters.len() == usize::from(u8::MAX) {
                    return Err(error(name.span, "a builtin can have at most 255 parameters"));
                }
                parameters.push((ty, name.text));
            }
        }
        self.cursor.expect(")")?;
        Ok(Declaration { result, name, span: word.span, parameters, is_variadic })
    }

    /// The variables in the function's name are chosen, and the others are still open.
    fn overloads(
        &mut self,
        name: &str,
        declaration: &Declaration<'s>,
        meaning: &MeaningSyntax<'s>,
        condition: Id,
    ) -> Result<()> {
        let mut texts = vec![self.describe_type(&declaration.result)];
        for (ty, name) in &declaration.parameters {
            texts.extend([self.describe_type(ty), (*name).to_owned()]);
        }
        texts.extend(declaration.is_variadic.then(|| ["...".to_owned(), String::new()]).into_iter().flatten());
        let family = self.strings(&texts)?;

        let mut known = self.known_overloads(name);
        let mut runs = Runs::default();
        self.for_each_choice(&mut |this| {
            let mut resolved = vec![this.resolve(&declaration.result)?];
            for (ty, _) in &declaration.parameters {
                resolved.push(this.resolve_object(ty)?);
            }
            let types: Vec<_> = resolved.iter().map(|it| it.ty).collect();
            let meaning = this.meaning(meaning, &types)?;
            let conditions: Vec<_> = resolved.iter().map(|it| it.condition).chain([condition]).collect();
            let condition = this.chosen_condition(&conditions)?;
            if !known.insert([&[condition], &types[1..]].concat()) {
                let types = types[1..].iter().map(|&ty| crate::Type::decode(&this.builder.table, ty).to_string());
                let message = format!("'{name}({})' is declared twice", types.collect::<Vec<_>>().join(", "));
                let help = "overloads must differ in their parameters, or in their conditions";
                return Err(error_with_help(declaration.span, message, help).into());
            }
            let index = *runs.index.entry((condition, meaning)).or_insert(runs.runs.len());
            if index == runs.runs.len() {
                runs.runs.push(((condition, meaning), Vec::new()));
            }
            runs.runs[index].1.push(this.builder.tuple(&types)?);
            Ok(())
        })?;
        for ((condition, meaning), signatures) in runs.runs {
            let signatures = self.builder.tuple(&signatures)?;
            self.define(name, declaration.span, &[run::FUNCTIONS, condition, family, meaning, signatures])?;
        }
        Ok(())
    }

    /// The condition and parameters of each overload that `name` has so far.
    fn known_overloads(&self, name: &str) -> FxHashSet<Vec<Id>> {
        let table = &self.builder.table;
        let runs = self.builder.runs(name).filter(|run| run[0] == run::FUNCTIONS);
        runs.flat_map(|run| table.tuple(run[4]).iter().map(|&it| [&run[1..2], &table.tuple(it)[1..]].concat()))
            .collect()
    }

    fn strings(&mut self, texts: &[String]) -> Result<Id> {
        let ids = texts.iter().map(|text| self.builder.string(text)).collect::<std::result::Result<Vec<_>, _>>()?;
        Ok(self.builder.tuple(&ids)?)
    }

    /// `custom T name(T x) = check(detail) if condition;` The declaration is free text, for people to read.
    pub(super) fn custom_function(&mut self) -> Result<()> {
        self.standard_only("have custom checks")?;
        let mut head = self.cursor.balanced(&["(", ";"]);
        let word = head.pop().filter(|word| word.kind == Kind::Word && !head.is_empty());
        let word = word.ok_or_else(|| self.cursor.expected("a result type and a name"))?;
        let name = self.pattern(word)?;
        let mut texts = vec![Term::Joined(self.code(&head, &[])?)];
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            if texts.len() > 1 {
                self.cursor.expect(",")?;
            }
            let mut tokens = self.cursor.balanced(&[",", ";"]);
            let has_name = tokens.len() > 1 && tokens.last().is_some_and(|last| last.kind == Kind::Word);
            let name = tokens.pop_if(|_| has_name).map_or("", |name: Token<'s>| name.text);
            texts.extend([Term::Joined(self.code(&tokens, &[])?), Term::Text(name.into())]);
        }
        self.cursor.expect("=")?;
        let check = self.cursor.identifier("the name of a check")?;
        let known = Check::ALL.iter().map(|check| check.name());
        let check = Check::from_name(check.text).ok_or_else(|| unknown(check.span, "check", check.text, known))?;
        let mut detail = Term::Text("".into());
        if self.cursor.eat("(") {
            detail = self.term("a word")?;
            self.cursor.expect(")")?;
        }
        let condition = self.ending()?;
        self.for_each_choice(&mut |this| {
            let name = this.defined_name(&name, word.span)?;
            let detail = this.variables.value(&detail)?;
            let texts: Vec<_> = texts.iter().map(|text| this.variables.describe(text).trim().to_owned()).collect();
            let (family, detail) = (this.strings(&texts)?, this.builder.string(&detail)?);
            let run = [run::CUSTOM, this.chosen_condition(&[condition])?, family, check as Id, detail];
            Ok(this.define(&name, word.span, &run)?)
        })
    }
}
