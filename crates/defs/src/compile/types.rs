//! Reads words as types: `const global gentype *`.

use oxcl_base::Span;
use rustc_hash::FxHashMap;

use super::{
    Compiler, Result, error, error_with_help,
    lexer::Kind,
    unknown,
    variable::{RELATIONS, Step, Term},
};
use crate::{
    Access, Base, Image, Scalar, Type,
    entry::tag as run,
    table::Id,
    types::{SPACES, tag},
};

/// A type as it is written, before its variables are chosen.
pub struct TypeSyntax<'s> {
    words: Vec<Term<'s>>,
    /// Set for a pointer: its address space, should no word name one.
    default_space: Option<Term<'s>>,
    pub span: Span,
}

/// A type, with the condition under which it exists.
#[derive(Clone, Copy)]
pub struct Resolved {
    pub ty: Id,
    pub condition: Id,
}

/// The first three numbers of the tuple of each type name that has been used, and its condition.
pub type Cache = FxHashMap<String, ([Id; 3], Id)>;

/// `uint4` as `uint` and `"4"`. A scalar's width is empty.
pub fn split_width(name: &str) -> Option<(Scalar, &str)> {
    let (element, width) = name.split_at(name.trim_end_matches(|it: char| it.is_ascii_digit()).len());
    let scalar = Scalar::from_name(element)?;
    let has_vectors = !matches!(scalar, Scalar::Bool | Scalar::Size | Scalar::Ptrdiff);
    (width.is_empty() || (has_vectors && matches!(width, "2" | "3" | "4" | "8" | "16"))).then_some((scalar, width))
}

/// The types that exist without a definition.
pub fn native(name: &str) -> Option<[Id; 3]> {
    if let Some((scalar, width)) = split_width(name) {
        return Some([tag::NUMBER, scalar as Id, width.parse().unwrap_or(1)]);
    }
    let image = Image::from_name(name).map(|image| [tag::IMAGE, image as Id, Access::ReadOnly as Id]);
    image.or((name == "void").then_some([tag::VOID, 0, 0]))
}

impl<'s> Compiler<'s, '_> {
    /// A type, up to a word that is followed by one of `after_name`: that is the name being declared.
    pub(super) fn type_syntax(&mut self, after_name: &[&str]) -> Result<TypeSyntax<'s>> {
        let first = self.cursor.peek().span;
        let mut words = vec![self.term("a type")?];
        loop {
            let (word, next) = (self.cursor.peek(), self.cursor.peek_second().text);
            let is_relation = RELATIONS.iter().any(|(name, _)| *name == word.text);
            if word.kind != Kind::Word || word.text == "if" || (after_name.contains(&next) && !is_relation) {
                break;
            }
            words.push(self.term("a type")?);
        }
        let default_space = if self.cursor.eat("*") { self.mention("default_space", first)? } else { None };
        if self.cursor.at("*") {
            return Err(error(self.cursor.peek().span, "a builtin cannot take or return a pointer to a pointer"));
        }
        let span = self.cursor.since(first);
        self.cursor.eat("restrict");
        Ok(TypeSyntax { words, default_space, span })
    }

    /// The type as messages show it: with the names of the variables that are not chosen yet.
    pub(super) fn describe_type(&mut self, syntax: &TypeSyntax<'s>) -> String {
        let mut words: Vec<_> = syntax.words.iter().map(|word| self.variables.describe(word)).collect();
        words.retain(|word| !word.is_empty());
        words.extend(syntax.default_space.is_some().then(|| "*".to_owned()));
        words.join(" ")
    }

    pub(super) fn resolve(&mut self, syntax: &TypeSyntax<'s>) -> Step<Resolved> {
        let span = syntax.span;
        let space_of = |word: &str| SPACES.iter().position(|(name, _)| *name == word.trim_start_matches("__"));
        let (mut flags, mut space, mut access, mut base) = (0, None, None, None);
        for word in &syntax.words {
            let word = self.variables.value(word)?;
            let repeated = if let Some(index) = space_of(&word) {
                space.replace(index).map(|_| "address space")
            } else if let Some(named) = Access::from_name(word.trim_start_matches("__")) {
                access.replace(named).map(|_| "access qualifier")
            } else {
                match &*word {
                    "" => {}
                    "const" => flags |= tag::CONST,
                    "volatile" => flags |= tag::VOLATILE,
                    _ if base.is_none() => base = Some(self.named_type(&word, span)?),
                    _ => return Err(error(span, format!("'{word}' follows a complete type")).into()),
                }
                None
            };
            if let Some(what) = repeated {
                return Err(error(span, format!("this type has more than one {what}")).into());
            }
        }
        let ([kind, first, mut second], mut condition) = base.ok_or_else(|| error(span, "this names no type"))?;
        match access {
            Some(access) if kind == tag::IMAGE => second = access as Id,
            Some(access) => return Err(error(span, format!("only an image can be {}", access.name())).into()),
            None => {}
        }
        let pointer = match (&syntax.default_space, space) {
            (None, None) => 0,
            (None, Some(_)) => return Err(error(span, "only what a pointer points to has an address space").into()),
            (Some(_), _) if kind == tag::IMAGE => return Err(error(span, "nothing can point to an image").into()),
            (Some(_), Some(space)) => flags + space as Id + 1,
            (Some(default), None) => {
                let space = space_of(&self.variables.value(default)?);
                flags + space.ok_or_else(|| error(span, "'default_space' is not an address space"))? as Id + 1
            }
        };
        // OpenCL C, "The half Data Type": a pointer to half needs no extension.
        if pointer != 0 && [kind, first, second] == [tag::NUMBER, Scalar::Half as Id, 1] {
            condition = self.all(&[])?;
        }
        Ok(Resolved { ty: self.builder.tuple(&[kind, first, second, pointer])?, condition })
    }

    /// Refuses `void` as the type of a parameter or a field.
    pub(super) fn resolve_object(&mut self, syntax: &TypeSyntax<'s>) -> Step<Resolved> {
        let resolved = self.resolve(syntax)?;
        match Type::decode(&self.builder.table, resolved.ty) {
            Type { base: Base::Void, pointer: None } => Err(error(syntax.span, "only a result can be void").into()),
            _ => Ok(resolved),
        }
    }

    pub(super) fn named_type(&mut self, name: &str, span: Span) -> Result<([Id; 3], Id)> {
        if let Some(&known) = self.types.get(name) {
            return Ok(known);
        }
        let run = self.builder.runs(name).next().map(<[Id]>::to_vec);
        let found = match (run.as_deref(), native(name)) {
            (Some(&[run::ALIAS, condition, ty]), _) => {
                let tuple = self.builder.table.tuple(ty);
                ([tuple[0], tuple[1], tuple[2]], condition)
            }
            (Some(&[run::ENUM | run::STRUCT, condition, ..]), _) => {
                ([tag::NAMED, self.builder.string(name)?, 0], condition)
            }
            (_, Some(tuple)) => match split_width(name) {
                Some((element, width)) if !width.is_empty() => (tuple, self.named_type(element.name(), span)?.1),
                _ => (tuple, self.all(&[])?),
            },
            _ if matches!(name, "unsigned" | "signed") => {
                let help = "use OpenCL's one-word names, such as 'uint'";
                return Err(error_with_help(span, format!("'{name}' is not a type here"), help));
            }
            _ => {
                let is_type =
                    |name: &&str| self.builder.runs(name).any(|it| crate::Kind::of_run(it) == crate::Kind::Type);
                let mut known: Vec<_> = self.builder.names().filter(is_type).chain(self.scope.names()).collect();
                known.extend(Scalar::ALL.iter().map(|scalar| scalar.name()));
                known.extend(Image::ALL.iter().map(|image| image.name()));
                return Err(unknown(span, "type", name, known));
            }
        };
        self.types.insert(name.to_owned(), found);
        Ok(found)
    }
}
