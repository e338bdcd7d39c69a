//! Flattens what the driver does for a kernel: `printf`, the clock, pipes and enqueueing. The last two send a
//! [`Request`].

use oxcl_ir::{Group, Intrinsic, Type, Value};
use smallvec::smallvec;

use super::{Flattener, atomic::widen_half};
use crate::{
    MAX_WORK_GROUP_SIZE, SUB_GROUP_SIZE,
    context::field,
    flat::{Access, BinaryOp, CompareOp, Convert, Op, Reg, Regs, Scalar, Slot, Space},
    pipe, printf,
    request::Request,
};

impl Flattener<'_, '_> {
    pub(super) fn pipe(&mut self, op: Intrinsic, args: &[Value], ty: Type) -> Regs {
        use Intrinsic::*;
        let single = match op {
            IsValidReserveId => {
                let id = self.scalar(args[0]);
                return smallvec![self.b.compare_with(CompareOp::Ne, id, pipe::FAILED)];
            }
            GroupReserveReadPipe => ReserveReadPipe,
            GroupReserveWritePipe => ReserveWritePipe,
            GroupCommitReadPipe => CommitReadPipe,
            GroupCommitWritePipe => CommitWritePipe,
            _ => {
                let answer = self.request(field!(pipe), op, args);
                return self.shaped([answer], ty);
            }
        };
        let sub_group = self.known(args[0]) != Some(Group::WorkGroup as u64);
        let answer = self.once_for_all(sub_group, |this| this.request(field!(pipe), single, &args[1..]));
        self.shaped([answer], ty)
    }

    pub(super) fn enqueue(&mut self, op: Intrinsic, args: &[Value], ty: Type) -> Regs {
        use Intrinsic::*;
        let answer = match op {
            Ndrange1d => return self.range(1, args, ty),
            Ndrange2d => return self.range(2, args, ty),
            Ndrange3d => return self.range(3, args, ty),
            DefaultQueue => self.field(Scalar::I64, field!(default_queue)),
            KernelWorkGroupSize => self.b.constant(Scalar::I64, MAX_WORK_GROUP_SIZE),
            KernelPreferredWorkGroupSizeMultiple | KernelMaxSubGroupSize => {
                self.b.constant(Scalar::I64, SUB_GROUP_SIZE)
            }
            _ => self.request(field!(enqueue), op, args),
        };
        self.shaped([answer], ty)
    }

    /// From `(global size)`, `(global size, local size)` or `(offset, global size, local size)`.
    fn range(&mut self, dims: usize, args: &[Value], ty: Type) -> Regs {
        let mut words = [self.b.constant(Scalar::I64, 0); 10];
        words[0] = self.b.constant(Scalar::I64, dims as u64);
        let arrays = words[1..].chunks_mut(3).skip(usize::from(args.len() < 3));
        for (array, &arg) in arrays.zip(args) {
            let given = self.scalar(arg);
            for (word, offset) in array[..dims].iter_mut().zip((0..).step_by(8)) {
                *word = match dims {
                    1 => given,
                    _ => {
                        let access = Access::new(self.space(arg), offset);
                        self.b.load(Scalar::I64, given, access)
                    }
                };
            }
        }
        self.shaped(words, ty)
    }

    /// A value of type `ty` whose scalars are these words, and then zeros.
    fn shaped(&mut self, words: impl IntoIterator<Item = Reg>, ty: Type) -> Regs {
        let words = words.into_iter().chain(std::iter::repeat(self.b.constant(Scalar::I64, 0)));
        self.leaves(ty).into_iter().zip(words).map(|(leaf, word)| self.b.with_bits(word, leaf.ty)).collect()
    }

    fn request(&mut self, function: i32, op: Intrinsic, args: &[Value]) -> Reg {
        let operands: Vec<Reg> = args.iter().flat_map(|&arg| self.value(arg)).collect();
        let mut words = Request::header(op, operands.len()).map(|word| self.b.constant(Scalar::I64, word)).to_vec();
        words.extend(operands.into_iter().map(|operand| self.b.bits_of(operand, Scalar::I64)));
        let (request, unused) = (self.spill_words(&words), self.b.constant(Scalar::I64, 0));
        self.host_call(function, request, unused)
    }

    /// As one word, or as its two halves.
    pub(super) fn clock(&mut self, ty: Type) -> Regs {
        let zero = self.b.constant(Scalar::I64, 0);
        let time = self.host_call(field!(clock), zero, zero);
        let words = [time, self.b.binary_with(BinaryOp::LShr, time, 32)];
        self.shaped(words, ty)
    }

    /// Lays the arguments out as [`printf::print`] reads them.
    pub(super) fn printf(&mut self, args: &[Value]) -> Reg {
        let mut words = Vec::new();
        for &arg in &args[1..] {
            let (lanes, is_float) = (self.value(arg), self.module.types.scalar(self.type_of(arg)).is_float());
            let header = printf::Header { lanes: lanes.len(), bits: self.b.f.scalar(lanes[0]).bits() };
            words.push(self.b.constant(Scalar::I64, header.encode()));
            for mut lane in lanes {
                if is_float {
                    lane = widen_half(&mut self.b, lane);
                    lane = self.b.convert(Convert::FloatToFloat, lane, Scalar::F64);
                }
                words.push(self.b.bits_of(lane, Scalar::I64));
            }
        }
        words.push(self.b.constant(Scalar::I64, 0));
        let (format, list) = (self.scalar(args[0]), self.spill_words(&words));
        let format = self.b.bitcast(format, Scalar::I64);
        let status = self.host_call(field!(printf), format, list);
        self.b.resize(status, Scalar::I32, false)
    }

    /// Gives their address, as a word.
    fn spill_words(&mut self, words: &[Reg]) -> Reg {
        let list = self.b.slot(Slot { size: 8 * words.len() as u64, align: 8, transient: true });
        words.iter().zip(0..).for_each(|(&word, at)| self.b.store(list, word, Access::new(Space::Private, 8 * at)));
        self.b.bitcast(list, Scalar::I64)
    }

    fn host_call(&mut self, function: i32, a: Reg, b: Reg) -> Reg {
        let function = self.field(Scalar::Ptr, function);
        self.b.op(Op::Host, &[function, Reg::CONTEXT, a, b], Scalar::I64)
    }
}
