//! The typed tree: types, declarations, statements and expressions, in arenas.
//!
//! The checker leaves nothing implicit. Every conversion and load is a node, operands of an operator have one
//! type, initialisers are sorted by member, and blocks are plain functions, so lowering makes no decisions of
//! the language. Nodes name each other by 32-bit id.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod data;
mod decl;
mod dump;
mod expr;
mod layout;
mod origin;
mod print;
mod qual_type;
mod scalar;
mod stmt;
mod term;
mod types;
mod visit;

use std::ops::{Index, IndexMut};

pub use data::*;
pub use decl::*;
pub use dump::dump;
pub use expr::*;
pub use origin::*;
use oxcl_base::{Arena, List, Pool, Target};
pub use qual_type::*;
pub use scalar::*;
pub use stmt::*;
pub use term::*;
pub use types::*;
pub use visit::Node;

/// A checked translation unit.
pub struct Unit {
    pub types: Types,
    pub functions: Arena<FunctionId, Function>,
    pub vars: Arena<VarId, Var>,
    pub stmts: Arena<StmtId, Stmt>,
    pub exprs: Arena<ExprId, Expr>,
    pub data: Arena<DataId, Data>,
    pub switches: Arena<SwitchId, Switch>,
    pub asms: Arena<AsmId, Asm>,
    pub expr_lists: Pool<ExprId>,
    pub stmt_lists: Pool<StmtId>,
    pub var_lists: Pool<VarId>,
    pub elements: Pool<Element>,
    /// The variables at program scope, in order. Static variables of functions are found through their bodies.
    pub globals: Vec<VarId>,
}

impl Unit {
    pub fn new(target: &Target) -> Self {
        Self {
            types: Types::new(target),
            functions: Arena::new(),
            vars: Arena::new(),
            stmts: Arena::new(),
            exprs: Arena::new(),
            data: Arena::new(),
            switches: Arena::new(),
            asms: Arena::new(),
            expr_lists: Pool::default(),
            stmt_lists: Pool::default(),
            var_lists: Pool::default(),
            elements: Pool::default(),
            globals: Vec::new(),
        }
    }

    /// The literal behind an expression of block type: its function, and the object that holds its captures.
    /// A block variable is always initialised and never assigned, so every valid block has one.
    pub fn block_literal(&self, mut expr: ExprId) -> Option<(FunctionId, ExprId)> {
        loop {
            expr = match self[expr].kind {
                ExprKind::Block { invoke, captures } => return Some((invoke, captures)),
                ExprKind::Cast(_, operand) | ExprKind::Comma(_, operand) => operand,
                ExprKind::Var(var) => self[var].init?,
                ExprKind::Member { field, .. } => self[self.types[field].captures?].init?,
                _ => return None,
            };
        }
    }
}

/// Lets `$owner` be indexed by each kind of id or list.
macro_rules! index_by {
    ($owner:ty { $($id:ty => $field:ident: $item:ty,)* }) => {$(
        impl Index<$id> for $owner {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id]
            }
        }

        impl IndexMut<$id> for $owner {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id]
            }
        }
    )*};
}

index_by!(Unit {
    FunctionId => functions: Function,
    VarId => vars: Var,
    StmtId => stmts: Stmt,
    ExprId => exprs: Expr,
    DataId => data: Data,
    SwitchId => switches: Switch,
    AsmId => asms: Asm,
    List<ExprId> => expr_lists: [ExprId],
    List<StmtId> => stmt_lists: [StmtId],
    List<VarId> => var_lists: [VarId],
    List<Element> => elements: [Element],
});

index_by!(Types {
    RecordId => records: Record,
    FieldId => fields: Field,
    EnumId => enums: Enum,
    AliasId => aliases: Alias,
    NamespaceId => namespaces: Namespace,
    TemplateId => templates: Template,
    TermId => terms: Term,
});
