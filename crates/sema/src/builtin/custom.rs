//! The builtins whose calls no list of overloads can describe, and the steps that their checks share.
//!
//! Each check gives `None` once it has reported an error.

use oxcl_ast::{Cast, ExprId, ExprKind, QualType};
use oxcl_base::{AddressSpace, Intrinsic, Name, Span, intrinsic::Group};
use oxcl_defs::{Check, Custom, Primitive};

use crate::{Sema, check::Purpose, message::count};

/// Its arguments are checked, free of errors, and not yet converted.
#[derive(Clone, Copy)]
pub(super) struct Call<'c> {
    pub name: &'c str,
    pub args: &'c [ExprId],
    pub span: Span,
}

impl Sema<'_, '_> {
    pub(super) fn call_custom(&mut self, Custom { check, detail }: Custom<'_>, call: Call<'_>) -> ExprId {
        let intrinsic = || Intrinsic::from_name(detail).expect("the table names an intrinsic");
        let checked = match check {
            Check::Pipe => self.call_pipe(intrinsic(), None, call),
            Check::WorkGroupPipe => self.call_pipe(intrinsic(), Some(Group::WorkGroup), call),
            Check::SubGroupPipe => self.call_pipe(intrinsic(), Some(Group::SubGroup), call),
            Check::EnqueueKernel => self.call_enqueue_kernel(call),
            Check::KernelQuery => self.call_kernel_query(intrinsic(), call),
            Check::ToAddressSpace => self.call_to_address_space(intrinsic(), call),
            Check::Printf => self.call_printf(call),
            Check::Atomic => self.call_atomic(detail, call),
            Check::Compiler => self.call_compilers_own(detail, call),
        };
        checked.unwrap_or_else(|| self.error_expr(call.span))
    }

    /// OpenCL C 3.0, "Address Space Qualifier Functions".
    fn call_to_address_space(&mut self, op: Intrinsic, call: Call<'_>) -> Option<ExprId> {
        let [pointer] = self.exact_arguments(call)?;
        let (pointer, pointee) = self.pointer_argument(pointer, call)?;
        let space = match op {
            Intrinsic::ToGlobal => AddressSpace::Global,
            Intrinsic::ToLocal => AddressSpace::Local,
            _ => AddressSpace::Private,
        };
        let pointer = self.generic_pointer(pointer, pointee, call)?;
        let result = self.unit.types.pointer_to(pointee.in_space(space));
        Some(self.intrinsic_call(op, &[pointer], result, call))
    }

    pub(super) fn exact_arguments<const N: usize>(&mut self, call: Call<'_>) -> Option<[ExprId; N]> {
        call.args.try_into().ok().or_else(|| self.refuse_count(call, call.args.len() < N, &count(N, "argument")))
    }

    /// The first `N` arguments, and the rest.
    pub(super) fn leading_arguments<'c, const N: usize>(
        &mut self,
        call: Call<'c>,
    ) -> Option<([ExprId; N], &'c [ExprId])> {
        let split = call.args.split_first_chunk().map(|(first, rest)| (*first, rest));
        split.or_else(|| self.refuse_count(call, true, &format!("at least {}", count(N, "argument"))))
    }

    #[cold]
    pub(super) fn refuse_count<T>(&mut self, call: Call<'_>, too_few: bool, wanted: &str) -> Option<T> {
        let (name, given, how) = (call.name, call.args.len(), if too_few { "few" } else { "many" });
        error!(self, call.span, "too {how} arguments: '{name}' takes {wanted}, but the call has {given}");
        None
    }

    /// `wanted` completes "... takes".
    #[cold]
    pub(super) fn refuse_argument<T>(&mut self, arg: ExprId, call: Call<'_>, wanted: &str) -> Option<T> {
        let name = call.name;
        error!(self, self.span_of(arg), "'{name}' takes {wanted} here, not {}", self.ty(arg).unqualified());
        None
    }

    pub(super) fn valid(&self, expr: ExprId) -> Option<ExprId> {
        (!self.is_error(expr)).then_some(expr)
    }

    pub(super) fn value_argument(&mut self, arg: ExprId) -> Option<ExprId> {
        let value = self.rvalue(arg);
        self.valid(value)
    }

    /// As for a parameter of type `ty`.
    pub(super) fn converted_argument(&mut self, arg: ExprId, ty: QualType) -> Option<ExprId> {
        let value = self.convert(arg, ty, Purpose::Pass(Span::NONE));
        self.valid(value)
    }

    /// An argument of type `ty` itself.
    pub(super) fn typed_argument(&mut self, arg: ExprId, ty: QualType, call: Call<'_>) -> Option<ExprId> {
        let value = self.value_argument(arg)?;
        if self.unit.types.same(self.ty(value), ty) {
            return Some(value);
        }
        self.refuse_argument(value, call, &text!(self, "a {}", ty))
    }

    /// An argument of any integer type, converted to `ty`.
    pub(super) fn integer_argument(&mut self, arg: ExprId, ty: QualType, call: Call<'_>) -> Option<ExprId> {
        let value = self.value_argument(arg)?;
        if self.unit.types.is_integer(self.ty(value)) {
            return Some(self.convert_scalar(value, ty));
        }
        self.refuse_argument(value, call, "an integer")
    }

    pub(super) fn constant_argument(&mut self, arg: ExprId, call: Call<'_>) -> Option<i128> {
        self.integer_constant(arg, &format!("this argument of '{}'", call.name))
    }

    /// A pointer, and what it points to.
    pub(super) fn pointer_argument(&mut self, arg: ExprId, call: Call<'_>) -> Option<(ExprId, QualType)> {
        let value = self.value_argument(arg)?;
        let pointer = self.unit.types.pointee(self.ty(value)).map(|pointee| (value, pointee));
        pointer.or_else(|| self.refuse_argument(value, call, "a pointer"))
    }

    /// A pointer through which the builtin writes.
    pub(super) fn writable_pointer_argument(&mut self, arg: ExprId, call: Call<'_>) -> Option<(ExprId, QualType)> {
        let (pointer, pointee) = self.pointer_argument(arg, call)?;
        if pointee.is_const() || pointee.space() == Some(AddressSpace::Constant) {
            return self.refuse_argument(pointer, call, "a pointer to writable memory");
        }
        Some((pointer, pointee))
    }

    pub(super) fn generic_pointer(&mut self, pointer: ExprId, pointee: QualType, call: Call<'_>) -> Option<ExprId> {
        if matches!(pointee.space(), Some(AddressSpace::Constant | AddressSpace::Numbered(_))) {
            return self.refuse_argument(pointer, call, "a pointer to generic, global, local or private memory");
        }
        Some(self.repoint(pointer, pointee.in_space(AddressSpace::Generic)))
    }

    /// `pointer`, as a pointer to `pointee`.
    pub(super) fn repoint(&mut self, pointer: ExprId, pointee: QualType) -> ExprId {
        let ty = self.unit.types.pointer_to(pointee);
        self.as_pointer(pointer, ty)
    }

    /// The bytes of a string literal, before or after it has become a pointer.
    pub(super) fn literal_text(&self, expr: ExprId) -> Option<Name> {
        match self.unit[expr].kind {
            ExprKind::String(text) => Some(text),
            ExprKind::Cast(Cast::Decay | Cast::Pointer, inner) => self.literal_text(inner),
            _ => None,
        }
    }

    pub(super) fn int_operand(&mut self, value: u32, call: Call<'_>) -> ExprId {
        self.int_literal(value.into(), QualType::UINT, call.span)
    }

    pub(super) fn intrinsic_call(&mut self, op: Intrinsic, args: &[ExprId], ty: QualType, call: Call<'_>) -> ExprId {
        let args = self.unit.expr_lists.add(args.iter().copied());
        self.prvalue(ExprKind::Intrinsic(op, args), ty, call.span)
    }

    pub(super) fn primitive_call(&mut self, op: Primitive, args: &[ExprId], ty: QualType, call: Call<'_>) -> ExprId {
        let args = self.unit.expr_lists.add(args.iter().copied());
        self.prvalue(ExprKind::Primitive(op, args), ty, call.span)
    }
}
