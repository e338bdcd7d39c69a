//! Expressions for their value, or for their effects alone.

use oxcl_ast::{Cast, ExprId, ExprKind, QualType, Storage};
use oxcl_ir::{Op, Type, Value, eval::float};
use smallvec::SmallVec;

use crate::{
    function::{Binding, Lowering},
    place::{Place, Selection},
};

impl Lowering<'_, '_> {
    /// The value of a prvalue. That of a `bool` is one bit. Aggregates are better served by `init_into`.
    pub fn value(&mut self, id: ExprId) -> Value {
        let outer = std::mem::replace(&mut self.b.span, self.unit[id].span);
        let value = self.evaluate(id);
        self.b.span = outer;
        value
    }

    fn evaluate(&mut self, id: ExprId) -> Value {
        let expr = &self.unit[id];
        let ty = expr.ty;
        match expr.kind {
            ExprKind::Int(bits) => {
                let ty = self.value_type(ty);
                self.b.constant(ty, bits)
            }
            ExprKind::Float(number) => {
                let ty = self.value_type(ty);
                self.float_constant(ty, number)
            }
            ExprKind::Zero => match self.value_type(ty) {
                Type::VOID => self.nothing(),
                ty => self.b.zero(ty),
            },
            ExprKind::Constant(data) => {
                let ty = self.value_type(ty);
                self.cx.constant(self.b.module, ty, &self.unit[data], expr.span).into()
            }
            ExprKind::AddressOf(place) if matches!(self.unit[place].kind, ExprKind::Function(_)) => {
                self.function_pointer(id)
            }
            ExprKind::AddressOf(place) => {
                let (pointer, ty) = (self.address(place).pointer, self.value_type(ty));
                self.b.pointer_cast(pointer, ty)
            }
            ExprKind::Swizzle { base, lanes } if !expr.is_place() => {
                let vector = self.value(base);
                self.swizzle(vector, Selection::new(lanes, self.lane_count(ty)))
            }
            ExprKind::Lane { base, index } if !expr.is_place() => {
                let (vector, index) = (self.value(base), self.integer_as(index, Type::I32));
                self.extract_lane(vector, index)
            }
            ExprKind::Cast(cast, operand) => self.cast(id, cast, operand),
            ExprKind::Unary(op, operand) => self.unary(id, op, operand),
            ExprKind::Binary(op, lhs, rhs) => self.binary(id, op, lhs, rhs),
            ExprKind::Offset { pointer, offset, subtract } => {
                let (pointer, offset) = (self.value(pointer), self.size_value(offset));
                self.offset(pointer, offset, subtract)
            }
            ExprKind::Difference(lhs, rhs) => self.difference(lhs, rhs, ty),
            ExprKind::Logical(..) => self.truth_as_integer(id),
            ExprKind::Comma(first, second) if !expr.is_place() => {
                self.discard(first);
                self.value(second)
            }
            ExprKind::Conditional { condition, then, otherwise } => self.conditional(condition, then, otherwise, ty),
            ExprKind::Assign { target, value } if !self.unit.types.is_aggregate(ty) => {
                let (value, place) = (self.value(value), self.place(target));
                self.assign(place, value, ty)
            }
            ExprKind::Update { op, target, value, postfix } => self.update(id, op, target, value, postfix),
            ExprKind::Call { function, args } if !self.unit.types.is_aggregate(ty) => {
                self.call(id, function, &self.unit[args], None)
            }
            ExprKind::Intrinsic(op, args) => self.custom_intrinsic(op, &self.unit[args], ty),
            ExprKind::Primitive(op, args) => self.custom_primitive(op, &self.unit[args], ty),
            ExprKind::Function(_) | ExprKind::IndirectCall(_) => self.function_pointer(id),
            ExprKind::VectorLiteral(parts) => self.vector_literal(&self.unit[parts], ty),
            ExprKind::Statements { body, result } => {
                let value = self.scope(&self.unit[body], |this| result.map(|result| this.value(result)));
                value.unwrap_or_else(|| self.undefined(ty))
            }
            ExprKind::Block { captures, .. } => {
                let (captures, ty) = (self.address(captures).pointer, self.value_type(ty));
                self.b.pointer_cast(captures, ty)
            }
            ExprKind::Initialize { target, value } => {
                self.initialize(target, value);
                self.nothing()
            }
            ExprKind::Cleanups { value, temporaries } => self.full_expression(temporaries, |this| this.value(value)),
            ExprKind::Error | ExprKind::Unresolved(_) => self.undefined(ty),
            ExprKind::Aggregate(_)
            | ExprKind::Assign { .. }
            | ExprKind::Call { .. }
            | ExprKind::Construct { .. }
            | ExprKind::Filled { .. } => {
                let object = self.in_memory(id);
                self.load(object)
            }
            ExprKind::String(_)
            | ExprKind::Initialized
            | ExprKind::Var(_)
            | ExprKind::Temporary(_)
            | ExprKind::Deref(_)
            | ExprKind::Index { .. }
            | ExprKind::Member { .. }
            | ExprKind::Swizzle { .. }
            | ExprKind::Lane { .. }
            | ExprKind::Comma(..) => self.read_expr(id),
        }
    }

    #[cold]
    fn function_pointer(&mut self, id: ExprId) -> Value {
        let help = "call the function by its name, or choose among functions with a switch";
        self.refuse(self.unit[id].span, self.unit[id].ty, "function pointers can be checked, but not compiled", help)
    }

    /// Evaluates an expression of any type and category for its effects.
    pub fn discard(&mut self, id: ExprId) {
        let expr = &self.unit[id];
        let outer = std::mem::replace(&mut self.b.span, expr.span);
        match expr.kind {
            ExprKind::Var(_) | ExprKind::String(_) | ExprKind::Function(_) => {}
            ExprKind::Cast(Cast::ToVoid, operand) => self.discard(operand),
            ExprKind::Cleanups { value, temporaries } => self.full_expression(temporaries, |this| this.discard(value)),
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.discard(second);
            }
            ExprKind::Conditional { condition, then, otherwise } if self.cx.is_bool(self.unit[condition].ty) => {
                self.if_else(condition, |this| this.discard(then), |this| this.discard(otherwise));
            }
            _ if expr.is_place() => _ = self.place(id),
            _ if self.unit.types.is_aggregate(expr.ty) => _ = self.in_memory(id),
            _ => _ = self.evaluate(id),
        }
        self.b.span = outer;
    }

    /// The value of an lvalue or xvalue.
    pub fn read_expr(&mut self, id: ExprId) -> Value {
        let expr = &self.unit[id];
        match expr.kind {
            ExprKind::Var(var) => match self.cx.bindings[var.index()] {
                Some(Binding::Fixed { value, .. }) => return value,
                None if self.unit[var].storage == Storage::Static && self.cx.is_compile_time_handle(expr.ty) => {
                    let Some(init) = self.unit[var].init else {
                        let message = "a sampler or block at program scope must be defined in the file that uses it";
                        return self.refuse(expr.span, expr.ty, message, "give it an initialiser here");
                    };
                    return self.value(init);
                }
                _ => {}
            },
            ExprKind::Swizzle { base, lanes } => {
                let vector = self.read_expr(base);
                return self.swizzle(vector, Selection::new(lanes, self.lane_count(expr.ty)));
            }
            _ => {}
        }
        let place = self.place(id);
        self.read(place, expr.ty)
    }

    /// Stores `value`, and gives what the place then holds.
    pub fn assign(&mut self, place: Place, value: Value, ty: QualType) -> Value {
        self.write(place, value);
        if let Place::Bits(_, bits) = place { self.narrow_to_bits(value, bits, ty) } else { value }
    }

    pub fn float_constant(&mut self, ty: Type, number: f64) -> Value {
        self.b.constant(ty, float::encode(self.b.module.types.scalar(ty), number))
    }

    /// The bits of a scalar that is a constant.
    #[inline]
    pub fn known_bits(&self, value: Value) -> Option<u64> {
        self.b.module.constants.bits(value.as_const()?)
    }

    pub fn lane_count(&self, ty: QualType) -> u16 {
        self.unit.types.lanes(ty).map_or(1, |(_, count)| count)
    }

    pub fn swizzle(&mut self, vector: Value, selection: Selection) -> Value {
        let ty = self.b.type_of(vector);
        let width = self.b.module.types.lanes(ty);
        match *selection.lanes() {
            [lane] if lane < width => self.b.extract(vector, lane.into()),
            [_] => self.b.undef(self.b.module.types.scalar(ty)),
            ref lanes if lanes.iter().copied().eq(0..width) => vector,
            ref lanes => {
                let lanes: SmallVec<[u8; 16]> =
                    lanes.iter().map(|&lane| if lane < width { lane } else { Op::UNDEF_LANE }).collect();
                self.b.shuffle(vector, vector, &lanes)
            }
        }
    }

    /// `lane`, if it is a constant and `vector` has such a lane.
    pub fn lane_in_range(&self, vector: Value, lane: Value) -> Option<u32> {
        let width = self.b.module.types.lanes(self.b.type_of(vector));
        self.known_bits(lane).filter(|&lane| lane < width.into()).map(|lane| lane as u32)
    }

    pub fn extract_lane(&mut self, vector: Value, lane: Value) -> Value {
        match self.lane_in_range(vector, lane) {
            Some(lane) => self.b.extract(vector, lane),
            None => self.b.extract_dynamic(vector, lane),
        }
    }

    pub fn splat(&mut self, scalar: Value, lanes: u8) -> Value {
        let Some(bits) = self.known_bits(scalar) else { return self.b.splat(scalar, lanes) };
        let element = self.b.type_of(scalar);
        let ty = self.b.module.types.vector(element, lanes);
        self.b.constant(ty, bits)
    }

    fn vector_literal(&mut self, parts: &[ExprId], ty: QualType) -> Value {
        let ty = self.value_type(ty);
        let parts: SmallVec<[Value; 16]> = parts.iter().map(|&part| self.value(part)).collect();
        match parts[..] {
            [whole] => return whole,
            [low, high] if self.b.type_of(low) == self.b.type_of(high) && self.b.module.types.lanes(ty) > 2 => {
                let lanes: SmallVec<[u8; 16]> = (0..self.b.module.types.lanes(ty)).collect();
                return self.b.shuffle(low, high, &lanes);
            }
            _ => {}
        }
        let mut lanes = SmallVec::<[Value; 16]>::new();
        for part in parts {
            match self.b.module.types.lanes(self.b.type_of(part)) {
                1 => lanes.push(part),
                count => lanes.extend((0..count).map(|lane| self.b.extract(part, lane.into()))),
            }
        }
        if lanes.iter().all(|lane| lane.as_const().is_some()) {
            let constants: Vec<_> = lanes.iter().filter_map(|lane| lane.as_const()).collect();
            return self.b.module.constants.aggregate(ty, constants).into();
        }
        self.b.construct(ty, &lanes)
    }
}
