//! The value of each kind of expression.

use oxcl_ast::{
    Base, BinaryOp, Cast, Data, Expr, ExprId, ExprKind, LogicalOp, QualType, Scalar, Storage, TypeKind, UnaryOp,
};
use oxcl_base::Span;

use super::{
    Evaluated, NotConstant, Pointer, Value,
    arithmetic::{self, convert},
    memory::too_large,
};
use crate::Sema;

/// A value's lanes; a scalar has one.
pub(super) fn lanes(value: Value) -> Vec<Value> {
    if let Value::Vector(lanes) = value { lanes } else { vec![value] }
}

/// Applies `map` to a scalar, or to each lane of a vector.
pub(super) fn each(value: Value, map: impl Fn(&Value) -> Value) -> Value {
    match value {
        Value::Vector(lanes) => Value::Vector(lanes.iter().map(map).collect()),
        scalar => map(&scalar),
    }
}

fn truth(holds: bool, in_vector: bool) -> Value {
    Value::Int(if in_vector { u64::from(holds).wrapping_neg() } else { holds.into() })
}

pub(super) fn run_time(span: Span) -> NotConstant {
    NotConstant { span, reason: "this is not known until the program runs" }
}

impl Sema<'_, '_> {
    /// The value of a prvalue.
    #[inline]
    pub(crate) fn evaluate(&mut self, id: ExprId) -> Evaluated {
        match self.unit[id].kind {
            ExprKind::Int(value) => Ok(Value::Int(value)),
            ExprKind::Float(value) => Ok(Value::Float(value)),
            _ => self.evaluate_compound(id),
        }
    }

    fn evaluate_compound(&mut self, id: ExprId) -> Evaluated {
        let Expr { kind, ty, span, .. } = self.unit[id];
        Ok(match kind {
            _ if ty.is_error() => return Err(NotConstant { span, reason: "" }),
            ExprKind::Zero => self.load(&Data::default(), 0, ty).ok_or(run_time(span))?,
            ExprKind::Constant(data) => self.load(&self.unit[data], 0, ty).ok_or(run_time(span))?,
            ExprKind::Aggregate(_) if !self.cxx => {
                let mut data = Data::default();
                self.evaluate_into(&mut data, 0, id)?;
                Value::Object(Box::new(data))
            }
            ExprKind::AddressOf(place) => Value::Pointer(self.lasting_address(place)?),
            ExprKind::Cast(cast, operand) => self.evaluate_cast(cast, operand, ty, span)?,
            ExprKind::Unary(op, operand) => self.evaluate_unary(op, operand)?,
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (self.evaluate(left)?, self.evaluate(right)?);
                self.operate(op, self.ty(left), a, b, span)?
            }
            ExprKind::Offset { pointer, offset, subtract } => {
                let (start, count) = (self.pointer_value(pointer)?, self.evaluate(offset)?.int() as i64);
                Value::Pointer(self.step(start, self.ty(pointer), if subtract { count.wrapping_neg() } else { count }))
            }
            ExprKind::Difference(left, right) => {
                let (a, b) = (self.pointer_value(left)?, self.pointer_value(right)?);
                let stride = self.step(Pointer { base: None, offset: 0 }, self.ty(left), 1).offset;
                Value::Int(
                    a.offset
                        .wrapping_sub(b.offset)
                        .checked_div(stride)
                        .filter(|_| a.base == b.base)
                        .ok_or(run_time(span))? as u64,
                )
            }
            ExprKind::Logical(op, left, right) => self.evaluate_logical(op, left, right)?,
            ExprKind::Comma(left, right) => {
                self.evaluate_discarded(left)?;
                self.evaluate(right)?
            }
            ExprKind::Conditional { condition, then, otherwise } => match self.evaluate(condition)? {
                Value::Vector(masks) => {
                    let bits = self.element_of(self.ty(condition)).bits();
                    let choices = lanes(self.evaluate(then)?).into_iter().zip(lanes(self.evaluate(otherwise)?));
                    Value::Vector(
                        masks
                            .iter()
                            .zip(choices)
                            .map(|(mask, (a, b))| if mask.int() >> (bits - 1) & 1 == 1 { a } else { b })
                            .collect(),
                    )
                }
                holds => self.evaluate(if holds.is_true() { then } else { otherwise })?,
            },
            ExprKind::VectorLiteral(parts) => {
                let mut all = Vec::new();
                for index in 0..parts.len() {
                    all.extend(lanes(self.evaluate(self.unit[parts][index])?));
                }
                Value::Vector(all)
            }
            ExprKind::Swizzle { .. } | ExprKind::Lane { .. } => self.value_of(id)?,
            _ if self.cxx => self.evaluate_effect(id)?,
            _ => return Err(run_time(span)),
        })
    }

    pub(super) fn evaluate_discarded(&mut self, id: ExprId) -> Evaluated<()> {
        if self.unit[id].is_place() { self.address(id).map(drop) } else { self.evaluate(id).map(drop) }
    }

    pub(super) fn element_of(&self, ty: QualType) -> Scalar {
        self.unit.types.lanes(ty).map_or(Scalar::ULong, |(element, _)| element)
    }

    /// The value of a prvalue, or the value in a place.
    fn value_of(&mut self, id: ExprId) -> Evaluated {
        let Expr { kind, ty, span, .. } = self.unit[id];
        match kind {
            ExprKind::Swizzle { base, lanes: chosen } => {
                let all = lanes(self.value_of(base)?);
                let lane = |position| all.get(usize::from(chosen.get(position))).unwrap_or(&all[0]).clone();
                Ok(match self.unit.types.kind(ty) {
                    TypeKind::Vector(_, len) => Value::Vector((0..len).map(lane).collect()),
                    _ => lane(0),
                })
            }
            ExprKind::Lane { base, index } => {
                let (all, index) = (lanes(self.value_of(base)?), self.evaluate(index)?.int());
                all.into_iter().nth(index as usize).ok_or(NotConstant { span, reason: "this is outside its vector" })
            }
            _ if !self.unit[id].is_place() => self.evaluate(id),
            ExprKind::Temporary(var) if !self.cxx => self.evaluate(self.unit[var].init.ok_or(run_time(span))?),
            ExprKind::Member { field, .. } if let Some(bits) = self.unit.types[field].bits => {
                self.address(id).and_then(|start| self.read_bits(start, ty, bits, span))
            }
            _ => self.address(id).and_then(|pointer| self.read(pointer, ty, span)),
        }
    }

    fn pointer_value(&mut self, id: ExprId) -> Evaluated<Pointer> {
        if let Value::Pointer(pointer) = self.evaluate(id)? { Ok(pointer) } else { Err(run_time(self.span_of(id))) }
    }

    /// `count` elements on, in an array or from a pointer of type `ty`.
    pub(super) fn step(&self, pointer: Pointer, ty: QualType, count: i64) -> Pointer {
        let types = &self.unit.types;
        let stride = types.pointee(ty).or(types.element(ty)).map_or(0, |element| types.stride(element));
        Pointer { offset: pointer.offset.wrapping_add(count.wrapping_mul(stride as i64)), ..pointer }
    }

    /// Where an lvalue or xvalue is.
    pub(super) fn address(&mut self, id: ExprId) -> Evaluated<Pointer> {
        let Expr { kind, ty, span, .. } = self.unit[id];
        let start_of = |base| Pointer { base: Some(base), offset: 0 };
        Ok(match kind {
            _ if ty.is_error() => return Err(NotConstant { span, reason: "" }),
            ExprKind::Var(var) => self.machine.frame.get(&var).copied().unwrap_or(start_of(Base::Var(var))),
            ExprKind::String(name) => start_of(Base::String(name)),
            ExprKind::Deref(pointer) => self.pointer_value(pointer)?,
            ExprKind::Member { base, field } => {
                let object = self.address(base)?;
                Pointer { offset: object.offset.wrapping_add(self.unit.types[field].offset as i64), ..object }
            }
            ExprKind::Index { base, index } => {
                let start = if self.unit[base].is_place() { self.address(base)? } else { self.pointer_value(base)? };
                let count = self.evaluate(index)?.int() as i64;
                self.step(start, self.ty(base), count)
            }
            _ if self.cxx => self.address_with_effect(id)?,
            _ => return Err(run_time(span)),
        })
    }

    /// An address that is the same for every work-item and every call.
    fn lasting_address(&mut self, place: ExprId) -> Evaluated<Pointer> {
        let pointer = self.address(place)?;
        // C++ may use any address on the way, so there only the result is checked.
        if let Some(Base::Var(var)) = pointer.base.filter(|_| !self.cxx)
            && (self.unit[var].storage != Storage::Static
                || self.unit[var].ty.space() == Some(oxcl_base::AddressSpace::Local))
        {
            return Err(NotConstant {
                span: self.span_of(place),
                reason: "this address is not known until the program runs",
            });
        }
        Ok(pointer)
    }

    fn evaluate_cast(&mut self, cast: Cast, operand: ExprId, ty: QualType, span: Span) -> Evaluated {
        let (from, to) = (self.element_of(self.ty(operand)), self.element_of(ty));
        Ok(match cast {
            Cast::Load if self.cxx && self.unit.types.data_size(ty) == 0 => {
                self.address(operand).map(|_| Value::Object(Box::default()))?
            }
            Cast::Load => self.value_of(operand)?,
            Cast::Decay => Value::Pointer(self.lasting_address(operand)?),
            Cast::ToVoid => self.evaluate_discarded(operand).map(|()| Value::Void)?,
            Cast::Pointer | Cast::Identity => self.evaluate(operand)?,
            Cast::Arithmetic => each(self.evaluate(operand)?, |value| convert(value, from, to)),
            Cast::Splat => {
                Value::Vector(vec![self.evaluate(operand)?; self.unit.types.lanes(ty).map_or(1, |(_, len)| len.into())])
            }
            Cast::NotNull => truth(self.evaluate(operand)?.is_true(), false),
            Cast::IntToPointer => Value::Pointer(Pointer { base: None, offset: self.evaluate(operand)?.int() as i64 }),
            Cast::PointerToInt => match self.pointer_value(operand)? {
                Pointer { base: None, offset } => Value::Int(to.wrap(offset as u64)),
                _ => return Err(run_time(span)),
            },
            Cast::Reinterpret => {
                let (mut data, value) = (Data::default(), self.evaluate(operand)?);
                self.store(&mut data, 0, self.ty(operand), &value).ok_or(too_large(span))?;
                self.load(&data, 0, ty).ok_or(run_time(span))?
            }
            Cast::IntToSampler => return Err(run_time(span)),
        })
    }

    fn evaluate_unary(&mut self, op: UnaryOp, operand: ExprId) -> Evaluated {
        let ty = self.ty(operand);
        let (scalar, in_vector) = (self.element_of(ty), self.unit.types.is_vector(ty));
        Ok(each(self.evaluate(operand)?, |value| match (op, value) {
            (UnaryOp::Not, _) => truth(!value.is_true(), in_vector),
            (_, Value::Float(value)) => Value::Float(-value),
            (UnaryOp::Negate, _) => Value::Int(scalar.wrap(value.int().wrapping_neg())),
            (UnaryOp::Complement, _) => Value::Int(scalar.wrap(!value.int())),
        }))
    }

    /// `a op b`, where both have type `ty`.
    pub(super) fn operate(&self, op: BinaryOp, ty: QualType, a: Value, b: Value, span: Span) -> Evaluated {
        let scalar = self.element_of(ty);
        let by_zero = NotConstant { span, reason: "this divides by zero" };
        match (a, b) {
            (Value::Pointer(a), Value::Pointer(b)) if a.base == b.base => {
                Ok(truth(arithmetic::compare(op, a.offset, b.offset), false))
            }
            (Value::Pointer(_), _) if matches!(op, BinaryOp::Eq | BinaryOp::Ne) => Ok(truth(op == BinaryOp::Ne, false)),
            (Value::Pointer(_), _) => Err(run_time(span)),
            (Value::Vector(a), Value::Vector(b)) => {
                let lane = |(a, b)| {
                    arithmetic::binary(op, scalar, a, b)
                        .map(|it| if op.is_comparison() { truth(it.is_true(), true) } else { it })
                };
                a.iter().zip(&b).map(lane).collect::<Option<_>>().map(Value::Vector).ok_or(by_zero)
            }
            (a, b) => arithmetic::binary(op, scalar, &a, &b).ok_or(by_zero),
        }
    }

    fn evaluate_logical(&mut self, op: LogicalOp, left: ExprId, right: ExprId) -> Evaluated {
        let decides = |value: &Value| value.is_true() == (op == LogicalOp::Or);
        Ok(match self.evaluate(left)? {
            Value::Vector(a) => {
                let lane = |(a, b): (Value, Value)| truth(if decides(&a) { a.is_true() } else { b.is_true() }, true);
                Value::Vector(a.into_iter().zip(lanes(self.evaluate(right)?)).map(lane).collect())
            }
            value if decides(&value) => value,
            _ => self.evaluate(right)?,
        })
    }
}
