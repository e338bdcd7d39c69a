//! Skipping what is parsed later, or never.

use oxcl_preprocess::TokenKind as T;

use crate::{
    Sema,
    cxx::keyword::Keyword as X,
    keyword::Keyword as K,
    scope::{Entity, Sort},
    tokens::Parse,
};

impl Sema<'_, '_> {
    /// At a `<`, skips to just past its `>`. If there seems to be none, stays where it is.
    pub(super) fn skip_angles(&mut self) -> bool {
        let (start, mut depth) = (self.cursor(), 0);
        loop {
            match self.token().kind {
                T::Less => depth += 1,
                T::Greater => depth -= 1,
                T::Shr => depth -= 2,
                T::Semi | T::RParen | T::RBracket | T::RBrace | T::Eq | T::Eof => break,
                _ => {}
            }
            self.skip_balanced();
            if depth <= 0 {
                return true;
            }
        }
        self.rewind(start);
        false
    }

    /// Skips an initialiser or a default argument, up to the `,` that is not among template arguments.
    pub(super) fn skip_initializer(&mut self) {
        let mut is_qualified = false;
        while !matches!(self.token().kind, T::Comma | T::Semi | T::RParen | T::RBrace | T::Eof) {
            let may_be_template = self.at(T::Ident)
                && self.peek(1).kind == T::Less
                && (self.keyword().is_some()
                    || is_qualified
                    || !matches!(
                        self.peek_entity(),
                        Some(
                            Entity::Var(_)
                                | Entity::Field(_)
                                | Entity::Enumerator { .. }
                                | Entity::Unknown(_, Sort::Value)
                        )
                    ));
            is_qualified = matches!(self.token().kind, T::ColonColon | T::Dot | T::Arrow) || self.at_cxx(X::Template);
            self.skip_balanced();
            if may_be_template {
                self.skip_angles();
            }
        }
    }

    /// Skips what stands between a function's declarator or a class's name and the end of its body.
    pub(super) fn skip_definition(&mut self, has_initializers: bool) {
        let mut follows_name = false;
        while !matches!(self.token().kind, T::Semi | T::RBrace | T::Eof) {
            let (kind, is_body) = (self.token().kind, self.at(T::LBrace) && !(has_initializers && follows_name));
            if kind != T::Less || !self.skip_angles() {
                self.skip_balanced();
            }
            if is_body {
                return;
            }
            follows_name = matches!(kind, T::Ident | T::Less);
        }
    }

    /// Skips the branch of an `if constexpr` that an instance does not take.
    pub(super) fn skip_statement(&mut self) -> Parse<()> {
        while self.at(T::Pragma) || self.at_standard_attribute() {
            while self.at(T::Pragma) && !self.at(T::Eof) {
                while !self.at(T::Eof) && !self.eat(T::PragmaEnd) {
                    self.bump();
                }
            }
            if self.at(T::LBracket) {
                self.skip_balanced();
            }
        }
        match self.keyword() {
            Some(keyword @ (K::If | K::While | K::For | K::Switch)) => {
                while !matches!(self.token().kind, T::LParen | T::Eof) {
                    self.bump();
                }
                self.skip_balanced();
                self.nested(Self::skip_statement)?;
                if keyword == K::If && self.eat_keyword(K::Else) {
                    self.nested(Self::skip_statement)?;
                }
            }
            None if self.at(T::LBrace) => self.skip_balanced(),
            keyword => {
                if keyword == Some(K::Do) {
                    self.bump();
                    self.nested(Self::skip_statement)?;
                }
                while !matches!(self.token().kind, T::RBrace | T::Eof) && !self.eat(T::Semi) {
                    self.skip_balanced();
                }
            }
        }
        Ok(())
    }
}
