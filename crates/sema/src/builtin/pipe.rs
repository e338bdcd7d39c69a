//! OpenCL C 3.0, "Pipe Functions".

use oxcl_ast::{Access, ExprId, ExprKind, Opaque, QualType, TypeKind};
use oxcl_base::{
    AddressSpace,
    Intrinsic::{self, *},
    intrinsic::Group,
};

use super::custom::Call;
use crate::Sema;

impl Sema<'_, '_> {
    pub(super) fn call_pipe(&mut self, op: Intrinsic, group: Option<Group>, call: Call<'_>) -> Option<ExprId> {
        let reservation = self.unit.types.intern(TypeKind::Opaque(Opaque::ReserveId));
        let mut operands: Vec<_> = group.map(|group| self.int_operand(group as u32, call)).into_iter().collect();
        let ([pipe], rest) = self.leading_arguments(call)?;
        let (pipe, packet) = self.pipe_argument(op, pipe, call)?;
        operands.push(pipe);
        let result = match (op, rest) {
            (ReadPipe | WritePipe, &[pointer]) => {
                operands.push(self.packet_argument(op, pointer, packet, call)?);
                QualType::INT
            }
            (ReadPipe | WritePipe, &[id, index, pointer]) => {
                operands.push(self.typed_argument(id, reservation, call)?);
                operands.push(self.integer_argument(index, QualType::UINT, call)?);
                operands.push(self.packet_argument(op, pointer, packet, call)?);
                QualType::INT
            }
            (ReadPipe | WritePipe, _) => return self.refuse_count(call, rest.len() < 3, "2 or 4 arguments"),
            (PipeNumPackets | PipeMaxPackets, _) => self.exact_arguments::<1>(call).map(|_| QualType::UINT)?,
            (CommitReadPipe | CommitWritePipe | GroupCommitReadPipe | GroupCommitWritePipe, _) => {
                let [_, id] = self.exact_arguments(call)?;
                operands.push(self.typed_argument(id, reservation, call)?);
                QualType::VOID
            }
            _ => {
                let [_, packets] = self.exact_arguments(call)?;
                operands.push(self.integer_argument(packets, QualType::UINT, call)?);
                reservation
            }
        };
        self.require_complete(packet, call.span, "this pipe's packet").then_some(())?;
        let layout = [self.unit.types.size(packet) as u32, self.unit.types.align(packet)];
        operands.extend(layout.map(|bytes| self.int_operand(bytes, call)));
        Some(self.intrinsic_call(op, &operands, result, call))
    }

    /// The pipe, and the type of its packets.
    fn pipe_argument(&mut self, op: Intrinsic, arg: ExprId, call: Call<'_>) -> Option<(ExprId, QualType)> {
        let pipe = self.value_argument(arg)?;
        let TypeKind::Pipe(packet, access) = self.kind_of(pipe) else {
            return self.refuse_argument(pipe, call, "a pipe");
        };
        let (wanted, described) = match op {
            PipeNumPackets | PipeMaxPackets => return Some((pipe, packet)),
            ReadPipe | ReserveReadPipe | CommitReadPipe | GroupReserveReadPipe | GroupCommitReadPipe => {
                (Access::ReadOnly, "a read_only pipe")
            }
            _ => (Access::WriteOnly, "a write_only pipe"),
        };
        if access == wanted { Some((pipe, packet)) } else { self.refuse_argument(pipe, call, described) }
    }

    fn packet_argument(&mut self, op: Intrinsic, arg: ExprId, packet: QualType, call: Call<'_>) -> Option<ExprId> {
        let (mut pointer, mut pointee) = self.pointer_argument(arg, call)?;
        if !self.unit.types.same(pointee, packet) {
            return self.refuse_argument(pointer, call, &text!(self, "a pointer to the pipe's {}", packet));
        }
        // The generic address space leaves out constant memory, so such a packet is written from a copy.
        if op == WritePipe && pointee.space() == Some(AddressSpace::Constant) {
            let span = self.span_of(pointer);
            let object = self.lvalue(ExprKind::Deref(pointer), pointee, span);
            let value = self.value_argument(object)?;
            let copy = self.materialize(value);
            (pointer, pointee) = (self.address_of(copy, span), self.ty(copy));
        }
        self.generic_pointer(pointer, pointee, call)
    }
}
