//! `__opencl_atomic_*`: the C11 atomics on any atomic type, with the order and scope always given.

use oxcl_ast::{ExprId, QualType, Scalar, TypeKind};
use oxcl_base::{
    AddressSpace,
    Intrinsic::{self, *},
    intrinsic::memory::{ACQ_REL, ACQUIRE, RELAXED, RELEASE, SEQ_CST, SUB_GROUP},
};
use oxcl_defs::Primitive;

use super::custom::Call;
use crate::Sema;

const LOAD_ORDERS: &[u32] = &[RELAXED, ACQUIRE, SEQ_CST];
const STORE_ORDERS: &[u32] = &[RELAXED, RELEASE, SEQ_CST];
const UPDATE_ORDERS: &[u32] = &[RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST];

/// `None` for a bitwise operation on a float.
fn update(operation: &str, value: Scalar) -> Option<Intrinsic> {
    let by_type = |signed, unsigned, real| match () {
        () if value.is_float() => real,
        () if value.is_signed_integer() => signed,
        () => unsigned,
    };
    Some(match operation {
        "exchange" => AtomicExchange,
        "fetch_add" => AtomicAdd,
        "fetch_sub" => AtomicSub,
        "fetch_min" => by_type(AtomicSMin, AtomicUMin, AtomicFmin),
        "fetch_max" => by_type(AtomicSMax, AtomicUMax, AtomicFmax),
        _ if value.is_float() => return None,
        "fetch_and" => AtomicAnd,
        "fetch_or" => AtomicOr,
        _ => AtomicXor,
    })
}

impl Sema<'_, '_> {
    pub(super) fn call_atomic(&mut self, operation: &str, call: Call<'_>) -> Option<ExprId> {
        let ([object], _) = self.leading_arguments(call)?;
        let (object, pointee) = match operation {
            "load" => self.pointer_argument(object, call)?,
            _ => self.writable_pointer_argument(object, call)?,
        };
        let ty = match self.unit.types.kind(pointee) {
            TypeKind::Atomic(ty) if pointee.space() != Some(AddressSpace::Constant) => ty,
            _ => return self.refuse_argument(object, call, "a pointer to an atomic object outside constant memory"),
        };
        let (op, orders, result) = match operation {
            "init" => {
                let [_, value] = self.exact_arguments(call)?;
                let operands = [object, self.converted_argument(value, ty)?];
                return Some(self.primitive_call(Primitive::Store, &operands, QualType::VOID, call));
            }
            "load" => {
                let [_, order, scope] = self.exact_arguments(call)?;
                let operands = [object, self.order_argument(order, LOAD_ORDERS)?, self.scope_argument(scope)?];
                return Some(self.intrinsic_call(AtomicLoad, &operands, ty, call));
            }
            "compare_exchange" => return self.call_compare_exchange(object, ty, call),
            "store" => (AtomicStore, STORE_ORDERS, QualType::VOID),
            _ => match update(operation, self.unit.types.scalar(ty)?) {
                Some(op) => (op, UPDATE_ORDERS, ty),
                None => return self.refuse_argument(object, call, "a pointer to an atomic integer"),
            },
        };
        let [_, value, order, scope] = self.exact_arguments(call)?;
        let value = self.converted_argument(value, ty)?;
        let operands = [object, value, self.order_argument(order, orders)?, self.scope_argument(scope)?];
        Some(self.intrinsic_call(op, &operands, result, call))
    }

    fn call_compare_exchange(&mut self, object: ExprId, ty: QualType, call: Call<'_>) -> Option<ExprId> {
        let [_, expected, desired, success, failure, scope] = self.exact_arguments(call)?;
        let (expected, pointee) = self.writable_pointer_argument(expected, call)?;
        let pointer = self.unit.types.pointer_to(ty.with_qualifiers(pointee.qualifiers()));
        let operands = [
            object,
            self.converted_argument(expected, pointer)?,
            self.converted_argument(desired, ty)?,
            self.order_argument(success, UPDATE_ORDERS)?,
            self.order_argument(failure, LOAD_ORDERS)?,
            self.scope_argument(scope)?,
        ];
        Some(self.primitive_call(Primitive::CompareExchange, &operands, QualType::BOOL, call))
    }

    /// An order that the operation cannot have becomes the strongest.
    fn order_argument(&mut self, arg: ExprId, allowed: &[u32]) -> Option<ExprId> {
        const CONSUME: i128 = 1;
        let order = self.converted_argument(arg, QualType::INT)?;
        let span = self.span_of(order);
        let replacement = match self.try_integer(order) {
            Some(CONSUME) if allowed.contains(&ACQUIRE) => ACQUIRE,
            Some(value) if !allowed.iter().any(|&it| value == it.into()) => {
                warning!(self, AtomicMemoryOrdering, span, "this operation cannot have that memory order");
                SEQ_CST
            }
            _ => return Some(order),
        };
        Some(self.int_literal(replacement.into(), QualType::INT, span))
    }

    fn scope_argument(&mut self, arg: ExprId) -> Option<ExprId> {
        let scope = self.converted_argument(arg, QualType::INT)?;
        if let Some(value) = self.try_integer(scope).filter(|value| !(0..=SUB_GROUP.into()).contains(value)) {
            error!(self, self.span_of(scope), "{value} is not a memory scope");
            return None;
        }
        Some(scope)
    }
}
