//! The `__builtin_*` functions that take any type, and those whose arguments or results are constants.

use oxcl_ast::{Cast, ExprId, ExprKind, QualType, Scalar, TypeKind};
use oxcl_base::{AddressSpace, Intrinsic, intrinsic::memory};
use oxcl_defs::{Meaning, Operand, Operation, Overload, Primitive};

use super::custom::Call;
use crate::Sema;

impl Sema<'_, '_> {
    pub(super) fn call_compilers_own(&mut self, detail: &str, call: Call<'_>) -> Option<ExprId> {
        match detail {
            "assume" => self.call_assume(call),
            "constant_p" => {
                let [arg] = self.exact_arguments(call)?;
                let value = self.value_argument(arg)?;
                let is_constant = self.evaluate(value).is_ok();
                Some(self.int_literal(is_constant.into(), QualType::INT, call.span))
            }
            "assume_aligned" => self.call_assume_aligned(call),
            "prefetch" => {
                let ([pointer], hints) = self.leading_arguments(call)?;
                let (pointer, _) = self.pointer_argument(pointer, call)?;
                hints.iter().try_for_each(|&hint| self.constant_argument(hint, call).map(drop))?;
                Some(self.evaluated_for_effect(pointer, call))
            }
            "nontemporal_load" => {
                let [pointer] = self.exact_arguments(call)?;
                let object = self.streamed_object(pointer, call)?;
                self.value_argument(object)
            }
            "nontemporal_store" => {
                let [value, pointer] = self.exact_arguments(call)?;
                let object = self.streamed_object(pointer, call)?;
                let assignment = self.build_assignment(object, value, call.span);
                self.valid(assignment).map(|assignment| self.evaluated_for_effect(assignment, call))
            }
            "memcpy" => self.call_on_bytes(Primitive::Copy, call),
            "memset" => self.call_on_bytes(Primitive::Fill, call),
            "add_overflow" => self.call_with_overflow(Primitive::AddOverflow, call),
            "sub_overflow" => self.call_with_overflow(Primitive::SubOverflow, call),
            "mul_overflow" => self.call_with_overflow(Primitive::MulOverflow, call),
            "shufflevector" => self.call_shuffle_vector(call),
            "amdgcn_fence" => self.call_amdgcn_fence(call),
            _ => self.call_special_float(detail, call),
        }
    }

    fn evaluated_for_effect(&mut self, value: ExprId, call: Call<'_>) -> ExprId {
        self.prvalue(ExprKind::Cast(Cast::ToVoid, value), QualType::VOID, call.span)
    }

    /// The condition is never evaluated, so one that might do something is dropped.
    fn call_assume(&mut self, call: Call<'_>) -> Option<ExprId> {
        let [condition] = self.exact_arguments(call)?;
        let condition = self.converted_argument(condition, QualType::BOOL)?;
        if self.may_have_effects(condition) {
            warning!(self, Assume, self.span_of(condition), "this assumption may have side effects, so it is ignored");
            let nothing = self.int_operand(0, call);
            return Some(self.evaluated_for_effect(nothing, call));
        }
        Some(self.intrinsic_call(Intrinsic::Assume, &[condition], QualType::VOID, call))
    }

    fn may_have_effects(&self, expr: ExprId) -> bool {
        let mut pending = vec![expr];
        while let Some(expr) = pending.pop() {
            match self.unit[expr].kind {
                ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Zero | ExprKind::Constant(_) | ExprKind::Var(_) => {}
                ExprKind::Cast(Cast::Load, place) if self.ty(place).is_volatile() => return true,
                ExprKind::Cast(_, base)
                | ExprKind::Unary(_, base)
                | ExprKind::Deref(base)
                | ExprKind::AddressOf(base)
                | ExprKind::Member { base, .. }
                | ExprKind::Swizzle { base, .. } => pending.push(base),
                ExprKind::Binary(_, base, index)
                | ExprKind::Logical(_, base, index)
                | ExprKind::Index { base, index }
                | ExprKind::Offset { pointer: base, offset: index, .. } => pending.extend([base, index]),
                ExprKind::Call { function, args } if self.is_pure_builtin(function) => pending.extend(&self.unit[args]),
                _ => return true,
            }
        }
        false
    }

    fn is_pure_builtin(&self, function: oxcl_ast::FunctionId) -> bool {
        let meaning = self.unit[function].builtin.map(|id| self.builtins.library.table().overload(id).meaning());
        matches!(meaning, Some(Meaning::Operation(Operation::Intrinsic(op), _))
            if op.effect() == oxcl_base::intrinsic::Effect::Pure)
    }

    fn call_assume_aligned(&mut self, call: Call<'_>) -> Option<ExprId> {
        let ([pointer, alignment], offset) = self.leading_arguments(call)?;
        if offset.len() > 1 {
            return self.refuse_count(call, false, "2 or 3 arguments");
        }
        let (mut pointer, pointee) = self.pointer_argument(pointer, call)?;
        if !u64::try_from(self.constant_argument(alignment, call)?).is_ok_and(u64::is_power_of_two) {
            error!(self, self.span_of(alignment), "an alignment must be a power of two");
            return None;
        }
        if let &[offset] = offset {
            let offset = self.integer_argument(offset, self.size_type(), call)?;
            pointer = self.prvalue(ExprKind::Comma(offset, pointer), self.ty(pointer), call.span);
        }
        Some(self.repoint(pointer, QualType::VOID.in_space(pointee.space()?)))
    }

    /// What a non-temporal access reads or writes. The hint itself is dropped.
    fn streamed_object(&mut self, arg: ExprId, call: Call<'_>) -> Option<ExprId> {
        let (pointer, pointee) = self.pointer_argument(arg, call)?;
        if self.unit.types.lanes(pointee).is_none() && self.unit.types.pointee(pointee).is_none() {
            return self.refuse_argument(pointer, call, "a pointer to a number, a vector or a pointer");
        }
        Some(self.lvalue(ExprKind::Deref(pointer), pointee, call.span))
    }

    /// `memcpy` and `memset`, which keep each pointer in its own address space.
    fn call_on_bytes(&mut self, op: Primitive, call: Call<'_>) -> Option<ExprId> {
        let [to, source, bytes] = self.exact_arguments(call)?;
        let (to, pointee) = self.pointer_argument(to, call)?;
        let space = pointee.space().filter(|&space| space != AddressSpace::Constant);
        let Some(space) = space else { return self.refuse_argument(to, call, "a pointer to writable memory") };
        let result = self.unit.types.pointer_to(QualType::VOID.in_space(space));
        let to = self.converted_argument(to, result)?;
        let source = match op {
            Primitive::Copy => self.pointer_argument(source, call)?.0,
            _ => self.converted_argument(source, QualType::INT)?,
        };
        let operands = [to, source, self.converted_argument(bytes, self.size_type())?];
        Some(self.primitive_call(op, &operands, result, call))
    }

    fn call_with_overflow(&mut self, op: Primitive, call: Call<'_>) -> Option<ExprId> {
        let [a, b, result] = self.exact_arguments(call)?;
        let mut operand = |arg| {
            let value = self.value_argument(arg)?;
            let value = self.promote(value);
            self.integer_argument(value, self.ty(value), call)
        };
        let (a, b) = (operand(a)?, operand(b)?);
        let (result, pointee) = self.writable_pointer_argument(result, call)?;
        if !self.unit.types.scalar(pointee).is_some_and(|scalar| scalar.is_integer() && scalar != Scalar::Bool) {
            return self.refuse_argument(result, call, "a pointer to an integer");
        }
        Some(self.primitive_call(op, &[a, b, result], QualType::BOOL, call))
    }

    fn call_shuffle_vector(&mut self, call: Call<'_>) -> Option<ExprId> {
        let ([a, b], lanes) = self.leading_arguments(call)?;
        let a = self.value_argument(a)?;
        let TypeKind::Vector(element, len) = self.kind_of(a) else { return self.refuse_argument(a, call, "a vector") };
        let mut operands = vec![a, self.typed_argument(b, self.ty(a), call)?];
        if !matches!(lanes.len(), 2 | 3 | 4 | 8 | 16) {
            return self.refuse_count(call, lanes.len() < 16, "two vectors and 2, 3, 4, 8 or 16 lane numbers");
        }
        for &lane in lanes {
            let (number, last) = (self.constant_argument(lane, call)?, 2 * i128::from(len) - 1);
            if !(-1..=last).contains(&number) {
                error!(self, self.span_of(lane), "the two vectors have lanes 0 to {last}, and no lane {number}");
                return None;
            }
            // Any lane will do for -1.
            operands.push(self.int_operand(number.max(0) as u32, call));
        }
        let result = self.unit.types.vector_of(element, lanes.len() as u16);
        Some(self.primitive_call(Primitive::ShuffleVector, &operands, result, call))
    }

    /// `detail` is `inf_T` or `nan_T`.
    fn call_special_float(&mut self, detail: &str, call: Call<'_>) -> Option<ExprId> {
        let (scalar, bits, fraction_bits) = match &detail[4..] {
            "half" => (Scalar::Half, Scalar::UShort, 10),
            "double" if self.features.double => (Scalar::Double, Scalar::ULong, 52),
            _ => (Scalar::Float, Scalar::UInt, 23),
        };
        let ty = QualType::scalar(scalar);
        if detail.starts_with("inf") {
            let [] = self.exact_arguments(call)?;
            return Some(self.prvalue(ExprKind::Float(f64::INFINITY), ty, call.span));
        }
        let [text] = self.exact_arguments(call)?;
        let payload = self.literal_text(text).and_then(|text| match self.session.names.bytes(text) {
            [] => Some(0),
            digits => oxcl_preprocess::literal::integer(digits).ok().map(|integer| integer.value as u64),
        });
        let Some(payload) = payload else {
            return self.refuse_argument(text, call, "a string literal that is empty or holds an integer");
        };
        let (all_but_sign, payload_mask) = (u64::MAX >> (65 - bits.bits()), (1 << (fraction_bits - 1)) - 1);
        let nan = all_but_sign & !payload_mask | payload & payload_mask;
        let nan = self.int_literal(nan, QualType::scalar(bits), call.span);
        Some(self.cast_node(Cast::Reinterpret, nan, ty))
    }

    /// `(order, "scope", "address space"...)`.
    fn call_amdgcn_fence(&mut self, call: Call<'_>) -> Option<ExprId> {
        let ([order, scope], spaces) = self.leading_arguments(call)?;
        let value = self.constant_argument(order, call)?;
        let Some(order) = (memory::ACQUIRE..=memory::SEQ_CST).find(|&it| value == it.into()) else {
            error!(self, self.span_of(order), "a fence's order must be acquire, release, acq_rel or seq_cst");
            return None;
        };
        let text = |this: &Self, arg| this.literal_text(arg).map(|text| this.session.names.text(text).into_owned());
        let scope = match text(self, scope).as_deref().map(|it| it.trim_end_matches("one-as").trim_end_matches('-')) {
            Some("") => memory::ALL_DEVICES,
            Some("agent") => memory::DEVICE,
            Some("workgroup") => memory::WORK_GROUP,
            Some("wavefront") => memory::SUB_GROUP,
            Some("singlethread") => memory::WORK_ITEM,
            _ => {
                return self.refuse_argument(scope, call, r#""", "agent", "workgroup", "wavefront" or "singlethread""#);
            }
        };
        let mut flags = if spaces.is_empty() { memory::GLOBAL_FENCE | memory::LOCAL_FENCE } else { 0 };
        for &space in spaces {
            flags |= match text(self, space).as_deref() {
                Some("global") => memory::GLOBAL_FENCE,
                Some("local") => memory::LOCAL_FENCE,
                _ => return self.refuse_argument(space, call, r#""global" or "local""#),
            };
        }
        let operands = [flags, order, scope].map(|value| self.int_operand(value, call));
        Some(self.intrinsic_call(Intrinsic::Fence, &operands, QualType::VOID, call))
    }

    /// Makes literals of the arguments that an instruction encodes, and of a whole call that C compilers fold.
    pub(super) fn fold_compilers_own(&mut self, overload: Overload<'_>, call: ExprId) -> Option<ExprId> {
        let (ExprKind::Call { args, .. }, Meaning::Operation(operation, operands)) =
            (self.unit[call].kind, overload.meaning())
        else {
            return Some(call);
        };
        for operand in operands {
            if let Operand::Immediate(index) = operand {
                let arg = self.unit[args][usize::from(index)];
                let value = self.integer_constant(arg, &format!("this argument of '{}'", overload.name()))?;
                self.unit[arg].kind = ExprKind::Int(value as u64);
            }
        }
        if let (Operation::Intrinsic(op), Some(&first)) = (operation, self.unit[args].first())
            && let Some(value) = self.try_integer(first)
        {
            let (value, bits) = (value as u64, 8 * self.unit.types.size(self.ty(first)) as u32);
            self.unit[call].kind = ExprKind::Int(match op {
                Intrinsic::Clz => (value.leading_zeros() - (64 - bits)).into(),
                Intrinsic::Ctz => value.trailing_zeros().min(bits).into(),
                Intrinsic::Popcount => value.count_ones().into(),
                Intrinsic::Expect if self.try_integer(self.unit[args][1]).is_some() => value,
                _ => return Some(call),
            });
        }
        Some(call)
    }
}
