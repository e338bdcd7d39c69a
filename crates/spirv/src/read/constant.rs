//! Reads constants and global variables. Specialisation constants get their values here, once and for all.

use oxcl_base::Span;
use oxcl_ir::{
    AddressSpace, Block, Body, CastOp, Const, ConstKind, Function, Global, InstData, Linkage, Module, Op as IrOp,
    Terminator, Type, TypeKind, Value, opt,
};
use spirv::Op;

use super::{
    Reader, Result,
    function::FunctionReader,
    ids::Entry,
    stream::{Operands, known},
    types::memory_type,
};
use crate::opcodes;

/// `CLK_FILTER_NEAREST`. `CLK_FILTER_LINEAR` is the next bit.
const FILTER_NEAREST: u32 = 0x10;

impl Reader {
    pub(super) fn constant(&mut self, op: Op, mut operands: Operands<'_>) -> Result<()> {
        if !op.is_constant() && op != Op::Undef {
            refuse!("it is not supported outside a function");
        }
        let [ty, id] = operands.words()?;
        let ty = self.ids.ty(ty)?;
        if !self.module.types.has_size(ty) {
            refuse!("no value has this type");
        }
        let spec_id = self.ids.decorations.of(id).spec_id;
        let chosen = spec_id.and_then(|spec_id| self.specialization.get(&spec_id).copied());
        let Module { types, constants, .. } = &mut self.module;
        let constant = match (op, types[ty]) {
            (Op::Undef, _) => constants.undef(ty),
            (Op::ConstantNull, _) => constants.zero(ty),
            (Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse, TypeKind::Bool) => {
                let default = matches!(op, Op::ConstantTrue | Op::SpecConstantTrue);
                constants.scalar(ty, chosen.map_or(default, |bits| bits != 0).into())
            }
            (Op::Constant | Op::SpecConstant, TypeKind::Int(bits) | TypeKind::Float(bits)) => {
                constants.scalar(ty, chosen.unwrap_or(operands.number(bits.into())?))
            }
            (Op::ConstantSampler, TypeKind::Sampler) => {
                let [addressing @ 0..=4, normalized @ 0..=1, linear @ 0..=1] = operands.words()? else {
                    refuse!("there is no such sampler");
                };
                constants.intern(ty, ConstKind::Bits((addressing << 1 | normalized | FILTER_NEAREST << linear).into()))
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, _) => self.composite(ty, operands.0)?,
            (Op::SpecConstantOp, _) => self.computed(ty, id, operands)?,
            _ => refuse!("it does not suit its type"),
        };
        self.ids.define(id, Entry::Value(constant.into()))
    }

    /// A constant as memory holds it.
    fn stored(&mut self, constant: Const) -> Const {
        let ty = self.module.constants.type_of(constant);
        let stored_type = memory_type(&mut self.module.types, ty);
        let kind = match self.module.constants[constant] {
            _ if stored_type == ty => return constant,
            ConstKind::Aggregate(ref lanes) => {
                ConstKind::Aggregate(lanes.clone().into_iter().map(|lane| self.stored(lane)).collect())
            }
            ref kind => kind.clone(),
        };
        self.module.constants.intern(stored_type, kind)
    }

    fn composite(&mut self, ty: Type, ids: &[u32]) -> Result<Const> {
        if self.module.types.member_count(ty) != Some(ids.len() as u64) {
            refuse!("it needs one constant for each member of its type");
        }
        let mut members = Vec::with_capacity(ids.len());
        for (&id, index) in ids.iter().zip(0..) {
            let member = self.ids.constant(id)?;
            let member = if self.module.types.is_vector(ty) { member } else { self.stored(member) };
            if self.module.types.member(ty, index) != Some(self.module.constants.type_of(member)) {
                refuse!("%{id} has the wrong type");
            }
            members.push(member);
        }
        let Module { types, constants, .. } = &mut self.module;
        if let TypeKind::Array { element, .. } = types[ty]
            && element.bits().is_some()
            && let Some(values) = members.iter().map(|&member| constants.bits(member)).collect::<Option<Vec<_>>>()
        {
            let size = types.size(element) as usize;
            let bytes = values.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size));
            return Ok(constants.bytes(ty, bytes.collect::<Vec<_>>()));
        }
        Ok(constants.aggregate(ty, members))
    }

    /// Reads the operation into a function of its own, and folds that.
    fn computed(&mut self, ty: Type, id: u32, mut operands: Operands<'_>) -> Result<Const> {
        let op = known(Op::from_u32, operands.word()?)?;
        let function = self.module.add_function(Function::new("constant", Vec::new(), ty, Linkage::Internal));
        let mut reader = FunctionReader::new(&mut self.module, &mut self.ids, &self.type_notes, function);
        let value = reader.operation(op, ty, id, operands)?;
        reader.b.ret(Some(value));
        let mut body = reader.b.body;
        if let Err(error) = oxcl_ir::verify_body(&self.module, function, &body) {
            refuse!("{}", error.rule);
        }
        fold_addresses(&mut self.module, &mut body);
        opt::clean_up(&mut self.module, &mut body);
        self.module.functions.pop();
        match body.blocks[Block::ENTRY].terminator.operand().and_then(Value::as_const) {
            Some(constant) if !matches!(self.module.constants[constant], ConstKind::Function(_)) => Ok(constant),
            _ => refuse!("this Op{op:?} has no constant result"),
        }
    }

    pub(super) fn global(&mut self, mut operands: Operands<'_>) -> Result<()> {
        let [pointer, id, _class] = operands.words()?;
        let Some((ty, space)) = self.module.types.as_pointer(self.ids.ty(pointer)?) else {
            refuse!("its type is no pointer");
        };
        let decorations = self.ids.decorations.of(id);
        if let Some(builtin) = decorations.builtin {
            let Some(query) = opcodes::builtin_query(builtin) else { refuse!("OpenCL has no builtin {builtin:?}") };
            return self.ids.define(id, Entry::Builtin(query, ty));
        }
        let (name, linkage) = self.ids.decorations.take_symbol(id);
        let given = operands.optional().map(|init| self.ids.constant(init)).transpose()?.map(|init| self.stored(init));
        let init = match space {
            AddressSpace::Private | AddressSpace::Generic => refuse!("a global variable cannot be in {space} memory"),
            AddressSpace::Local => given.filter(|&init| self.module.constants[init] != ConstKind::Undef),
            _ if linkage == Linkage::Imported => given,
            _ => given.or_else(|| Some(self.module.constants.zero(ty))),
        };
        let align = decorations.align.unwrap_or(self.module.types.align(ty));
        let constant = decorations.is_constant || space == AddressSpace::Constant;
        let global = Global { name, ty, space, align, constant, linkage, init, span: Span::NONE };
        let global = self.module.add_global(global);
        self.ids.define(id, Entry::Value(self.module.global_address(global).into()))
    }
}

/// Works out the addresses in a body of one block, which the IR's folder leaves as instructions.
fn fold_addresses(module: &mut Module, body: &mut Body) {
    let mut folded: Vec<Option<Const>> = vec![None; body.insts.len()];
    let resolve = |folded: &[Option<Const>], value: Value| {
        value.as_inst().and_then(|inst| folded[inst.index()]).map_or(value, Value::from)
    };
    for inst in body.blocks[Block::ENTRY].insts.clone() {
        body.map_operands(inst, |value| resolve(&folded, value));
        folded[inst.index()] = address(module, body.insts[inst]);
    }
    if let Terminator::Return(Some(value)) = &mut body.blocks[Block::ENTRY].terminator {
        *value = resolve(&folded, *value);
    }
}

fn address(module: &mut Module, InstData { op, ty }: InstData) -> Option<Const> {
    use oxcl_ir::BinaryOp::{Add, Sub};
    let Module { types, constants, globals, .. } = module;
    let number = |value: Value| constants.signed(value.as_const()?);
    let (base, step) = match op {
        IrOp::Cast { op: CastOp::Bitcast, .. } if types.as_pointer(ty).is_none() => return None,
        IrOp::Cast { arg, .. } => (arg, 0),
        IrOp::Offset { base, index, .. } | IrOp::Element { base, index, .. } => {
            (base, number(index)?.wrapping_mul(types.size(types.as_pointer(ty)?.0) as i64))
        }
        IrOp::Field { base, index } => {
            let (whole, _) = types.as_pointer(constants.type_of(base.as_const()?))?;
            (base, types.member_offset(whole, index.into())? as i64)
        }
        IrOp::Binary { op: Add, lhs, rhs, .. } => {
            number(rhs).map(|step| (lhs, step)).or_else(|| Some((rhs, number(lhs)?)))?
        }
        IrOp::Binary { op: Sub, lhs, rhs, .. } => (lhs, number(rhs)?.wrapping_neg()),
        _ => return None,
    };
    let base = base.as_const()?;
    let bits = match constants[base] {
        ConstKind::Address { global, offset } => {
            let is_whole = constants.type_of(base).bits().is_none_or(|bits| bits >= types.target().address_bits.into());
            let spaces = [globals[global].space, AddressSpace::Generic];
            let fits = is_whole && types.as_pointer(ty).map_or(ty.is_int(), |(_, space)| spaces.contains(&space));
            return fits
                .then(|| constants.intern(ty, ConstKind::Address { global, offset: offset.wrapping_add(step) }));
        }
        ConstKind::Bits(bits) => bits.wrapping_add(step as u64),
        ConstKind::Zero if ty.bits().is_some() || types.as_pointer(ty).is_some() => step as u64,
        _ => return None,
    };
    Some(if bits == 0 { constants.zero(ty) } else { constants.scalar(ty, bits) })
}
