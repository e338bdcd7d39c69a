//! The bounds that keep recursion, here and in every later stage, within the stack. See docs/limits.md.

use oxcl_base::Diagnostic;

use crate::{
    Sema,
    tokens::{Parse, SyntaxError},
};

/// Brackets, statements and prefix operators inside one another.
const NESTING: u32 = 16_384;
/// Binary and postfix operators in one expression. The parser loops over them, but the tree grows deeper.
const OPERATORS: u32 = 100_000;
/// Pointers, arrays, functions and records inside one another.
pub(crate) const TYPE_DEPTH: u32 = 1024;
/// Calls, and `const` variables defined by others, in a constant expression.
pub(crate) const EVALUATION_DEPTH: u32 = 512;
/// The statements that one call in a constant expression may run, those of its own calls included.
pub(crate) const EVALUATION_STEPS: u32 = 1 << 22;
/// Templates whose instantiation needs another's.
pub(crate) const INSTANTIATION_DEPTH: u32 = 1024;
/// Instantiations and substitutions in one unit.
pub(crate) const INSTANTIATIONS: usize = 1 << 21;
/// The direct and indirect bases of a class, counting one for each way to it.
pub(crate) const BASES: u32 = 16_384;
/// Lambdas within one another, each of which may capture through all the others.
pub(crate) const LAMBDA_DEPTH: u32 = 256;
/// The bytes of an object.
pub(crate) const OBJECT_SIZE: u64 = 1 << 40;
/// The bytes of a constant up to the last that is not zero.
pub(crate) const CONSTANT_SIZE: u64 = 1 << 28;

impl Sema<'_, '_> {
    /// Runs `parse` one level deeper.
    #[inline]
    pub(crate) fn nested<R>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<R>) -> Parse<R> {
        if self.nesting == NESTING {
            return Err(self.past_limit(format!("brackets and statements are nested more than {NESTING} deep")));
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    #[inline]
    pub(crate) fn count_operator(&mut self) -> Parse<()> {
        self.operators += 1;
        if self.operators > OPERATORS {
            return Err(self.past_limit(format!("this expression has more than {OPERATORS} operators")));
        }
        Ok(())
    }

    /// Runs `parse` on one of several siblings, whose operators do not add up to any depth.
    #[inline]
    pub(crate) fn sibling<R>(&mut self, deepest: &mut u32, parse: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.operators;
        let result = parse(self);
        *deepest = self.operators.max(*deepest);
        self.operators = outer;
        result
    }

    #[cold]
    pub(crate) fn past_limit(&mut self, message: String) -> SyntaxError {
        self.report(Diagnostic::fatal(self.span(), message));
        SyntaxError
    }
}
