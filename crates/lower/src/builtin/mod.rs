//! Calls to builtin functions, as instructions and intrinsics.

use oxcl_ast::{ExprId, FunctionId};
use oxcl_ir::Value;

use crate::function::Lowering;

impl Lowering<'_, '_> {
    /// The value of `call`, if `function` is a builtin that needs no call. An aggregate comes as one value. On
    /// `None` no argument may have been evaluated: an ordinary call follows.
    pub fn builtin_call(&mut self, _call: ExprId, _function: FunctionId, _args: &[ExprId]) -> Option<Value> {
        None
    }
}
