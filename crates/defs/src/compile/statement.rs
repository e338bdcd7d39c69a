//! Statements and groups of them; types, enumerations and macros.

use oxcl_base::Span;

use super::{
    Compiler, Result, error, error_with_help,
    scope::Binding,
    types::native,
    variable::{Step, Term},
};
use crate::{Base, Kind, Type, entry::tag as run, table::Id, types::tag};

/// After so many errors the rest of the file is not read.
const MAX_ERRORS: usize = 20;

impl<'s> Compiler<'s, '_> {
    /// Up to a `}` or the end. A statement with an error is reported and skipped.
    pub(super) fn statements(&mut self) -> Result<()> {
        while !self.cursor.at_end() && !self.cursor.at("}") {
            let (start, first) = (self.cursor.position, self.cursor.peek().span);
            let is_binding = matches!(self.cursor.peek().text, "let" | "set" | "condition" | "type");
            if let Err(mut error) = self.statement() {
                if error.span.is_none() {
                    error.span = self.cursor.since(first);
                }
                // Whatever uses a name that failed to be defined would fail too.
                let is_group = self.cursor.is_group_at(start);
                if is_binding || is_group || self.variables.is_exhausted() || self.errors.len() == MAX_ERRORS {
                    return Err(error);
                }
                self.errors.push(*error);
                self.cursor.skip_statement(start);
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        let parse = match self.cursor.peek().text {
            "if" | "{" => return self.nested(Self::group),
            "let" => Self::let_statement,
            "set" => Self::set_statement,
            "condition" => Self::condition_statement,
            "type" => Self::type_statement,
            "macro" => Self::macro_statement,
            "custom" => Self::custom_function,
            _ => return self.function(),
        };
        self.cursor.next();
        parse(self)
    }

    /// `if condition { ... }`, or just `{ ... }` to confine names.
    fn group(&mut self) -> Result<()> {
        let (outer, own) = (self.condition, self.optional_condition()?);
        let open = self.cursor.peek().span;
        self.cursor.expect("{")?;
        self.condition = self.all(&[outer, own])?;
        let mark = self.scope.enter();
        self.statements()?;
        self.scope.leave(mark);
        self.condition = outer;
        if self.cursor.eat("}") { Ok(()) } else { Err(error(open, "this '{' is never closed")) }
    }

    fn condition_statement(&mut self) -> Result<()> {
        let name = self.cursor.identifier("the name of a condition")?.text;
        self.cursor.expect("=")?;
        let condition = self.condition()?;
        self.scope.bind(name, Binding::Condition(condition));
        self.cursor.expect(";")
    }

    /// `[if condition];`, which ends a definition. The result includes the enclosing groups' conditions.
    pub(super) fn ending(&mut self) -> Result<Id> {
        let own = self.optional_condition()?;
        self.cursor.expect(";")?;
        self.all(&[self.condition, own])
    }

    /// Adds the run `(tag, condition, ...)` to `name`, unless that would give the name two meanings.
    pub(super) fn define(&mut self, name: &str, span: Span, new: &[Id]) -> Result<()> {
        let kind = Kind::of_run(new);
        for old in self.builder.runs(name) {
            let is_alternative = match kind {
                Kind::Function => old[0] == new[0],
                Kind::Macro => old[0] == run::MACRO && old[1] != new[1],
                Kind::Type | Kind::Constant => false,
            };
            if !is_alternative {
                return Err(error(span, format!("'{name}' is already defined as a {}", Kind::of_run(old).name())));
            }
        }
        self.types.remove(name);
        Ok(self.builder.add_run(name, new)?)
    }

    /// `macro NAME = text;` or `macro name(x) = text;`
    fn macro_statement(&mut self) -> Result<()> {
        let word = self.cursor.word("the name of a macro")?;
        let name = self.pattern(word)?;
        let mut parameters = Vec::new();
        let mut head = " ".to_owned();
        if self.cursor.eat("(") {
            while !self.cursor.eat(")") {
                if !parameters.is_empty() {
                    self.cursor.expect(",")?;
                }
                parameters.push(self.cursor.identifier("the name of a parameter")?.text);
            }
            head = format!("({}) ", parameters.join(", "));
        }
        self.cursor.expect("=")?;
        let tokens = self.cursor.balanced(&[";", "if"]);
        let text = Term::Joined(self.code(&tokens, &parameters)?);
        let condition = self.ending()?;
        self.for_each_choice(&mut |this| {
            let name = this.defined_name(&name, word.span)?;
            let text = format!("{head}{}", this.variables.value(&text)?);
            let run = [run::MACRO, this.chosen_condition(&[condition])?, this.builder.string(&text)?];
            Ok(this.define(&name, word.span, &run)?)
        })
    }

    fn type_statement(&mut self) -> Result<()> {
        let word = self.cursor.word("the name of a type")?;
        let (name, span) = (self.pattern(word)?, word.span);
        if !self.cursor.eat("=") {
            return self.alias(&name, span, |this, name| match native(name) {
                Some(_) => Ok(this.named_type(name, span)?),
                None => {
                    let help = format!("say what it is, as in 'type {name} = opaque;'");
                    Err(error_with_help(span, format!("'{name}' is not a type of the language"), help).into())
                }
            });
        }
        if self.cursor.eat("enum") {
            return self.enumeration(word.text, span);
        }
        if self.cursor.eat("struct") {
            return self.structure(&name, span);
        }
        if self.cursor.eat("opaque") {
            return self
                .alias(&name, span, |this, name| Ok(([tag::OPAQUE, this.builder.string(name)?, 0], this.condition)));
        }
        let is_atomic = self.cursor.eat("atomic");
        let target = self.type_syntax(&[])?;
        self.alias(&name, span, |this, _| {
            let resolved = this.resolve_object(&target)?;
            let tuple = this.builder.table.tuple(resolved.ty);
            match (Type::decode(&this.builder.table, resolved.ty), is_atomic) {
                (Type { pointer: Some(_), .. }, _) => {
                    Err(error(target.span, "a named type cannot be a pointer").into())
                }
                (Type { base: Base::Scalar(_), .. }, true) => Ok(([tag::ATOMIC, tuple[1], 0], resolved.condition)),
                (_, true) => Err(error(target.span, "only a scalar can be atomic").into()),
                (_, false) => Ok(([tuple[0], tuple[1], tuple[2]], resolved.condition)),
            }
        })
    }

    /// Defines `name` as the type, with its condition, that `target` gives for it.
    fn alias(
        &mut self,
        name: &Term<'s>,
        span: Span,
        target: impl Fn(&mut Self, &str) -> Step<([Id; 3], Id)>,
    ) -> Result<()> {
        let condition = self.ending()?;
        self.for_each_choice(&mut |this| {
            let name = this.defined_name(name, span)?;
            let ([kind, first, second], inherited) = target(this, &name)?;
            let ty = this.builder.tuple(&[kind, first, second, 0])?;
            let run = [run::ALIAS, this.chosen_condition(&[condition, inherited])?, ty];
            Ok(this.define(&name, span, &run)?)
        })
    }

    /// `{ name = 0, name = 1 if condition }`
    fn enumeration(&mut self, name: &str, span: Span) -> Result<()> {
        if name.contains('<') {
            return Err(error(span, "the name of an enumeration cannot be a pattern"));
        }
        self.cursor.expect("{")?;
        let mut constants = Vec::new();
        while !self.cursor.eat("}") {
            let constant = self.cursor.identifier("the name of a constant")?;
            self.cursor.expect("=")?;
            constants.push((constant, self.number()?, self.optional_condition()?));
            if !self.cursor.at("}") {
                self.cursor.expect(",")?;
            }
        }
        let condition = self.ending()?;
        self.define(name, span, &[run::ENUM, condition])?;
        for (constant, value, own) in constants {
            let run = [run::CONSTANT, self.all(&[condition, own])?, self.builder.string(name)?, value];
            self.define(constant.text, constant.span, &run)?;
        }
        Ok(())
    }

    /// `{ uint name; size_t name[3]; }`
    fn structure(&mut self, name: &Term<'s>, span: Span) -> Result<()> {
        self.cursor.expect("{")?;
        let mut fields = Vec::new();
        while fields.is_empty() || !self.cursor.eat("}") {
            let ty = self.type_syntax(&[";", "["])?;
            let field = self.cursor.identifier("the name of a field")?.text;
            let mut length = 0;
            if self.cursor.eat("[") {
                let at = self.cursor.peek().span;
                length =
                    Some(self.number()?).filter(|&it| it > 0).ok_or_else(|| error(at, "an array cannot be empty"))?;
                self.cursor.expect("]")?;
            }
            self.cursor.expect(";")?;
            fields.push((field, ty, length));
        }
        let condition = self.ending()?;
        self.for_each_choice(&mut |this| {
            let name = this.defined_name(name, span)?;
            let (mut run, mut conditions) = (vec![run::STRUCT, 0], vec![condition]);
            for (field, ty, length) in &fields {
                let resolved = this.resolve_object(ty)?;
                run.extend([this.builder.string(field)?, resolved.ty, *length]);
                conditions.push(resolved.condition);
            }
            run[1] = this.chosen_condition(&conditions)?;
            Ok(this.define(&name, span, &run)?)
        })
    }

    fn number(&mut self) -> Result<u16> {
        let number = self.cursor.peek().text.parse().map_err(|_| self.cursor.expected("a number from 0 to 65535"))?;
        self.cursor.next();
        Ok(number)
    }
}
