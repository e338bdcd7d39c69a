//! The productions that C++ adds to C's, or changes (C++17, annex A).

mod binding;
mod class;
mod declaration;
mod declarator;
mod enumeration;
mod expression;
mod fold;
mod function;
mod lambda;
mod lookahead;
mod namespace;
mod path;
mod skip;
mod specifiers;
mod statement;
mod template;
mod template_head;

pub(crate) use declarator::{DeclaratorExtras, FunctionExtras};
pub(super) use lookahead::Lookahead;
pub(super) use path::PathCache;
pub(crate) use specifiers::SpecifierWords;
pub(super) use template::Intro;

use super::keyword::Keyword;
use crate::{Sema, keyword::Keyword as K};

impl Sema<'_, '_> {
    #[inline]
    fn at_cxx(&self, keyword: Keyword) -> bool {
        self.at_keyword(K::Cxx(keyword))
    }

    #[inline]
    fn eat_cxx(&mut self, keyword: Keyword) -> bool {
        self.eat_keyword(K::Cxx(keyword))
    }

    /// At an identifier that has a meaning only in some places, such as `final`.
    fn at_word(&self, word: &str) -> bool {
        self.at_name() && self.is_spelled(self.token().name, word)
    }
}
