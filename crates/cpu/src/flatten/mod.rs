//! From the IR to the flat form, in one walk over each function that the kernel calls.
//!
//! A vector or aggregate becomes one register for each of its scalars, its *leaves*. Work-item queries become loads
//! from the context. What the IR leaves undefined gets one meaning here, so that both tiers give the same bits.
//!
//! Needs the library expanded, and every function with a barrier inlined into the kernel.

mod atomic;
mod builtin;
mod collective;
mod convert;
mod inst;
mod memory;
mod pack;
mod request;
mod work_item;

pub use builtin::is_primitive;
use oxcl_base::{AddressSpace, Arena};
use oxcl_ir::{self as ir, ConstKind, FuncId, GlobalId, Module, ParamFlags, Terminator, Type, TypeKind, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    context::{self, Area, field},
    flat::{Access, Block, Builder, Exit, Function, FunctionId, Phi, Reg, Regs, Scalar, Slot, Space, Unit},
    host::Isa,
};

/// What is fixed when a kernel is compiled.
pub struct Setting<'a> {
    pub isa: Isa,
    /// The offset of each argument from the first.
    pub arguments: &'a [u64],
    /// The offset of each program-scope variable.
    pub variables: &'a Arena<GlobalId, u64>,
    pub local_size: Option<[u64; 3]>,
    /// The size of the work-groups, if many of them run as [one piece](crate::grid).
    pub merged: Option<[u64; 3]>,
    /// Every global id and size is below 2³¹.
    pub small_range: bool,
    /// Whether the kernel's own vectors stay [whole](pack).
    pub keeps_vectors: bool,
}

/// Gives the kernel, whose only parameters are the context and the local id, and the local memory that it declares.
pub fn flatten(module: &Module, kernel: FuncId, setting: &Setting<'_>) -> (Unit, Area) {
    let mut shared = Shared { module, setting, parts: Parts::default() };
    shared.function_id(kernel);
    while let Some((function, id)) = shared.parts.pending.pop() {
        let mut flat = Flattener::new(&mut shared, function).run(function);
        flat.remove_dead_code();
        shared.parts.functions[id] = flat;
    }
    (Unit { functions: shared.parts.functions }, shared.parts.local)
}

struct Shared<'a> {
    module: &'a Module,
    setting: &'a Setting<'a>,
    parts: Parts,
}

#[derive(Default)]
struct Parts {
    functions: Arena<FunctionId, Function>,
    ids: FxHashMap<FuncId, FunctionId>,
    pending: Vec<(FuncId, FunctionId)>,
    helpers: FxHashMap<atomic::Update, FunctionId>,
    local: Area,
    local_offsets: FxHashMap<GlobalId, u64>,
    /// Where collectives meet in local memory.
    exchange: Option<u64>,
}

impl Shared<'_> {
    fn function_id(&mut self, function: FuncId) -> FunctionId {
        let Parts { functions, ids, pending, .. } = &mut self.parts;
        *ids.entry(function)
            .or_insert_with(|| pending.push_mut((function, functions.push_and_get_key(Function::new()))).1)
    }
}

/// One scalar of a type, and where it lies in memory.
#[derive(Clone, Copy)]
struct Leaf {
    ty: Scalar,
    offset: u64,
}

struct Flattener<'a, 's> {
    shared: &'s mut Shared<'a>,
    module: &'a Module,
    body: &'a ir::Body,
    b: Builder,
    params: Vec<Regs>,
    slots: Vec<Reg>,
    values: Arena<ir::Inst, Regs>,
    /// For an address at a constant distance from another, the other and the distance.
    displaced: FxHashMap<Reg, (Reg, i32)>,
    /// The loads from the context, all of which stand in the entry block.
    fields: FxHashMap<i32, Reg>,
    /// The pointers into arguments that need no private copy.
    in_place: FxHashSet<ir::Value>,
    /// For a lane of a vector register, that register and its number.
    origins: FxHashMap<Reg, (Reg, u32)>,
}

impl<'a, 's> Flattener<'a, 's> {
    fn new(shared: &'s mut Shared<'a>, function: FuncId) -> Self {
        let module = shared.module;
        let body = module.functions[function].body.as_ref().expect("the program has no undefined function");
        let (params, slots, displaced, fields, in_place, origins) = Default::default();
        let values = vec![Regs::new(); body.insts.len()].into();
        Self {
            shared,
            module,
            body,
            b: Builder::new(Function::new()),
            params,
            slots,
            values,
            displaced,
            fields,
            in_place,
            origins,
        }
    }

    fn run(mut self, function: FuncId) -> Function {
        let (body, function) = (self.body, &self.module.functions[function]);
        // The entry block is kept for what every other block may use.
        let starts: Arena<Block, Block> = body.blocks.iter().map(|_| self.b.f.add_block()).collect();
        self.b.f.results = self.leaves(function.result).iter().map(|leaf| leaf.ty).collect();
        for slot in &body.slots {
            let slot = Slot { size: self.module.types.size(slot.ty), align: slot.align.bytes(), transient: false };
            self.slots.push(self.b.slot(slot));
        }
        self.b.enter(starts[Block::ENTRY]);
        for (index, param) in function.params.iter().enumerate() {
            let value = self.parameter(param, function.kernel.is_some().then_some(index));
            self.params.push(value);
        }

        let order = body.reverse_postorder();
        let mut ends: Arena<Block, Option<Block>> = vec![None; body.blocks.len()].into();
        for &block in &order {
            if block != Block::ENTRY {
                self.b.block = starts[block];
            }
            for &inst in &body.blocks[block].insts {
                self.b.span = body.spans[inst];
                self.values[inst] = self.inst(inst);
            }
            self.b.f.blocks[self.b.block].exit = self.exit(body.blocks[block].terminator, &starts);
            ends[block] = Some(self.b.block);
        }
        for &block in &order {
            for &phi in body.phis(block) {
                let phis = self.phis(phi, &ends);
                self.b.f.blocks[starts[block]].phis.extend(phis);
            }
        }
        self.b.f
    }

    /// `argument` is the parameter's number if it is a kernel's.
    fn parameter(&mut self, param: &ir::Param, argument: Option<usize>) -> Regs {
        let place = argument.map(|index| context::ARGUMENTS + self.shared.setting.arguments[index]);
        let by_value = self.module.types.as_pointer(param.ty).filter(|_| param.flags.contains(ParamFlags::BY_VALUE));
        let leaves = self.leaves(param.ty).into_iter();
        let given: Regs = match place {
            Some(place) if by_value.is_some() => [self.b.offset_by(Reg::CONTEXT, place)].into_iter().collect(),
            Some(place) => leaves.map(|leaf| self.field(leaf.ty, (place + leaf.offset) as i32)).collect(),
            None => leaves.map(|leaf| self.b.f.add_param(leaf.ty)).collect(),
        };
        let Some((pointee, _)) = by_value else { return given };
        if argument.is_some_and(|index| self.read_in_place(index)) {
            return given;
        }
        let (size, align) = (self.module.types.size(pointee), self.module.types.align(pointee));
        let align = align.max(param.align.unwrap_or(align));
        let copy = self.b.slot(Slot { size, align: align.bytes(), transient: false });
        let from = Access::new(if place.is_some() { Space::Context } else { Space::Private }, 0);
        let size = self.b.constant(Scalar::I64, size);
        self.copy((copy, Access::new(Space::Private, 0)), (given[0], from), size, align);
        [copy].into_iter().collect()
    }

    fn exit(&mut self, terminator: Terminator, starts: &Arena<Block, Block>) -> Exit {
        match terminator {
            Terminator::Jump(to) => Exit::Jump(starts[to]),
            Terminator::Branch { cond, if_true, if_false } => {
                Exit::Branch(self.scalar(cond), [starts[if_true], starts[if_false]])
            }
            Terminator::Switch { value, default, cases } => {
                let cases = &self.body.cases[cases];
                let targets = cases.iter().map(|case| case.block).chain([default]).map(|block| starts[block]);
                Exit::Switch(self.scalar(value), cases.iter().map(|case| case.value).collect(), targets.collect())
            }
            Terminator::Return(Some(value)) => Exit::Return(self.value(value)),
            // A trap would take the application down.
            Terminator::Return(None) | Terminator::Unreachable => {
                Exit::Return(self.b.f.results.clone().into_iter().map(|ty| self.b.constant(ty, 0)).collect())
            }
        }
    }

    fn phis(&mut self, phi: ir::Inst, ends: &Arena<Block, Option<Block>>) -> Vec<Phi> {
        let ir::Op::Phi { incoming } = self.body.insts[phi].op else { unreachable!("only phis come here") };
        let whole = self.values[phi].first().and_then(|lane| self.origins.get(lane)).map(|origin| [origin.0]);
        let results = whole.as_ref().map_or(&self.values[phi][..], |whole| whole);
        let mut phis: Vec<Phi> = results.iter().map(|&result| Phi { result, incoming: Vec::new() }).collect();
        for entry in &self.body.incoming[incoming] {
            let Some(end) = ends[entry.block] else { continue };
            self.b.block = end;
            let mut value = self.value(entry.value);
            if whole.is_some() {
                value[0] = self.pack(&value);
            }
            phis.iter_mut().zip(value).for_each(|(phi, reg)| phi.incoming.push((end, reg)));
        }
        phis
    }

    /// Loads from the context, once for the whole function.
    fn field(&mut self, ty: Scalar, offset: i32) -> Reg {
        *self.fields.entry(offset).or_insert_with(|| {
            let current = std::mem::replace(&mut self.b.block, Block::ENTRY);
            let reg = self.b.field(ty, offset);
            self.b.block = current;
            reg
        })
    }

    fn type_of(&self, value: ir::Value) -> Type {
        self.body.type_of(&self.module.constants, value)
    }

    /// The machine type of a scalar, or of a vector's lanes.
    fn machine_type(&self, ty: Type) -> Scalar {
        match self.module.types[self.module.types.scalar(ty)] {
            TypeKind::Bool => Scalar::Bool,
            TypeKind::Int(bits) | TypeKind::Float(bits @ 16) => Scalar::int(bits.into()),
            TypeKind::Float(32) => Scalar::F32,
            TypeKind::Float(_) => Scalar::F64,
            TypeKind::Pointer { .. } => Scalar::Ptr,
            _ => Scalar::I64,
        }
    }

    fn leaves(&self, ty: Type) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.collect_leaves(ty, 0, &mut leaves);
        leaves
    }

    fn collect_leaves(&self, ty: Type, offset: u64, leaves: &mut Vec<Leaf>) {
        let types = &self.module.types;
        match types.member_count(ty) {
            None if ty == Type::VOID => {}
            None => leaves.push(Leaf { ty: self.machine_type(ty), offset }),
            Some(count) => {
                let members =
                    (0..count).filter_map(|index| types.member(ty, index).zip(types.member_offset(ty, index)));
                members.for_each(|(member, at)| self.collect_leaves(member, offset + at, leaves));
            }
        }
    }

    fn scalar(&mut self, value: ir::Value) -> Reg {
        self.value(value)[0]
    }

    fn value(&mut self, value: ir::Value) -> Regs {
        match value.kind() {
            ValueKind::Inst(inst) => self.values[inst].clone(),
            ValueKind::Param(index) => self.params[index].clone(),
            ValueKind::Slot(slot) => [self.slots[slot.index()]].into_iter().collect(),
            ValueKind::Const(constant) => self.constant(constant),
        }
    }

    fn constant(&mut self, constant: ir::Const) -> Regs {
        let leaves = self.leaves(self.module.constants.type_of(constant)).into_iter();
        match &self.module.constants[constant] {
            &ConstKind::Bits(bits) => leaves.map(|leaf| self.b.constant(leaf.ty, bits)).collect(),
            ConstKind::Zero | ConstKind::Undef => leaves.map(|leaf| self.b.constant(leaf.ty, 0)).collect(),
            ConstKind::Function(block) => leaves.map(|leaf| self.b.constant(leaf.ty, block.index() as u64)).collect(),
            ConstKind::Aggregate(members) => members.iter().flat_map(|&member| self.constant(member)).collect(),
            ConstKind::Bytes(bytes) => leaves
                .map(|leaf| {
                    let bytes = &bytes[leaf.offset as usize..][..leaf.ty.bytes() as usize];
                    self.b.constant(leaf.ty, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
                })
                .collect(),
            &ConstKind::Address { global, offset } => {
                let address = self.address_of(global, offset);
                leaves
                    .map(|leaf| if leaf.ty == Scalar::Ptr { address } else { self.b.bits_of(address, leaf.ty) })
                    .collect()
            }
        }
    }

    fn address_of(&mut self, id: GlobalId, offset: i64) -> Reg {
        let global = &self.module.globals[id];
        let (base, start) = if global.space == AddressSpace::Local {
            let Parts { local, local_offsets, .. } = &mut self.shared.parts;
            let reserve = || local.reserve(self.module.types.size(global.ty), global.align.bytes().max(64));
            (field!(local), *local_offsets.entry(id).or_insert_with(reserve))
        } else {
            (field!(variables), self.shared.setting.variables[id])
        };
        let base = self.field(Scalar::Ptr, base);
        self.displace(base, offset.wrapping_add_unsigned(start))
    }
}
