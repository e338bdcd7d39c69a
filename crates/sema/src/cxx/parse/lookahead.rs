//! Telling declarations from expressions (C++17 9.8, 11.2).

use oxcl_preprocess::TokenKind as T;
use rustc_hash::FxHashMap;

use crate::{
    Sema,
    cxx::keyword::Keyword as X,
    keyword::Keyword as K,
    scope::{Entity, ScopeId, Sort},
    tokens::{Cursor, Parse},
};

/// The outcome of each tentative parse, so that nested ones do not take exponential time.
#[derive(Default)]
pub(crate) struct Lookahead(FxHashMap<(usize, ScopeId), bool>);

/// Whether a type begins here.
#[derive(Clone, Copy)]
enum Start {
    No,
    Yes,
    /// A lone type name before this `(`, which may be a cast in functional notation.
    BeforeParenthesis(Cursor),
}

impl Sema<'_, '_> {
    fn names_type(&self, entity: Entity) -> bool {
        match entity {
            Entity::Type(_) | Entity::Unknown(_, Sort::TypeTemplate) => true,
            Entity::Template(id) => self.cpp.templates[id].kind.makes_types(),
            _ => false,
        }
    }

    /// What the identifier here means, without counting as a use.
    pub(super) fn peek_entity(&mut self) -> Option<Entity> {
        let uses = self.cpp.here.pack_uses.len();
        let entity = self.lookup_entity(self.token().name);
        self.cpp.here.pack_uses.truncate(uses);
        entity
    }

    fn type_start(&mut self) -> Start {
        use K::{Bool, Char, Double, Float, Half, Int, Long, Short, Signed, Unsigned, Void};
        let start = self.cursor();
        let after = match self.keyword() {
            _ if self.at_long_path() => match self.peek_path() {
                Some((path, end))
                    if path.role == oxcl_ast::Role::Free
                        && path.found.first().is_some_and(|it| self.names_type(it)) =>
                {
                    end
                }
                _ => return Start::No,
            },
            Some(
                Void
                | Bool
                | Char
                | Short
                | Int
                | Long
                | Half
                | Float
                | Double
                | Signed
                | Unsigned
                | K::Cxx(X::Character(_)),
            ) => self.cursor_after(),
            Some(keyword) => return if keyword.begins_type() { Start::Yes } else { Start::No },
            None if self.at(T::Ident) && self.peek_entity().is_some_and(|entity| self.names_type(entity)) => {
                self.cursor_after()
            }
            None => return Start::No,
        };
        self.rewind(start);
        match after.token().kind {
            T::LParen => Start::BeforeParenthesis(after),
            T::LBrace => Start::No,
            _ => Start::Yes,
        }
    }

    fn cursor_after(&mut self) -> Cursor {
        self.bump();
        self.cursor()
    }

    /// Runs `look` and comes back.
    pub(super) fn looking_ahead<R>(&mut self, look: impl FnOnce(&mut Self) -> R) -> R {
        let start = self.cursor();
        let result = look(self);
        self.rewind(start);
        result
    }

    /// Whether `parse` succeeds here with no error. Nothing that it does is kept.
    fn parses_as(&mut self, parse: impl FnOnce(&mut Self) -> Parse<bool>) -> bool {
        let key = (self.cursor().index(), self.scopes.current());
        if let Some(&known) = self.cpp.lookahead.0.get(&key) {
            return known;
        }
        let (uses, temporaries) = (self.cpp.here.pack_uses.len(), self.cpp.here.temporaries.len());
        let result = self.looking_ahead(|this| this.trapping(|this| this.nested(parse)));
        self.scopes.leave_to(key.1);
        self.cpp.here.pack_uses.truncate(uses);
        self.cpp.here.temporaries.truncate(temporaries);
        self.cpp.path_cache = None;
        *self.cpp.lookahead.0.entry(key).or_insert(matches!(result, Ok(Ok(true))))
    }

    /// At a `(` after a type, whether what is inside could be part of a declarator with no name.
    fn may_be_abstract(&mut self, open: Cursor) -> bool {
        self.looking_ahead(|this| {
            this.rewind(open);
            this.bump();
            match this.token().kind {
                T::Star | T::Amp | T::AmpAmp | T::RParen | T::Ellipsis | T::LParen | T::ColonColon => true,
                T::Ident => this.keyword().map_or_else(
                    || {
                        matches!(this.peek(1).kind, T::ColonColon | T::Less)
                            || this.peek_entity().is_some_and(|it| this.names_type(it))
                    },
                    K::begins_type,
                ),
                _ => false,
            }
        })
    }

    /// Whether a type-id begins here. One of a function counts only with `may_be_function`.
    pub(crate) fn at_type_id(&mut self, may_be_function: bool) -> bool {
        match self.type_start() {
            Start::BeforeParenthesis(open) => {
                self.may_be_abstract(open)
                    && self.parses_as(|this| {
                        let ty = this.type_name()?;
                        let ends =
                            matches!(this.token().kind, T::RParen | T::Comma | T::Greater | T::Shr | T::Ellipsis);
                        Ok(ends && (may_be_function || !this.is_function(ty)))
                    })
            }
            start => matches!(start, Start::Yes),
        }
    }

    /// At a `(`, whether a type and its `)` follow.
    pub(crate) fn at_parenthesized_type_id(&mut self) -> bool {
        self.at(T::LParen)
            && matches!(self.peek(1).kind, T::Ident | T::ColonColon)
            && self.looking_ahead(|this| {
                this.bump();
                this.at_type_id(false)
            })
    }

    /// At a name that is no type, whether another name after it shows that it was meant as one.
    fn at_mistaken_type(&mut self) -> bool {
        let after = match self.at_long_path() {
            true => self.peek_path().filter(|(path, _)| !path.is_member_pointer).map(|(_, end)| end.token()),
            false => {
                (self.at_name() && self.peek(1).kind == T::Ident && self.peek_entity().is_none()).then(|| self.peek(1))
            }
        };
        after.is_some_and(|token| token.kind == T::Ident)
    }

    pub(crate) fn at_cxx_declaration(&mut self) -> bool {
        let is_specifier = |keyword: K| keyword.begins_declaration() && !keyword.begins_type();
        if self.keyword().is_some_and(is_specifier) || self.at_standard_attribute() {
            return true;
        }
        match self.type_start() {
            Start::Yes => true,
            Start::No => self.at_mistaken_type(),
            Start::BeforeParenthesis(open) => self.looking_ahead(|this| {
                this.rewind(open);
                this.skip_declarator() && matches!(this.token().kind, T::Semi | T::Comma | T::Eq | T::LBrace)
            }),
        }
    }

    /// Skips what has the shape of a declarator with a name.
    fn skip_declarator(&mut self) -> bool {
        let mut depth = 0_usize;
        loop {
            match (self.token().kind, self.peek(1).kind) {
                (T::LParen, _) => depth += 1,
                (T::Star | T::Amp | T::AmpAmp, _) | (T::Ident, T::ColonColon) | (T::ColonColon, T::Star) => {}
                _ if self.keyword().is_some_and(K::is_qualifier) => {}
                _ => break,
            }
            self.bump();
        }
        if !self.at_name() {
            return false;
        }
        self.bump();
        loop {
            match self.token().kind {
                T::LParen if depth > 0 && !self.at_abstract_parameters() => return false,
                T::LParen | T::LBracket => self.skip_balanced(),
                T::RParen if depth > 0 => (depth, _) = (depth - 1, self.bump()),
                _ => return depth == 0,
            }
        }
    }

    /// At a `(` where a declarator may have no name: whether it opens parameters.
    pub(crate) fn at_abstract_parameters(&mut self) -> bool {
        self.looking_ahead(|this| {
            this.bump();
            match this.token().kind {
                T::RParen => true,
                T::Ellipsis => this.peek(1).kind == T::RParen,
                _ => !matches!(this.type_start(), Start::No),
            }
        })
    }

    /// At a `(` that opens no parameters: whether it can open a nested declarator.
    pub(crate) fn at_abstract_declarator(&mut self) -> bool {
        matches!(
            self.peek(1).kind,
            T::Star | T::Amp | T::AmpAmp | T::Caret | T::LParen | T::LBracket | T::Ident | T::ColonColon | T::Ellipsis
        )
    }

    /// At a `(` after a declared name: whether it opens parameters, and not an initialiser.
    pub(crate) fn at_parameter_clause(&mut self) -> bool {
        let start = self.looking_ahead(|this| {
            this.bump();
            let is_certain = matches!(this.token().kind, T::RParen | T::Ellipsis)
                || this.at_standard_attribute()
                || this.at_keyword(K::Register);
            match this.type_start() {
                Start::No if is_certain || this.at_mistaken_type() => Start::Yes,
                Start::No
                    if this.at_name()
                        && matches!(this.peek(1).kind, T::Star | T::Amp)
                        && this.peek_entity().is_none() =>
                {
                    Start::Yes
                }
                start => start,
            }
        });
        match start {
            Start::BeforeParenthesis(_) => self.parses_as(|this| this.cxx_function_layer().map(|_| true)),
            start => matches!(start, Start::Yes),
        }
    }

    /// The first of `;`, `:` and `)` that is not within brackets or part of a `?:`.
    pub(super) fn next_separator(&mut self) -> T {
        self.looking_ahead(|this| {
            let mut questions = 0_usize;
            loop {
                match this.token().kind {
                    T::Question => questions += 1,
                    T::Colon if questions > 0 => questions -= 1,
                    kind @ (T::Semi | T::Colon | T::RParen | T::RBrace | T::Eof) => return kind,
                    _ => {}
                }
                this.skip_balanced();
            }
        })
    }
}
