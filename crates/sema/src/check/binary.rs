//! Binary operators (C99 6.5.5 to 6.5.17; OpenCL C 3.0, "Operators").

use oxcl_ast::{BinaryOp, Cast, ExprFlags, ExprId, ExprKind, LogicalOp, Opaque, QualType, Scalar, TypeKind};
use oxcl_base::{Span, Version, Warning};

use super::convert::{Pointees, contains};
use crate::Sema;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Infix {
    Binary(BinaryOp),
    Logical(LogicalOp),
    Assign,
    Update(BinaryOp),
    Comma,
}

/// The usual arithmetic conversions (C99 6.3.1.8), without the promotions.
#[inline]
pub(super) fn wider(a: Scalar, b: Scalar) -> Scalar {
    let (high, low) = if a.rank() >= b.rank() { (a, b) } else { (b, a) };
    if high.is_signed_integer() && !low.is_signed_integer() && high.bytes() == low.bytes() {
        high.to_unsigned()
    } else {
        high
    }
}

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn build_infix(&mut self, op: Infix, left: ExprId, right: ExprId, at: Span) -> ExprId {
        match op {
            _ if self.cxx => self.cxx_infix(op, left, right, at),
            Infix::Binary(op) => self.build_binary(op, left, right, at),
            Infix::Logical(op) => self.build_logical(op, left, right, at),
            Infix::Assign => self.build_assignment(left, right, at),
            Infix::Update(op) => self.build_update(op, left, right, at),
            Infix::Comma if self.is_handle(self.ty(left)) || self.is_handle(self.ty(right)) => {
                self.refuse_operands(",", left, right, at)
            }
            Infix::Comma => {
                let (left, right) = (self.unused_value(left), self.rvalue(right));
                self.prvalue(ExprKind::Comma(left, right), self.ty(right), self.span_over(left, right))
            }
        }
    }

    /// The type of a scalar comparison.
    #[inline]
    fn truth_type(&self) -> QualType {
        if self.cxx { QualType::BOOL } else { QualType::INT }
    }

    /// The type of comparing two values of type `ty`.
    pub(super) fn comparison_type(&mut self, ty: QualType) -> QualType {
        match self.unit.types.kind(ty) {
            TypeKind::Vector(element, len) => self.unit.types.vector_of(element.mask(), len),
            _ => self.truth_type(),
        }
    }

    pub(crate) fn build_binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, at: Span) -> ExprId {
        let (left, right) = (self.rvalue(left), self.rvalue(right));
        let span = self.span_over(left, right);
        let Some(ty) = self.type_for_operands(op, left, right) else {
            return self.build_pointer_operation(op, left, right, at);
        };
        if op.is_comparison() {
            self.warn_about_comparison(left, right, ty, at);
        }
        let (left, right) = (self.as_operand(left, ty), self.as_operand(right, ty));
        let result = if op.is_comparison() { self.comparison_type(ty) } else { ty };
        self.arithmetic_node(ExprKind::Binary(op, left, right), op, right, result, span)
    }

    #[inline]
    pub(super) fn arithmetic_node(
        &mut self,
        kind: ExprKind,
        op: BinaryOp,
        right: ExprId,
        ty: QualType,
        span: Span,
    ) -> ExprId {
        let id = self.prvalue(kind, ty, span);
        match op {
            BinaryOp::Add | BinaryOp::Sub if self.pragmas.fp_contract => self.unit[id].flags = ExprFlags::CONTRACT,
            BinaryOp::Div | BinaryOp::Rem if matches!(self.unit[right].kind, ExprKind::Int(0)) => {
                self.warn_if_reached(
                    id,
                    Warning::DivisionByZero,
                    self.span_of(right),
                    "division by zero is undefined".into(),
                );
            }
            _ => {}
        }
        id
    }

    /// Brings an operand to the type in which the operation is done.
    #[inline]
    pub(super) fn as_operand(&mut self, operand: ExprId, ty: QualType) -> ExprId {
        let types = &self.unit.types;
        if types.same(self.ty(operand), ty) {
            operand
        } else if types.is_vector(ty) && !types.is_vector(self.ty(operand)) {
            // Here `true` is the number 1.
            let element = types.lanes(ty).map_or(ty, |(element, _)| QualType::scalar(element));
            let lane = self.convert_scalar(operand, element);
            self.cast_node(Cast::Splat, lane, ty)
        } else {
            self.convert_scalar(operand, ty)
        }
    }

    /// As `operation_type`, for operands that may be bit-fields.
    #[inline]
    pub(super) fn type_for_operands(&self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<QualType> {
        let (mut a, mut b) = (self.ty(left).unqualified(), self.ty(right));
        if self.members.has_bit_fields && !self.unit.types.is_vector(a) && !self.unit.types.is_vector(b) {
            (a, b) = (self.promoted_bit_field(left).unwrap_or(a), self.promoted_bit_field(right).unwrap_or(b));
        }
        self.operation_type(op, a, b)
    }

    /// The type in which `op` is done on arithmetic or vector operands, if it can be.
    #[inline]
    pub(crate) fn operation_type(&self, op: BinaryOp, left: QualType, right: QualType) -> Option<QualType> {
        let types = &self.unit.types;
        let ((a, a_len), (b, b_len)) = (types.lanes(left)?, types.lanes(right)?);
        if op.needs_integers() && (a.is_float() || b.is_float()) {
            return None;
        }
        match (types.is_vector(left), types.is_vector(right)) {
            (false, false) => {
                let scalar = if op.is_shift() { a.promoted() } else { wider(a.promoted(), b.promoted()) };
                // Keep the user's name for the type where there is one.
                let ty = QualType::scalar(scalar);
                Some(if types.same(left, ty) { left } else { ty })
            }
            (true, right_is_vector) if op.is_shift() => (!right_is_vector || a_len == b_len).then_some(left),
            _ if op.is_shift() => None,
            _ => self.common_vector_type(left, right),
        }
    }

    /// Of two operands of which at least one is a vector. A scalar must not outrank the vector's element.
    pub(super) fn common_vector_type(&self, left: QualType, right: QualType) -> Option<QualType> {
        let types = &self.unit.types;
        let (vector, other) = if types.is_vector(left) { (left, right) } else { (right, left) };
        if types.is_vector(other) {
            return types.same(vector, other).then_some(vector);
        }
        let ((element, _), scalar) = (types.lanes(vector)?, types.scalar(other)?);
        let outranks = scalar.rank() > element.rank()
            || (scalar.rank() == element.rank() && element.is_signed_integer() && !scalar.is_signed_integer());
        (!outranks).then_some(vector)
    }

    #[cold]
    pub(crate) fn refuse_operands(&mut self, operator: &str, left: ExprId, right: ExprId, at: Span) -> ExprId {
        let span = self.span_over(left, right);
        if self.is_error(left) || self.is_error(right) {
            return self.error_expr(span);
        }
        let types = &self.unit.types;
        let help = match (self.kind_of(left), self.kind_of(right)) {
            (TypeKind::Vector(..), TypeKind::Vector(..)) => self.vector_conversion_help(self.ty(right), self.ty(left)),
            (TypeKind::Vector(element, _), TypeKind::Scalar(scalar))
            | (TypeKind::Scalar(scalar), TypeKind::Vector(element, _))
                if scalar != element && self.common_vector_type(self.ty(left), self.ty(right)).is_none() =>
            {
                Some(format!("a scalar must not outrank the vector's element: cast it to '{}'", element.name()))
            }
            (TypeKind::Atomic(_), _) | (_, TypeKind::Atomic(_)) => {
                Some("an atomic object is used only through functions such as atomic_load and atomic_store".to_owned())
            }
            _ if operator.starts_with('%') && types.lanes(self.ty(left)).is_some() => {
                Some("use fmod() for floats".to_owned())
            }
            _ => None,
        };
        let (left_span, right_span) = (self.span_of(left), self.span_of(right));
        let (left_type, right_type) =
            (self.spell(self.ty(left).unqualified()), self.spell(self.ty(right).unqualified()));
        error!(self, at, "invalid operands to '{operator}': {} and {}", left, right)
            .label(left_span, left_type)
            .label(right_span, right_type)
            .help = help;
        self.error_expr(span)
    }

    fn build_pointer_operation(&mut self, op: BinaryOp, left: ExprId, right: ExprId, at: Span) -> ExprId {
        use TypeKind::Pointer;
        let span = self.span_over(left, right);
        let types = &self.unit.types;
        let (left_integer, right_integer) = (types.is_integer(self.ty(left)), types.is_integer(self.ty(right)));
        match (op, self.kind_of(left), self.kind_of(right)) {
            (BinaryOp::Add | BinaryOp::Sub, Pointer(_), _) if right_integer => {
                self.build_offset(left, right, op == BinaryOp::Sub, at, span)
            }
            (BinaryOp::Add, _, Pointer(_)) if left_integer => self.build_offset(right, left, false, at, span),
            (BinaryOp::Sub, Pointer(a), Pointer(b)) if self.relate_pointees(a, b) == Pointees::Compatible => {
                let Some((left, right)) = self.unify_pointers(left, right, at) else { return self.error_expr(span) };
                if !self.require_stride(a, at) {
                    return self.error_expr(span);
                }
                let ty = QualType::scalar(self.unit.types.size_type().mask());
                self.prvalue(ExprKind::Difference(left, right), ty, span)
            }
            _ if op.is_comparison() => match self.comparable(op, left, right, at) {
                Some((left, right)) => self.prvalue(ExprKind::Binary(op, left, right), self.truth_type(), span),
                None => self.error_expr(span),
            },
            _ => self.refuse_operands(op.spelling(), left, right, at),
        }
    }

    fn build_offset(&mut self, pointer: ExprId, offset: ExprId, subtract: bool, at: Span, span: Span) -> ExprId {
        let ty = self.ty(pointer);
        if !self.unit.types.pointee(ty).is_some_and(|pointee| self.require_stride(pointee, at)) {
            return self.error_expr(span);
        }
        self.prvalue(ExprKind::Offset { pointer, offset, subtract }, ty, span)
    }

    /// Checks that a pointer to `pointee` can step.
    #[inline]
    pub(super) fn require_stride(&mut self, pointee: QualType, at: Span) -> bool {
        matches!(self.unit.types.kind(pointee), TypeKind::Scalar(_) | TypeKind::Vector(..))
            || (self.unit.types.is_void(pointee) && !self.cxx)
            || self.require_complete(pointee, at, "the target of this pointer arithmetic")
    }

    /// Both operands of a comparison that is not arithmetic, in one type.
    fn comparable(&mut self, op: BinaryOp, left: ExprId, right: ExprId, at: Span) -> Option<(ExprId, ExprId)> {
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let is_nullable = |kind| match kind {
            TypeKind::Opaque(Opaque::Queue | Opaque::ClkEvent) => is_equality,
            kind => matches!(kind, TypeKind::Pointer(_)),
        };
        let (a, b) = (self.kind_of(left), self.kind_of(right));
        let types = &self.unit.types;
        let (left_integer, right_integer) = (types.is_integer(self.ty(left)), types.is_integer(self.ty(right)));
        let zero_like = |this: &mut Self, model, null| this.prvalue(ExprKind::Zero, this.ty(model), this.span_of(null));
        let takes_zero = |kind| is_nullable(kind) && kind != TypeKind::Opaque(Opaque::ClkEvent);
        match (a, b) {
            _ if takes_zero(a) && self.is_null_pointer(right) => Some((left, zero_like(self, left, right))),
            _ if takes_zero(b) && self.is_null_pointer(left) => Some((zero_like(self, right, left), right)),
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => {
                let relation = self.relate_pointees(a, b);
                let are_classes = self.unit.types.record(a).is_some() && self.unit.types.record(b).is_some();
                if self.cxx && matches!(relation, Pointees::Unrelated | Pointees::Sign) && !are_classes {
                    self.refuse_operands(op.spelling(), left, right, at);
                    return None;
                }
                if !matches!(relation, Pointees::Compatible | Pointees::Void) {
                    warning!(
                        self,
                        CompareDistinctPointerTypes,
                        at,
                        "comparing pointers of different types, {} and {}",
                        left,
                        right
                    );
                }
                self.unify_pointers(left, right, at)
            }
            (TypeKind::Pointer(_), _) | (_, TypeKind::Pointer(_)) if (left_integer || right_integer) && !self.cxx => {
                warning!(
                    self,
                    PointerIntegerCompare,
                    at,
                    "comparing a pointer with an integer: {} and {}",
                    left,
                    right
                );
                Some(match left_integer {
                    true => (self.cast_node(Cast::IntToPointer, left, self.ty(right)), right),
                    false => (left, self.cast_node(Cast::IntToPointer, right, self.ty(left))),
                })
            }
            _ if is_nullable(a) && a == b => Some((left, right)),
            _ => {
                self.refuse_operands(op.spelling(), left, right, at);
                None
            }
        }
    }

    /// The address space of one of two pointers that holds the other's.
    pub(super) fn common_space(&mut self, left: ExprId, right: ExprId, at: Span) -> Option<oxcl_base::AddressSpace> {
        let (a, b) = (self.ty(left), self.ty(right));
        let (a_space, b_space) = (self.unit.types.pointee_space(a), self.unit.types.pointee_space(b));
        if contains(a_space, b_space) {
            return Some(a_space.unwrap_or(oxcl_base::AddressSpace::Generic));
        }
        if !contains(b_space, a_space) {
            let origins = [self.origin(left).zip(a_space), self.origin(right).zip(b_space)];
            let diagnostic = error!(self, at, "{} and {} point into address spaces that do not overlap", a, b);
            for (origin, space) in origins.into_iter().flatten() {
                diagnostic.note(origin, format!("{space} comes from this declaration"));
            }
            return None;
        }
        b_space
    }

    /// Converts two pointers to the type of the one whose address space holds the other's.
    fn unify_pointers(&mut self, left: ExprId, right: ExprId, at: Span) -> Option<(ExprId, ExprId)> {
        let (a, b) = (self.ty(left), self.ty(right));
        let space = self.common_space(left, right, at)?;
        let ty = if self.unit.types.pointee_space(b) == Some(space) { b } else { a };
        Some((self.as_pointer(left, ty), self.as_pointer(right, ty)))
    }

    pub(crate) fn as_pointer(&mut self, pointer: ExprId, ty: QualType) -> ExprId {
        if self.unit.types.same(self.ty(pointer), ty) { pointer } else { self.cast_node(Cast::Pointer, pointer, ty) }
    }

    /// Before 1.2, the logical operators do not take floating-point operands.
    pub(super) fn allows_logic(&self, operand: ExprId) -> bool {
        match self.kind_of(operand) {
            TypeKind::Scalar(scalar) | TypeKind::Vector(scalar, _) => {
                scalar.is_integer() || self.features.version >= Version::V1_2
            }
            kind => matches!(kind, TypeKind::Enum(_) | TypeKind::Pointer(_)),
        }
    }

    pub(crate) fn build_logical(&mut self, op: LogicalOp, left: ExprId, right: ExprId, at: Span) -> ExprId {
        let (left, right) = (self.rvalue(left), self.rvalue(right));
        let span = self.span_over(left, right);
        let (a, b) = (self.ty(left), self.ty(right));
        if self.allows_logic(left) && self.allows_logic(right) {
            if !self.unit.types.is_vector(a) && !self.unit.types.is_vector(b) {
                let (left, right) = (self.condition_value(left), self.condition_value(right));
                return self.prvalue(ExprKind::Logical(op, left, right), self.truth_type(), span);
            }
            if let Some(ty) = self.common_vector_type(a, b) {
                let (left, right, ty) =
                    (self.as_operand(left, ty), self.as_operand(right, ty), self.comparison_type(ty));
                return self.prvalue(ExprKind::Logical(op, left, right), ty, span);
            }
        }
        self.refuse_operands(op.spelling(), left, right, at)
    }
}
