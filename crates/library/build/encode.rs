//! Writes routines as bytes. It knows only the part of the IR that the library needs, and refuses the rest.

use oxcl_ir::{
    Block, Body, Const, ConstKind, Function, Inst, Module, Op, Slot, Terminator, Type, TypeKind, Value, ValueKind,
};

use crate::code::{OPERAND_KINDS, SPACES, constant, inst, operand, shape, terminator, ty};

type Result<T = ()> = std::result::Result<T, String>;

/// `routines` are in the order of their names.
pub fn archive(routines: Vec<Vec<u8>>) -> Vec<u8> {
    let mut bytes = (routines.len() as u32).to_le_bytes().to_vec();
    let mut offset = 4 + 4 * routines.len();
    for routine in &routines {
        bytes.extend((offset as u32).to_le_bytes());
        offset += routine.len();
    }
    bytes.extend(routines.concat());
    bytes
}

struct Encoder<'m> {
    module: &'m Module,
    body: &'m Body,
    blocks: Vec<Block>,
    inst_numbers: Vec<usize>,
    slots: Vec<Slot>,
    bytes: Vec<u8>,
}

pub fn routine(module: &Module, function: &Function) -> Result<Vec<u8>> {
    let body = function.body.as_ref().ok_or("it has no body")?;
    let blocks = body.reverse_postorder();
    let insts: Vec<Inst> = blocks.iter().flat_map(|&block| &body.blocks[block].insts).copied().collect();
    let (mut inst_numbers, mut slots) = (vec![0; body.insts.len()], Vec::new());
    for (number, &inst) in insts.iter().enumerate() {
        inst_numbers[inst.index()] = number;
        body.for_each_operand(inst, |value| slots.extend(value.as_slot().filter(|slot| !slots.contains(slot))));
    }
    let mut types = insts.iter().map(|&inst| body.insts[inst].ty).chain(body.params.iter().copied());
    let shape = match blocks.len() {
        1 if types.any(|ty| module.types.is_vector(ty)) || module.types.is_vector(function.result) => shape::STRAIGHT,
        1 => shape::LANEWISE,
        _ => shape::BRANCHING,
    };

    let mut out = Encoder { module, body, blocks: blocks.clone(), inst_numbers, slots, bytes: Vec::new() };
    out.text(function.name.as_bytes());
    out.numbers(&[function.flags.bits().into(), shape, insts.len()]);
    out.ty(function.result)?;
    out.types(body.params.clone())?;
    out.types(out.slots.iter().map(|&slot| body.slots[slot].ty).collect())?;
    out.numbers(&[blocks.len()]);
    for block in blocks {
        out.numbers(&[body.blocks[block].insts.len()]);
        body.blocks[block].insts.iter().try_for_each(|&inst| out.inst(inst))?;
        out.terminator(body.blocks[block].terminator)?;
    }
    Ok(out.bytes)
}

impl Encoder<'_> {
    fn bits(&mut self, mut bits: u64) {
        while bits >= 0x80 {
            self.bytes.push(bits as u8 | 0x80);
            bits >>= 7;
        }
        self.bytes.push(bits as u8);
    }

    fn numbers(&mut self, numbers: &[usize]) {
        numbers.iter().for_each(|&number| self.bits(number as u64));
    }

    fn text(&mut self, text: &[u8]) {
        self.numbers(&[text.len()]);
        self.bytes.extend(text);
    }

    fn types(&mut self, types: Vec<Type>) -> Result {
        self.numbers(&[types.len()]);
        types.into_iter().try_for_each(|ty| self.ty(ty))
    }

    fn ty(&mut self, id: Type) -> Result {
        match self.module.types[id] {
            _ if id <= Type::F64 => self.numbers(&[ty::SCALAR, id.index()]),
            TypeKind::Vector { element, lanes } => self.numbers(&[ty::VECTOR, element.index(), lanes.into()]),
            TypeKind::Pointer { pointee, space } => {
                self.numbers(&[ty::POINTER, SPACES.iter().position(|&it| it == space).ok_or("a numbered space")?]);
                self.ty(pointee)?;
            }
            other => return Err(format!("the type {other:?} is left after optimisation")),
        }
        Ok(())
    }

    fn block(&mut self, block: Block) {
        self.numbers(&[self.blocks.iter().position(|&it| it == block).expect("live code names live blocks")]);
    }

    fn value(&mut self, value: Value) -> Result {
        let (index, kind) = match value.kind() {
            ValueKind::Inst(inst) => (self.inst_numbers[inst.index()], operand::INST),
            ValueKind::Param(index) => (index, operand::PARAM),
            ValueKind::Slot(slot) => (self.slots.iter().take_while(|&&it| it != slot).count(), operand::SLOT),
            ValueKind::Const(_) => (0, operand::CONSTANT),
        };
        self.numbers(&[index * OPERAND_KINDS + kind]);
        value.as_const().map_or(Ok(()), |constant| self.constant(constant))
    }

    fn constant(&mut self, id: Const) -> Result {
        self.ty(self.module.constants.type_of(id))?;
        match &self.module.constants[id] {
            &ConstKind::Bits(bits) => {
                self.numbers(&[constant::BITS]);
                self.bits(bits);
            }
            ConstKind::Zero => self.numbers(&[constant::ZERO]),
            ConstKind::Undef => self.numbers(&[constant::UNDEF]),
            ConstKind::Aggregate(members) => {
                self.numbers(&[constant::AGGREGATE]);
                members.iter().try_for_each(|&member| self.constant(member))?;
            }
            _ => return Err("a routine cannot use tables or variables".to_owned()),
        }
        Ok(())
    }

    /// The tag, the type, the operands, and then the other fields.
    fn inst(&mut self, id: Inst) -> Result {
        let (body, data) = (self.body, self.body.insts[id]);
        let (tag, fields): (usize, &[usize]) = match data.op {
            Op::Phi { incoming } => {
                let live: Vec<_> =
                    body.incoming[incoming].iter().filter(|it| self.blocks.contains(&it.block)).collect();
                self.numbers(&[inst::PHI]);
                self.ty(data.ty)?;
                self.numbers(&[live.len()]);
                live.iter().try_for_each(|entry| self.value(entry.value))?;
                live.iter().for_each(|entry| self.block(entry.block));
                return Ok(());
            }
            Op::Unary { op, flags, .. } => (inst::UNARY, &[op as usize, flags.bits().into()]),
            Op::Binary { op, flags, .. } => (inst::BINARY, &[op as usize, flags.bits().into()]),
            Op::Compare { op, .. } => (inst::COMPARE, &[op as usize]),
            Op::Select { .. } => (inst::SELECT, &[]),
            Op::Convert { op, saturate: false, rounding: None, .. } => (inst::CONVERT, &[op as usize]),
            Op::Cast { op, .. } => (inst::CAST, &[op as usize]),
            Op::Offset { .. } => (inst::OFFSET, &[]),
            Op::Load { access, .. } => (inst::LOAD, &[access.align.bytes() as usize]),
            Op::Store { access, .. } => (inst::STORE, &[access.align.bytes() as usize]),
            Op::Copy { .. } => (inst::COPY, &[]),
            Op::Extract { index, .. } => (inst::EXTRACT, &[index as usize]),
            Op::Insert { index, .. } => (inst::INSERT, &[index as usize]),
            Op::Shuffle { .. } => (inst::SHUFFLE, &[]),
            Op::Construct { .. } => (inst::CONSTRUCT, &[]),
            Op::Splat { .. } => (inst::SPLAT, &[]),
            Op::Call { .. } => (inst::CALL, &[]),
            Op::Intrinsic { op, .. } => (inst::INTRINSIC, &[op as usize]),
            other => return Err(format!("there is no encoding for {other:?}")),
        };
        self.numbers(&[tag]);
        self.ty(data.ty)?;
        let mut operands = Vec::new();
        body.for_each_operand(id, |value| operands.push(value));
        self.numbers(&[operands.len()]);
        operands.into_iter().try_for_each(|value| self.value(value))?;
        self.numbers(fields);
        match data.op {
            Op::Shuffle { lanes, .. } => self.text(&body.lanes[lanes]),
            Op::Call { callee, .. } => self.text(self.module.functions[callee].name.as_bytes()),
            _ => {}
        }
        Ok(())
    }

    fn terminator(&mut self, end: Terminator) -> Result {
        self.numbers(&[match end {
            Terminator::Jump(_) => terminator::JUMP,
            Terminator::Branch { .. } => terminator::BRANCH,
            Terminator::Switch { .. } => terminator::SWITCH,
            Terminator::Return(None) => terminator::RETURN,
            Terminator::Return(Some(_)) => terminator::RETURN_VALUE,
            Terminator::Unreachable => terminator::UNREACHABLE,
        }]);
        end.operand().into_iter().try_for_each(|value| self.value(value))?;
        match end {
            Terminator::Jump(to) => self.block(to),
            Terminator::Branch { if_true, if_false, .. } => {
                [if_true, if_false].into_iter().for_each(|to| self.block(to))
            }
            Terminator::Switch { default, cases, .. } => {
                self.block(default);
                self.numbers(&[cases.len()]);
                for case in &self.body.cases[cases] {
                    self.bits(case.value);
                    self.block(case.block);
                }
            }
            Terminator::Return(_) | Terminator::Unreachable => {}
        }
        Ok(())
    }
}
