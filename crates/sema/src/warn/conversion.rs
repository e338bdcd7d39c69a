//! Conversions and comparisons that can change a value.

use oxcl_ast::{BinaryOp, Cast, ExprFlags, ExprId, ExprKind, QualType, Scalar, UnaryOp};
use oxcl_base::{Span, Warning};

use crate::{Sema, eval::widen};

/// The integers that an expression can give.
#[derive(Clone, Copy)]
struct Range {
    /// Without the sign.
    bits: u32,
    may_be_negative: bool,
}

impl Range {
    /// What is assumed of an expression that is too deep to look into: nothing that would warn.
    const BIT: Self = Self { bits: 1, may_be_negative: false };

    fn of_type(scalar: Scalar) -> Self {
        let may_be_negative = scalar.is_signed_integer();
        if scalar == Scalar::Bool {
            Self::BIT
        } else {
            Self { bits: scalar.bits() - u32::from(may_be_negative), may_be_negative }
        }
    }

    fn of_value(value: i128) -> Self {
        Self { bits: 128 - (if value < 0 { !value } else { value }).leading_zeros(), may_be_negative: value < 0 }
    }

    fn width(self) -> u32 {
        self.bits + u32::from(self.may_be_negative)
    }

    fn join(self, other: Self) -> Self {
        Self { bits: self.bits.max(other.bits), may_be_negative: self.may_be_negative || other.may_be_negative }
    }
}

const OPTIONAL: [Warning; 5] = [
    Warning::FloatConversion,
    Warning::ImplicitFloatConversion,
    Warning::ImplicitIntConversion,
    Warning::Shorten64To32,
    Warning::SignConversion,
];

impl Sema<'_, '_> {
    /// Like clang, takes arithmetic on narrow operands to stay narrow.
    fn range(&mut self, expr: ExprId, depth: u32) -> Range {
        let Some(scalar) = self.unit.types.scalar(self.ty(expr)).filter(|_| depth < 16) else { return Range::BIT };
        if let Some(value) = self.try_integer(expr) {
            return Range::of_value(value);
        }
        let (whole, node) = (Range::of_type(scalar), self.unit[expr]);
        let mut range = |expr| self.range(expr, depth + 1);
        let found = match node.kind {
            _ if node.flags.contains(ExprFlags::EXPLICIT) || scalar.is_float() => whole,
            ExprKind::Cast(Cast::Arithmetic | Cast::Identity, operand) | ExprKind::Comma(_, operand) => range(operand),
            ExprKind::Logical(..) | ExprKind::Unary(UnaryOp::Not, _) => Range::BIT,
            ExprKind::Unary(_, operand) => Range { may_be_negative: whole.may_be_negative, ..range(operand) },
            ExprKind::Conditional { then, otherwise, .. } => range(then).join(range(otherwise)),
            ExprKind::Binary(op, ..) if op.is_comparison() => Range::BIT,
            ExprKind::Binary(BinaryOp::Shl, ..) => Range { may_be_negative: false, ..whole },
            ExprKind::Binary(op, left, right) => match (op, range(left), range(right)) {
                (BinaryOp::And, a, b) => {
                    Range { bits: a.bits.min(b.bits), may_be_negative: a.may_be_negative && b.may_be_negative }
                }
                (BinaryOp::Rem, a, b) => Range { bits: a.bits.min(b.bits), ..a },
                (BinaryOp::Shr | BinaryOp::Div, a, _) => {
                    let by = self.try_integer(right).unwrap_or(0).clamp(0, u64::MAX.into()) as u64;
                    let lost = if op == BinaryOp::Shr { by.min(64) as u32 } else { by.max(1).ilog2() };
                    Range { bits: a.bits.saturating_sub(lost), ..a }
                }
                (_, a, b) => a.join(b),
            },
            _ => whole,
        };
        if found.width() > whole.width() { whole } else { found }
    }

    /// Before a value of an arithmetic type is converted as if by assignment.
    #[inline]
    pub(crate) fn warn_about_conversion(&mut self, expr: ExprId, to: QualType) {
        let is_literal = matches!(self.unit[expr].kind, ExprKind::Int(_) | ExprKind::Float(_));
        if is_literal || OPTIONAL.iter().any(|&warning| self.is_on(warning)) {
            self.check_conversion(expr, to);
        }
    }

    fn check_conversion(&mut self, expr: ExprId, ty: QualType) {
        let (types, node) = (&self.unit.types, self.unit[expr]);
        let (Some(from), Some(to)) = (types.scalar(node.ty), types.scalar(ty).filter(|&to| to != Scalar::Bool)) else {
            return;
        };
        let (warning, effect) = match node.kind {
            ExprKind::Int(value) if to.is_integer() => {
                let (before, after) = (widen(value, from), widen(to.wrap(value), to));
                if Range::of_value(before).width() <= to.bits() {
                    return;
                }
                (Warning::ConstantConversion, format!("changes {before} to {after}"))
            }
            ExprKind::Float(value)
                if to.is_integer() && value.fract() != 0.0 && !node.flags.contains(ExprFlags::EXPLICIT) =>
            {
                (Warning::LiteralConversion, "drops this literal's fraction".to_owned())
            }
            _ if self.evaluate(expr).is_ok() => return,
            _ => match self.possible_loss(expr, from, to) {
                Some((warning, effect)) => (warning, effect.to_owned()),
                None => return,
            },
        };
        self.warn_if_reached(expr, warning, node.span, text!(self, "converting {} to {} {effect}", node.ty, ty));
    }

    fn possible_loss(&mut self, expr: ExprId, from: Scalar, to: Scalar) -> Option<(Warning, &'static str)> {
        if from.is_float() && to.is_integer() {
            return Some((Warning::FloatConversion, "drops the fraction"));
        }
        if to.is_float() {
            return (from > to).then_some((Warning::ImplicitFloatConversion, "loses precision"));
        }
        let range = self.range(expr, 0);
        if range.width() > to.bits() {
            let is_halved = (from.bits(), to.bits()) == (64, 32);
            return Some((
                if is_halved { Warning::Shorten64To32 } else { Warning::ImplicitIntConversion },
                "loses bits",
            ));
        }
        let changes_sign = match to.is_signed_integer() {
            true => !from.is_signed_integer() && range.bits == to.bits(),
            false => from.is_signed_integer() && range.may_be_negative,
        };
        changes_sign.then_some((Warning::SignConversion, "can change the sign"))
    }

    /// Before two prvalues are brought to the type `common` and compared.
    #[inline]
    pub(crate) fn warn_about_comparison(&mut self, left: ExprId, right: ExprId, common: QualType, at: Span) {
        if self.is_on(Warning::SignCompare) {
            self.check_signs(left, right, common, at);
        }
    }

    fn check_signs(&mut self, left: ExprId, right: ExprId, common: QualType, at: Span) {
        let Some(common) = self.unit.types.scalar(common).filter(|it| it.is_integer() && !it.is_signed_integer())
        else {
            return;
        };
        let [a, b] = [left, right].map(|operand| match self.unit.types.scalar(self.ty(operand)) {
            Some(scalar) if !scalar.is_signed_integer() => Range { may_be_negative: false, ..self.range(operand, 0) },
            _ => self.range(operand, 0),
        });
        let unsigned = if a.may_be_negative { b } else { a };
        // A negative number becomes a large one, which no narrow value can equal.
        if a.may_be_negative != b.may_be_negative && unsigned.bits == common.bits() {
            let message = text!(self, "comparing integers of different signs, {} and {}", left, right);
            self.warn_if_reached(left, Warning::SignCompare, at, message);
        }
    }

    /// Before a written cast between a pointer and an integer.
    pub(crate) fn warn_about_pointer_cast(&mut self, operand: ExprId, to: QualType, span: Span) {
        let (types, from) = (&self.unit.types, self.ty(operand));
        let is_plain_integer = |ty| matches!(types.kind(ty), oxcl_ast::TypeKind::Scalar(it) if it != Scalar::Bool);
        if is_plain_integer(to) && types.size(to) < types.size(from) {
            warning!(self, PointerToIntCast, span, "{} is too small to hold {}", to, from);
        } else if is_plain_integer(from) && types.size(from) < types.size(to) && self.try_integer(operand).is_none() {
            warning!(self, IntToPointerCast, span, "{} is smaller than the pointer that it is cast to", from);
        }
    }
}
