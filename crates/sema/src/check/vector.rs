//! Vector literals and components (OpenCL C 3.0, "Vector Literals" and "Vector Components").

use oxcl_ast::{Cast, ExprId, ExprKind, Lanes, QualType, Scalar, TypeKind};
use oxcl_base::{Name, Span, Version};
use smallvec::SmallVec;

use super::Purpose;
use crate::Sema;

/// The lanes that `name` selects from a vector of `len`.
fn select(name: &[u8], len: u16) -> Option<SmallVec<[u16; 16]>> {
    let half = len.div_ceil(2);
    let letters = |alphabet: &[u8]| -> Option<SmallVec<_>> {
        name.iter().map(|letter| Some(alphabet.iter().position(|other| other == letter)? as u16)).collect()
    };
    match name {
        b"lo" => Some((0..half).collect()),
        b"hi" => Some((half..2 * half).collect()),
        b"even" => Some((0..half).map(|lane| 2 * lane).collect()),
        b"odd" => Some((0..half).map(|lane| 2 * lane + 1).collect()),
        [b's' | b'S', digits @ ..] if !digits.is_empty() => {
            digits.iter().map(|&digit| Some(char::from(digit).to_digit(16)? as u16)).collect()
        }
        _ => letters(b"xyzw").or_else(|| letters(b"rgba")),
    }
}

impl Sema<'_, '_> {
    pub(super) fn build_swizzle(
        &mut self,
        base: ExprId,
        element: Scalar,
        len: u16,
        name: Name,
        at: Span,
        span: Span,
    ) -> ExprId {
        let spelling = self.session.names.bytes(name);
        let is_half = matches!(spelling, b"lo" | b"hi" | b"even" | b"odd");
        let is_color = b"rgba".contains(&spelling[0]);
        let Some(mut lanes) = select(spelling, len) else {
            error!(self, at, "{} does not name components of a vector", name)
                .help("use letters from xyzw, or from rgba, or 's' and hexadecimal digits, or lo, hi, even or odd");
            return self.error_expr(span);
        };
        if lanes.iter().any(|&lane| lane >= 16 || (lane >= len && !is_half)) {
            return invalid!(self, at, "{} names a component that {} does not have", name, self.ty(base).unqualified());
        }
        let count = lanes.len();
        if !matches!(count, 1 | 2 | 3 | 4 | 8 | 16) {
            return invalid!(self, at, "{} names {count} components, but a vector has 2, 3, 4, 8 or 16", name);
        }
        if is_color && self.features.version < Version::V3_0 {
            warning!(self, OpenclUnsupportedRgba, at, "the component names r, g, b and a belong to OpenCL C 3.0");
        }
        let expr = self.unit[base];
        let mut base = base;
        if let ExprKind::Swizzle { base: whole, lanes: inner } = expr.kind
            && lanes.iter().all(|&lane| lane < len)
        {
            lanes.iter_mut().for_each(|lane| *lane = inner.get(*lane));
            base = whole;
        }
        let ty = self.unit.types.vector_of(element, count as u16).qualified(expr.ty.qualifiers());
        self.add_expr(ExprKind::Swizzle { base, lanes: Lanes::from_iter(lanes) }, ty, expr.category, span)
    }

    /// `(float4)(...)`. One operand makes it a cast.
    pub(crate) fn build_vector_literal(&mut self, ty: QualType, parts: &[ExprId], span: Span) -> ExprId {
        match parts {
            _ if self.any_dependent(parts) || self.unit.types.is_dependent(ty) => {
                self.dependent_operation("cast", Some(ty), parts, span)
            }
            &[only] => self.build_cast(ty, only, span),
            _ => self.assemble_vector(ty, parts, span),
        }
    }

    /// A vector from scalars and shorter vectors that give exactly its lanes.
    pub(crate) fn assemble_vector(&mut self, ty: QualType, parts: &[ExprId], span: Span) -> ExprId {
        let TypeKind::Vector(element, len) = self.unit.types.kind(ty) else { return self.error_expr(span) };
        let mut converted = SmallVec::<[ExprId; 16]>::new();
        let mut given = 0;
        for &part in parts {
            let lanes = if let TypeKind::Vector(_, lanes) = self.kind_of(part) { lanes } else { 1 };
            let part_type = self.unit.types.vector_of(element, lanes);
            converted.push(if lanes == 1 {
                self.initialize(part_type, part)
            } else {
                self.convert(part, part_type, Purpose::Initialize)
            });
            given += usize::from(lanes);
        }
        if converted.iter().any(|&part| self.is_error(part)) {
            return self.error_expr(span);
        }
        if given != usize::from(len) {
            return invalid!(self, span, "{} has {len} components, but these operands give {given}", ty.unqualified());
        }
        let parts = self.unit.expr_lists.add(converted);
        self.prvalue(ExprKind::VectorLiteral(parts), ty, span)
    }

    /// `__builtin_convertvector`.
    pub(crate) fn build_vector_conversion(&mut self, to: QualType, operand: ExprId, span: Span) -> ExprId {
        let operand = self.rvalue(operand);
        match (self.kind_of(operand), self.unit.types.kind(to)) {
            (TypeKind::Error, _) | (_, TypeKind::Error) => self.error_expr(span),
            (TypeKind::Vector(_, a), TypeKind::Vector(_, b)) if a == b => self.cast_node(Cast::Arithmetic, operand, to),
            _ => invalid!(self, span, "cannot convert {} to {}: both must be vectors of one length", operand, to),
        }
    }

    /// What to write instead of converting one vector type to another.
    pub(crate) fn vector_conversion_help(&self, from: QualType, to: QualType) -> Option<String> {
        match (self.unit.types.kind(from), self.unit.types.kind(to)) {
            (TypeKind::Vector(a, a_len), TypeKind::Vector(b, len)) if a_len == len && a != b => {
                let name = format!("{}{len}", b.name());
                Some(format!("convert the values with convert_{name}(), or reinterpret the bits with as_{name}()"))
            }
            (TypeKind::Vector(..), TypeKind::Scalar(_)) => Some("pick a component, such as .x".to_owned()),
            _ => None,
        }
    }
}
