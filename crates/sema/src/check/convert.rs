//! Implicit conversions (C99 6.3, 6.5.16.1; OpenCL C 3.0, "Conversions and Type Casting").

use oxcl_ast::{
    Cast, Category, ExprFlags, ExprId, ExprKind, Opaque, QualType, Scalar, Storage, TypeKind, UnaryOp, Var,
};
use oxcl_base::{AddressSpace, Name, Span};

use super::Pending;
use crate::{
    Sema,
    eval::{self, Value},
};

/// Why a value is converted, for the message if it cannot be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// With the target.
    Assign(ExprId),
    Initialize,
    /// With the parameter's place.
    Pass(Span),
    Return,
}

/// How two pointee types differ, apart from their own qualifiers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pointees {
    Compatible,
    /// One is `void`.
    Void,
    Sign,
    NestedQualifiers,
    /// The address spaces at some deeper level: from, to.
    NestedSpace(AddressSpace, AddressSpace),
    Unrelated,
}

/// Whether every object in `inner` is in `outer` too.
pub(crate) fn contains(outer: Option<AddressSpace>, inner: Option<AddressSpace>) -> bool {
    outer == inner || (outer == Some(AddressSpace::Generic) && inner.is_some_and(|it| it != AddressSpace::Constant))
}

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn cast_node(&mut self, cast: Cast, operand: ExprId, ty: QualType) -> ExprId {
        self.prvalue(ExprKind::Cast(cast, operand), ty, self.span_of(operand))
    }

    /// The value of an expression: an object is read, and an array becomes a pointer.
    #[inline]
    pub(crate) fn rvalue(&mut self, id: ExprId) -> ExprId {
        let expr = &self.unit[id];
        if !expr.is_place() {
            return if matches!(expr.kind, ExprKind::Unresolved(_) | ExprKind::Function(_)) {
                self.not_a_value(id)
            } else {
                id
            };
        }
        let ty = expr.ty;
        if self.cxx
            && let Some(value) = self.operator_value(id)
        {
            return value;
        }
        match self.unit.types.kind(ty) {
            TypeKind::Scalar(scalar) if scalar != Scalar::Half => self.cast_node(Cast::Load, id, ty),
            TypeKind::Vector(..) | TypeKind::Pointer(_) => self.cast_node(Cast::Load, id, ty),
            kind => self.load_other(id, ty, kind),
        }
    }

    fn load_other(&mut self, id: ExprId, ty: QualType, kind: TypeKind) -> ExprId {
        let span = self.span_of(id);
        let is_valid = match kind {
            TypeKind::Array(element, _) => {
                let pointer = self.unit.types.pointer_to(element.qualified(ty.qualifiers()));
                return self.cast_node(Cast::Decay, id, pointer);
            }
            TypeKind::Void => return self.cast_node(Cast::ToVoid, id, ty),
            TypeKind::Function(_) => return self.build_address(id, span),
            TypeKind::Error => false,
            TypeKind::Scalar(_) => self.require_half(span, "loading a value of", ty),
            _ => self.require_complete(ty, span, "this value"),
        };
        if is_valid { self.cast_node(Cast::Load, id, ty) } else { self.error_expr(span) }
    }

    #[cold]
    fn not_a_value(&mut self, id: ExprId) -> ExprId {
        let span = self.span_of(id);
        match self.pending(id) {
            None => self.build_address(id, span),
            Some(Pending::Overloads(overloads)) => {
                invalid!(self, span, "the function {} can only be called", overloads.name)
            }
            Some(Pending::Dependent) => self.error_expr(span),
            Some(Pending::Destructor(_)) => invalid!(self, span, "a destructor can only be called"),
            Some(Pending::Candidates(candidates)) => match (candidates.name, self.single_function(id)) {
                (name, same) if same == id => invalid!(self, span, "the function {} can only be called", name),
                (_, function) => self.build_address(function, span),
            },
            Some(_) => invalid!(self, span, "a braced list can only initialize something"),
        }
    }

    /// An expression that is evaluated for its effects alone.
    pub(crate) fn discard(&mut self, id: ExprId) -> ExprId {
        if self.cxx
            && let Some(discarded) = self.cxx_discard(id)
        {
            return discarded;
        }
        let expr = self.unit[id];
        let is_read = !expr.is_place()
            || expr.ty.is_volatile()
            || match self.kind_of(id) {
                TypeKind::Scalar(scalar) => scalar == Scalar::Half,
                TypeKind::Record(record) => self.unit.types[record].layout.is_none() && !self.cxx,
                _ => false,
            };
        if is_read { self.rvalue(id) } else { id }
    }

    /// Puts a prvalue into a temporary object, so that it has an address.
    pub(crate) fn materialize(&mut self, value: ExprId) -> ExprId {
        if self.unit[value].is_place() {
            return value;
        }
        let (ty, span) = (self.ty(value).in_space(AddressSpace::Private), self.span_of(value));
        let var = self.hidden_var(ty, value, span);
        if self.cxx {
            self.own_temporary(var);
        }
        self.add_expr(ExprKind::Temporary(var), ty, Category::XValue, span)
    }

    pub(crate) fn hidden_var(&mut self, ty: QualType, init: ExprId, span: Span) -> oxcl_ast::VarId {
        let owner = self.bodies.last().map(|body| body.function);
        self.unit.vars.push_and_get_key(Var {
            init: Some(init),
            owner,
            ..Var::new(Name::EMPTY, span, ty, Storage::Automatic)
        })
    }

    /// Converts between arithmetic types. A literal changes in place, which keeps the tree small.
    #[inline]
    pub(crate) fn convert_scalar(&mut self, id: ExprId, to: QualType) -> ExprId {
        if self.unit.types.same(self.ty(id), to) { id } else { self.change_scalar(id, to) }
    }

    fn change_scalar(&mut self, id: ExprId, to: QualType) -> ExprId {
        let types = &self.unit.types;
        let literal = match self.unit[id].kind {
            ExprKind::Int(value) => Some(Value::Int(value)),
            ExprKind::Float(value) => Some(Value::Float(value)),
            _ => None,
        };
        let (Some(literal), Some(from), Some(target)) = (literal, types.scalar(self.ty(id)), types.scalar(to)) else {
            return self.cast_node(Cast::Arithmetic, id, to);
        };
        let expr = &mut self.unit[id];
        expr.ty = to.unqualified();
        match eval::convert(&literal, from, target) {
            Value::Float(value) => expr.kind = ExprKind::Float(value),
            value => expr.kind = ExprKind::Int(value.int()),
        }
        id
    }

    /// The integer promotions, of a prvalue.
    #[inline]
    pub(crate) fn promote(&mut self, id: ExprId) -> ExprId {
        match self.unit.types.scalar(self.ty(id)) {
            Some(_)
                if self.members.has_bit_fields
                    && let Some(ty) = self.promoted_bit_field(id) =>
            {
                self.convert_scalar(id, ty)
            }
            Some(_) if self.cxx => {
                self.promoted_scalar(self.ty(id)).map_or(id, |it| self.convert_scalar(id, QualType::scalar(it)))
            }
            Some(scalar) if scalar < Scalar::Int => self.convert_scalar(id, QualType::INT),
            Some(scalar) => self.convert_scalar(id, QualType::scalar(scalar)),
            None => id,
        }
    }

    /// The type that an operand is promoted to by its width, if it is a bit-field (C99 6.3.1.1).
    #[cold]
    pub(super) fn promoted_bit_field(&self, mut id: ExprId) -> Option<QualType> {
        let field = loop {
            id = match self.unit[id].kind {
                _ if self.unit[id].flags.contains(ExprFlags::EXPLICIT) => return None,
                ExprKind::Member { field, .. } => break self.unit.types[field],
                ExprKind::Cast(Cast::Load, inner) | ExprKind::Comma(_, inner) => inner,
                ExprKind::Assign { target, .. } | ExprKind::Update { target, postfix: false, .. } => target,
                _ => return None,
            };
        };
        let is_signed = self.unit.types.scalar(field.ty)?.is_signed_integer();
        match field.bits?.width {
            _ if self.cxx && matches!(self.unit.types.kind(field.ty), TypeKind::Enum(_)) => None,
            32 if !is_signed => Some(QualType::UINT),
            0..=32 => Some(QualType::INT),
            _ => None,
        }
    }

    /// A scalar in every lane of a vector. `true` sets every bit, as a vector comparison does.
    pub(crate) fn splat(&mut self, scalar: ExprId, vector: QualType) -> ExprId {
        let Some((element, _)) = self.unit.types.lanes(vector) else { return scalar };
        let mut scalar = scalar;
        if self.unit.types.same(self.ty(scalar), QualType::BOOL) {
            let one = self.convert_scalar(scalar, QualType::INT);
            scalar = self.prvalue(ExprKind::Unary(UnaryOp::Negate, one), QualType::INT, self.span_of(one));
        }
        let lane = self.convert_scalar(scalar, QualType::scalar(element));
        self.cast_node(Cast::Splat, lane, vector)
    }

    /// Whether a scalar is not zero.
    pub(crate) fn condition_value(&mut self, id: ExprId) -> ExprId {
        if self.cxx
            && let Some(value) = self.cxx_condition(id)
        {
            return value;
        }
        let id = self.rvalue(id);
        match self.kind_of(id) {
            TypeKind::Error => id,
            TypeKind::Scalar(_) | TypeKind::Enum(_) => self.convert_scalar(id, QualType::BOOL),
            TypeKind::Pointer(_) | TypeKind::Block(_) => self.cast_node(Cast::NotNull, id, QualType::BOOL),
            kind => {
                let span = self.span_of(id);
                let diagnostic = error!(self, span, "a condition must be a scalar, not {}", id);
                if let TypeKind::Vector(..) = kind {
                    diagnostic.help("reduce the vector with any() or all()");
                }
                self.error_expr(span)
            }
        }
    }

    pub(crate) fn build_statement_condition(&mut self, id: ExprId) -> ExprId {
        let expr = self.unit[id];
        if matches!(expr.kind, ExprKind::Assign { .. }) && !expr.flags.contains(ExprFlags::PARENTHESIZED) {
            warning!(self, Parentheses, expr.span, "this condition is an assignment")
                .help("write '==' to compare, or put the assignment in parentheses");
        }
        let value = self.condition_value(id);
        self.full_expression(value)
    }

    /// An integer constant 0, or one cast to `void *` (C99 6.3.2.3).
    pub(crate) fn is_null_pointer(&mut self, id: ExprId) -> bool {
        match (self.unit[id].kind, self.kind_of(id)) {
            (_, TypeKind::NullPointer) => true,
            (kind, ty) if self.cxx => {
                matches!((kind, ty), (ExprKind::Int(0), TypeKind::Scalar(it)) if it >= Scalar::Int)
            }
            (ExprKind::Int(value), _) => value == 0,
            (ExprKind::Zero, TypeKind::Pointer(pointee)) => {
                self.unit.types.canonical(pointee) == QualType::VOID.in_space(self.features.default_pointee_space())
            }
            (_, TypeKind::Scalar(scalar)) => scalar.is_integer() && self.try_integer(id) == Some(0),
            _ => false,
        }
    }

    /// Converts as if by assignment.
    #[inline]
    pub(crate) fn convert(&mut self, id: ExprId, to: QualType, purpose: Purpose) -> ExprId {
        if self.cxx { self.copy_initialize(id, to, purpose) } else { self.convert_as_in_c(id, to, purpose) }
    }

    #[inline]
    pub(crate) fn convert_as_in_c(&mut self, id: ExprId, to: QualType, purpose: Purpose) -> ExprId {
        let id = self.rvalue(id);
        if self.unit.types.same(self.ty(id), to) { id } else { self.convert_different(id, to.unqualified(), purpose) }
    }

    fn convert_different(&mut self, id: ExprId, to: QualType, purpose: Purpose) -> ExprId {
        use TypeKind::*;
        let span = self.span_of(id);
        let is_integer = self.unit.types.is_integer(self.ty(id));
        match (self.kind_of(id), self.unit.types.kind(to)) {
            (Error, _) | (_, Error) => self.error_expr(span),
            (Scalar(_) | Enum(_), Scalar(_) | Enum(_)) => {
                self.warn_about_conversion(id, to);
                self.convert_scalar(id, to)
            }
            (Scalar(_) | Enum(_), Vector(..)) => self.splat(id, to),
            (_, Pointer(_) | Opaque(self::Opaque::Queue)) if self.is_null_pointer(id) => {
                self.prvalue(ExprKind::Zero, to, span)
            }
            (_, Opaque(self::Opaque::Event))
                if !matches!(purpose, Purpose::Assign(_)) && self.try_integer(id) == Some(0) =>
            {
                self.prvalue(ExprKind::Zero, to, span)
            }
            (Pointer(from), Pointer(pointee)) => self.convert_pointer(id, from, pointee, to, purpose),
            (Pointer(_), Scalar(self::Scalar::Bool)) => self.cast_node(Cast::NotNull, id, to),
            (Pointer(_), _) if self.unit.types.is_integer(to) => {
                self.mix_integer_and_pointer(Cast::PointerToInt, id, to, purpose)
            }
            (_, Pointer(_)) if is_integer => self.mix_integer_and_pointer(Cast::IntToPointer, id, to, purpose),
            (_, Opaque(self::Opaque::Sampler)) if is_integer => self.build_sampler(id, to),
            (_, Opaque(self::Opaque::Vendor(_))) if purpose == Purpose::Initialize && self.is_null_pointer(id) => {
                self.prvalue(ExprKind::Zero, to, span)
            }
            (Scalar(_) | Enum(_), Atomic(value)) if purpose == Purpose::Initialize => {
                let value = self.convert(id, value, purpose);
                self.cast_node(Cast::Identity, value, to)
            }
            _ => self.refuse_conversion(id, to, purpose),
        }
    }

    pub(crate) fn describe_conversion(&self, id: ExprId, to: QualType, purpose: Purpose) -> String {
        match purpose {
            Purpose::Assign(_) => text!(self, "assigning {} to {}", id, to),
            Purpose::Initialize => text!(self, "initializing {} with {}", to, id),
            Purpose::Pass(_) => text!(self, "passing {} to a parameter of type {}", id, to),
            Purpose::Return => text!(self, "returning {} from a function whose result is {}", id, to),
        }
    }

    #[cold]
    pub(crate) fn refuse_conversion(&mut self, id: ExprId, to: QualType, purpose: Purpose) -> ExprId {
        let (span, action) = (self.span_of(id), self.describe_conversion(id, to, purpose));
        let help = self.vector_conversion_help(self.ty(id), to);
        let diagnostic = error!(self, span, "{action}: the types are incompatible");
        diagnostic.help = help;
        note_parameter(diagnostic, purpose);
        self.error_expr(span)
    }

    #[cold]
    fn mix_integer_and_pointer(&mut self, cast: Cast, id: ExprId, to: QualType, purpose: Purpose) -> ExprId {
        let action = self.describe_conversion(id, to, purpose);
        note_parameter(
            warning!(self, IntConversion, self.span_of(id), "{action} mixes an integer and a pointer"),
            purpose,
        );
        self.cast_node(cast, id, to)
    }

    fn convert_pointer(
        &mut self,
        id: ExprId,
        from: QualType,
        pointee: QualType,
        to: QualType,
        purpose: Purpose,
    ) -> ExprId {
        let span = self.span_of(id);
        let relation = self.relate_pointees(from, pointee);
        let spaces = match relation {
            _ if !contains(pointee.space(), from.space()) => from.space().zip(pointee.space()),
            Pointees::NestedSpace(from, to) => Some((from, to)),
            _ => None,
        };
        if let Some(spaces) = spaces {
            let action = self.describe_conversion(id, to, purpose);
            let target = match purpose {
                Purpose::Pass(parameter) => Some((parameter, "parameter")),
                Purpose::Return => self.bodies.last().map(|body| (self.unit[body.function].span, "function's result")),
                Purpose::Assign(target) => self.origin(target).map(|origin| (origin, "declaration")),
                Purpose::Initialize => None,
            };
            return self.refuse_space_change(id, &action, spaces, contains(pointee.space(), from.space()), target);
        }
        let problem = match relation {
            Pointees::Unrelated => {
                Some((oxcl_base::Warning::IncompatiblePointerTypes, "mixes pointers to different types"))
            }
            _ if relation == Pointees::NestedQualifiers || !pointee.qualifiers().includes(from.qualifiers()) => {
                Some((oxcl_base::Warning::DiscardsQualifiers, "discards qualifiers"))
            }
            Pointees::Sign => Some((oxcl_base::Warning::PointerSign, "mixes pointers to signed and unsigned types")),
            _ => None,
        };
        if let Some((warning, problem)) = problem {
            let message = format!("{} {problem}", self.describe_conversion(id, to, purpose));
            note_parameter(self.report(oxcl_base::Diagnostic::warning(warning, span, message)), purpose);
        }
        self.cast_node(Cast::Pointer, id, to)
    }

    /// Names both address spaces, and where each came from.
    #[cold]
    pub(crate) fn refuse_space_change(
        &mut self,
        id: ExprId,
        action: &str,
        (from, to): (AddressSpace, AddressSpace),
        is_nested: bool,
        target: Option<(Span, &str)>,
    ) -> ExprId {
        let (span, origin) = (self.span_of(id), self.origin(id));
        let default = self.features.default_pointee_space();
        let which = if is_nested { "a nested pointer" } else { "the pointer" };
        let diagnostic = error!(self, span, "{action} changes the address space of {which} from {from} to {to}");
        if let Some(origin) = origin {
            diagnostic.note(origin, format!("{from} comes from this declaration"));
        }
        if let Some((span, what)) = target.filter(|(span, _)| !span.is_none()) {
            diagnostic.note(span, format!("{to} comes from this {what}"));
        }
        diagnostic.help(match (from, to) {
            (_, to) if to == default => {
                format!("a pointer that names no address space points to {to}: declare it with '{from}'")
            }
            (AddressSpace::Generic, AddressSpace::Global | AddressSpace::Local | AddressSpace::Private)
                if !is_nested =>
            {
                format!("cast it, or call to_{to}(), if you know that it points to {to} memory")
            }
            _ => format!("declare both with the same address space, or copy the data to {to} memory"),
        });
        self.error_expr(span)
    }

    /// The declaration that gave a pointer its type.
    pub(super) fn origin(&self, mut id: ExprId) -> Option<Span> {
        loop {
            id = match self.unit[id].kind {
                ExprKind::Var(var) => return Some(self.unit[var].span),
                ExprKind::Call { function, .. } => {
                    return Some(self.unit[function].span).filter(|span| !span.is_none());
                }
                ExprKind::Member { field, .. } if matches!(self.kind_of(id), TypeKind::Pointer(_)) => {
                    return Some(self.unit.types[field].span);
                }
                ExprKind::Cast(Cast::Load | Cast::Decay, inner)
                | ExprKind::AddressOf(inner)
                | ExprKind::Deref(inner) => inner,
                ExprKind::Member { base, .. }
                | ExprKind::Index { base, .. }
                | ExprKind::Offset { pointer: base, .. } => base,
                _ => return None,
            };
        }
    }

    pub(super) fn relate_pointees(&self, from: QualType, to: QualType) -> Pointees {
        let types = &self.unit.types;
        if self.compatible(from.unqualified(), to.unqualified()) {
            return Pointees::Compatible;
        }
        if types.is_void(from) || types.is_void(to) {
            return Pointees::Void;
        }
        if let (TypeKind::Scalar(a), TypeKind::Scalar(b)) = (types.kind(from), types.kind(to)) {
            return if a.to_unsigned() == b.to_unsigned() { Pointees::Sign } else { Pointees::Unrelated };
        }
        let (Some(from), Some(to)) = (types.pointee(from), types.pointee(to)) else { return Pointees::Unrelated };
        match (from.space(), to.space(), self.relate_pointees(from, to)) {
            (Some(a), Some(b), _) if a != b => Pointees::NestedSpace(a, b),
            (.., Pointees::Compatible) => Pointees::NestedQualifiers,
            (.., Pointees::Void | Pointees::Sign) => Pointees::Unrelated,
            (.., deeper) => deeper,
        }
    }

    fn build_sampler(&mut self, id: ExprId, to: QualType) -> ExprId {
        let span = self.span_of(id);
        if self.unit.types.size(self.ty(id)) != 4 {
            return invalid!(self, span, "a sampler is made from a 32-bit integer, not {}", id);
        }
        let Some(bits) = self.integer_constant(id, "a sampler's value") else { return self.error_expr(span) };
        let bits = self.int_literal(u64::from(bits as u32), QualType::UINT, span);
        self.cast_node(Cast::IntToSampler, bits, to)
    }
}

pub(crate) fn note_parameter(diagnostic: &mut oxcl_base::Diagnostic, purpose: Purpose) {
    if let Purpose::Pass(parameter) = purpose
        && !parameter.is_none()
    {
        diagnostic.note(parameter, "the parameter is declared here");
    }
}
