//! What lowering knows about the whole unit: dense tables from the tree's ids to the IR's, and the worklist.

use std::collections::VecDeque;

use oxcl_ast::{FunctionId, RecordId, Unit, VarId};
use oxcl_base::{Name, Pool, Session};
use oxcl_defs::Table;
use oxcl_ir::{Flags, FuncId, GlobalId, Type};
use rustc_hash::FxHashMap;

use crate::{abi::Passing, declare::Callee, function::Binding};

/// Something declared in the module, and yet to be defined.
pub(crate) enum Pending {
    Function(FunctionId, Callee),
    /// A builtin that a library has.
    Builtin(FunctionId, Callee),
    Initializer(VarId, GlobalId),
}

pub(crate) struct Context<'a> {
    pub session: &'a mut Session,
    pub unit: &'a Unit,
    pub builtins: &'a Table,
    pub pending: VecDeque<Pending>,
    /// What every floating-point instruction may assume.
    pub float_flags: Flags,

    /// By `QualType::index`.
    pub memory_types: Vec<Option<Type>>,
    pub records: Vec<Option<Type>>,
    /// Records that have only been pointed to so far.
    pub undefined_records: Vec<RecordId>,
    /// The position of each field in its IR struct. Members of unions and bit-fields have none.
    pub field_positions: Vec<u32>,

    pub callees: Vec<Option<Callee>>,
    pub passings: Pool<Passing>,
    /// The functions whose symbol is not simply their name, so that two declarations may share it.
    pub symbols: FxHashMap<String, FuncId>,
    pub block_kernels: FxHashMap<FunctionId, FuncId>,

    /// Static variables by `VarId`.
    pub globals: Vec<Option<GlobalId>>,
    pub strings: FxHashMap<Name, GlobalId>,
    /// Automatic variables by `VarId`. Only those of the function being lowered are set.
    pub bindings: Vec<Option<Binding>>,
}

impl<'a> Context<'a> {
    pub fn new(session: &'a mut Session, unit: &'a Unit, builtins: &'a Table) -> Self {
        Self {
            float_flags: Flags::allowed_by(session.options.math),
            session,
            unit,
            builtins,
            pending: VecDeque::new(),
            memory_types: Vec::new(),
            records: vec![None; unit.types.records.len()],
            undefined_records: Vec::new(),
            field_positions: vec![0; unit.types.fields.len()],
            callees: vec![None; unit.functions.len()],
            passings: Pool::default(),
            symbols: FxHashMap::default(),
            block_kernels: FxHashMap::default(),
            globals: vec![None; unit.vars.len()],
            strings: FxHashMap::default(),
            bindings: vec![None; unit.vars.len()],
        }
    }

    pub fn text(&self, name: Name) -> String {
        self.session.names.text(name).into_owned()
    }
}
