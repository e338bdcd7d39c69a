//! Runs one instruction or terminator of one work-item. Calls push frames, so nothing here recurses.

use smallvec::SmallVec;

use super::{
    Interpreter, Result, WorkItem,
    datum::{Datum, UNDEFINED},
    fault,
    intrinsic::is_private_ballot,
    memory::Pointer,
};
use crate::{
    AddressSpace, Align, BinaryOp, Block, Body, CastOp, Effect, Flags, FuncId, Inst, InstData, Intrinsic, Op,
    ParamFlags, Terminator, Type, UnaryOp, Value, ValueKind,
    eval::{self, Conversion, float},
};

const MAX_CALL_DEPTH: usize = 10_000;

pub(super) struct Frame<'m> {
    pub function: FuncId,
    pub body: &'m Body,
    pub block: Block,
    /// The index in `block` of the instruction that is running, or of the call or meeting that it waits for.
    pub index: usize,
    params: Vec<Datum>,
    results: Vec<Option<Datum>>,
    /// Allocated on first use, since passes leave unused slots behind.
    slots: Vec<Option<u64>>,
    /// The objects that end with this call.
    objects: Vec<u64>,
}

impl Frame<'_> {
    /// `None` at the terminator.
    pub fn inst(&self) -> Option<Inst> {
        self.body.blocks[self.block].insts.get(self.index).copied()
    }

    /// Gives the current instruction its result, and moves on.
    pub fn finish(&mut self, result: Option<Datum>) {
        let inst = self.body.blocks[self.block].insts[self.index];
        self.results[inst.index()] = result;
        self.index += 1;
    }
}

/// A convergent intrinsic at which a work-item waits.
pub(super) struct Meeting {
    pub op: Intrinsic,
    pub args: Vec<Datum>,
    pub ty: Type,
}

impl<'m> Interpreter<'m> {
    pub(super) fn enter(&mut self, function: FuncId, mut params: Vec<Datum>) -> Result<Frame<'m>> {
        let callee = &self.module.functions[function];
        let Some(body) = &callee.body else { return fault(format!("'{}' is defined in another module", callee.name)) };
        let types = &self.module.types;
        let mut objects = Vec::new();
        for (param, value) in callee.params.iter().zip(&mut params) {
            if let Some((pointee, space)) = types.as_pointer(param.ty)
                && param.flags.contains(ParamFlags::BY_VALUE)
            {
                let (size, align) = (types.size(pointee), param.align.unwrap_or(types.align(pointee)));
                let address = self.memory.allocate(size, align, AddressSpace::Private)?;
                self.memory.copy(Pointer { address, space, align }, self.pointer(value, Align::BYTE), size)?;
                value.set_lane(0, address);
                objects.push(address);
            }
        }
        let (results, slots) = (vec![None; body.insts.len()], vec![None; body.slots.len()]);
        Ok(Frame { function, body, block: Block::ENTRY, index: 0, params, results, slots, objects })
    }

    pub(super) fn pointer(&self, pointer: &Datum, align: Align) -> Pointer {
        Pointer { address: pointer.bits(), space: self.pointee(pointer).1, align }
    }

    pub(super) fn pointee(&self, pointer: &Datum) -> (Type, AddressSpace) {
        self.module.types.as_pointer(pointer.ty).expect("the verifier checks pointers")
    }

    pub(super) fn load(&mut self, pointer: Pointer, ty: Type) -> Result<Datum> {
        let mut datum = Datum::undefined(&self.module.types, ty)?;
        let size = datum.data().len();
        datum.bytes[..size].copy_from_slice(self.memory.read(pointer, size as u64)?);
        Ok(datum)
    }

    fn operand(&mut self, frame: &mut Frame, value: Value) -> Result<Datum> {
        match value.kind() {
            ValueKind::Inst(inst) => Ok(frame.results[inst.index()].clone().expect("a definition dominates its uses")),
            ValueKind::Const(constant) => self.constant(constant),
            ValueKind::Param(index) => Ok(frame.params[index].clone()),
            ValueKind::Slot(slot) => {
                let (types, data) = (&self.module.types, frame.body.slots[slot]);
                let address = match frame.slots[slot.index()] {
                    Some(address) => address,
                    None => {
                        let address = self.memory.allocate(types.size(data.ty), data.align, AddressSpace::Private)?;
                        frame.objects.push(address);
                        *frame.slots[slot.index()].insert(address)
                    }
                };
                Ok(Datum::scalar(types, data.pointer, address))
            }
        }
    }

    pub(super) fn step(&mut self, item: &mut WorkItem<'m>) -> Result<()> {
        let Some(steps_left) = self.steps_left.checked_sub(1) else { return fault("the step limit is reached") };
        self.steps_left = steps_left;
        let depth = item.frames.len();
        let frame = &mut item.frames[depth - 1];
        let Some(inst) = frame.inst() else { return self.leave_block(item) };

        let mut operands = SmallVec::<[Value; 4]>::new();
        frame.body.for_each_operand(inst, |operand| operands.push(operand));
        let args = operands.into_iter().map(|operand| self.operand(frame, operand)).collect::<Result<Vec<_>>>()?;
        let InstData { op, ty } = frame.body.insts[inst];
        match op {
            Op::Call { .. } if depth >= MAX_CALL_DEPTH => return fault("calls are nested too deeply"),
            Op::Call { callee, .. } => item.frames.push(self.enter(callee, args)?),
            Op::Intrinsic { op, .. } if op.effect() == Effect::Convergent && !is_private_ballot(op) => {
                item.waits_for = Some(Meeting { op, args, ty });
            }
            Op::Intrinsic { op, .. } => frame.finish(self.intrinsic(&item.position, op, &args, ty)?),
            Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } => {
                self.write(op, &args)?;
                frame.finish(None);
            }
            _ => frame.finish(Some(self.compute(frame.body, op, args, ty)?)),
        }
        Ok(())
    }

    fn leave_block(&mut self, item: &mut WorkItem<'m>) -> Result<()> {
        let frame = item.frames.last_mut().expect("the work-item is running");
        let (body, from) = (frame.body, frame.block);
        let terminator = body.blocks[from].terminator;
        let operand = terminator.operand().map(|value| self.operand(frame, value)).transpose()?;
        let bits = || operand.as_ref().map_or(0, Datum::bits);
        let to = match terminator {
            Terminator::Jump(to) => to,
            Terminator::Branch { if_true, if_false, .. } => [if_false, if_true][bits() as usize],
            Terminator::Switch { default, cases, .. } => {
                body.cases[cases].iter().find(|case| case.value == bits()).map_or(default, |case| case.block)
            }
            Terminator::Unreachable => return fault("control reaches a place that should be unreachable"),
            Terminator::Return(_) => {
                frame.objects.iter().for_each(|&object| drop(self.memory.release(object)));
                item.frames.pop();
                if let Some(caller) = item.frames.last_mut() {
                    caller.finish(operand);
                }
                return Ok(());
            }
        };
        // All phis read before any is written.
        let arrive = |&phi: &Inst| {
            let Op::Phi { incoming } = body.insts[phi].op else { unreachable!("`phis` gives phis") };
            let entry = body.incoming[incoming].iter().find(|entry| entry.block == from);
            self.operand(frame, entry.expect("a phi has an entry for each predecessor").value)
        };
        let values: Vec<Datum> = body.phis(to).iter().map(arrive).collect::<Result<_>>()?;
        (frame.block, frame.index) = (to, 0);
        values.into_iter().for_each(|value| frame.finish(Some(value)));
        Ok(())
    }

    fn write(&mut self, op: Op, args: &[Datum]) -> Result<()> {
        match op {
            Op::Store { access, .. } => self.memory.write(self.pointer(&args[0], access.align), args[1].data()),
            Op::Copy { to_align, from_align, .. } => {
                self.memory.copy(self.pointer(&args[0], to_align), self.pointer(&args[1], from_align), args[2].bits())
            }
            Op::Fill { align, .. } if args[2].bits() > 0 => {
                let bytes = self.memory.bytes_mut(self.pointer(&args[0], align), args[2].bits())?;
                bytes.fill(args[1].bits() as u8);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn compute(&mut self, body: &Body, op: Op, mut args: Vec<Datum>, ty: Type) -> Result<Datum> {
        let types = &self.module.types;
        let scalar = types.scalar(ty);
        let lanewise =
            |lane: &dyn Fn(usize) -> Option<u64>| Datum::from_lanes(types, ty, |i| lane(i).unwrap_or(UNDEFINED));
        let moved = |bytes: u64| Datum::scalar(types, ty, args[0].bits().wrapping_add(bytes));
        Ok(match op {
            Op::Unary { op: UnaryOp::Neg, flags, .. } => {
                lanewise(&|i| checked(BinaryOp::Sub, flags, scalar, 0, args[0].lane(i)))
            }
            Op::Unary { op, .. } => lanewise(&|i| Some(eval::unary(op, scalar, args[0].lane(i)))),
            Op::Binary { op, flags, .. } => lanewise(&|i| checked(op, flags, scalar, args[0].lane(i), args[1].lane(i))),
            Op::MulAdd { .. } => {
                lanewise(&|i| Some(float::fused_mul_add(scalar, args[0].lane(i), args[1].lane(i), args[2].lane(i))))
            }
            Op::Compare { op, .. } => {
                lanewise(&|i| Some(eval::compare(op, args[0].scalar, args[0].lane(i), args[1].lane(i)).into()))
            }
            Op::Select { .. } if args[0].lanes == 1 => args.swap_remove(2 - args[0].bits() as usize),
            Op::Select { .. } => lanewise(&|i| Some(args[2 - args[0].lane(i) as usize].lane(i))),
            Op::Convert { op, saturate, rounding, .. } => {
                let conversion = Conversion { op, saturate, rounding, from: args[0].scalar, to: scalar };
                lanewise(&|i| eval::convert(conversion, args[0].lane(i)))
            }
            Op::Cast { op: CastOp::Bitcast, .. } => {
                let mut datum = Datum::undefined(types, ty)?;
                datum.bytes[..args[0].data().len()].copy_from_slice(args[0].data());
                datum
            }
            Op::Cast { .. } => moved(0),

            Op::Offset { .. } | Op::Element { .. } => {
                let element = types.as_pointer(ty).map_or(0, |(element, _)| types.size(element));
                moved(element.wrapping_mul(args[1].signed(0) as u64))
            }
            Op::Field { index, .. } => moved(types.member_offset(self.pointee(&args[0]).0, index.into()).unwrap_or(0)),
            Op::Load { access, .. } => self.load(self.pointer(&args[0], access.align), ty)?,

            Op::Extract { index, .. } => args[0].member(types, index.into(), ty),
            Op::Insert { index, .. } => {
                let mut whole = args.swap_remove(0);
                whole.set_member(types, index.into(), &args[0]);
                whole
            }
            Op::ExtractDynamic { .. } => lanewise(&|_| lane_index(&args[0], &args[1]).map(|index| args[0].lane(index))),
            Op::InsertDynamic { .. } => {
                lanewise(&|i| Some(args[usize::from(i == lane_index(&args[0], &args[2])?)].lane(i)))
            }
            Op::Shuffle { lanes, .. } => lanewise(&|i| {
                let lane = usize::from(body.lanes[lanes][i]);
                Some(args.get(lane / args[0].lanes)?.lane(lane))
            }),
            Op::Construct { .. } => {
                let mut whole = Datum::undefined(types, ty)?;
                args.iter().zip(0..).for_each(|(member, index)| whole.set_member(types, index, member));
                whole
            }
            Op::Splat { .. } => moved(0),
            _ => return fault("the interpreter cannot run inline assembly"),
        })
    }
}

fn lane_index(vector: &Datum, index: &Datum) -> Option<usize> {
    (index.bits() < vector.lanes as u64).then(|| index.bits() as usize)
}

/// An operation whose result is undefined where it breaks the promise of a flag.
fn checked(op: BinaryOp, flags: Flags, ty: Type, a: u64, b: u64) -> Option<u64> {
    let result = eval::binary(op, ty, a, b)?;
    let wraps = |is_signed| {
        let [a, b, result] = [a, b, result].map(|bits| eval::number(ty, is_signed, bits));
        match op {
            BinaryOp::Add => a + b != result,
            BinaryOp::Sub => a - b != result,
            BinaryOp::Mul => a.checked_mul(b) != Some(result),
            BinaryOp::Shl => result >> b != a,
            _ => false,
        }
    };
    let loses_bits = || match op {
        BinaryOp::SDiv | BinaryOp::UDiv => eval::binary(BinaryOp::Mul, ty, result, b) != Some(a),
        BinaryOp::LShr | BinaryOp::AShr => eval::binary(BinaryOp::Shl, ty, result, b) != Some(a),
        _ => false,
    };
    let broken = (flags.contains(Flags::NO_SIGNED_WRAP) && wraps(true))
        || (flags.contains(Flags::NO_UNSIGNED_WRAP) && wraps(false))
        || (flags.contains(Flags::EXACT) && loses_bits());
    (!broken).then_some(result)
}
