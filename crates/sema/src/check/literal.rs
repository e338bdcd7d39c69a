//! Numbers, characters and strings (C99 6.4.4, 6.4.5).

use oxcl_ast::{ExprId, ExprKind, QualType, Scalar};
use oxcl_base::{AddressSpace, Name, Span};
use oxcl_preprocess::{
    Token,
    literal::{self, Encoding, Integer, IntegerError},
};
use rustc_apfloat::{Float, FloatConvert, Round, ieee};

use crate::Sema;

#[derive(Clone, Copy)]
pub(crate) struct Number {
    scalar: Scalar,
    /// An integer, or the bits of an `f64`.
    bits: u64,
}

/// The correctly rounded value of `digits` in the format `F`.
fn parse_in<F: Float + FloatConvert<ieee::Double>>(digits: &str) -> Option<f64> {
    let value = F::from_str_r(digits, Round::NearestTiesToEven).ok()?.value;
    Some(f64::from_bits(value.convert(&mut false).value.to_bits() as u64))
}

fn parse_float(digits: &str, scalar: Scalar) -> Option<f64> {
    let is_hex = digits.starts_with("0x");
    match scalar {
        Scalar::Float if !is_hex => digits.parse::<f32>().ok().map(f64::from),
        Scalar::Double if !is_hex => digits.parse().ok(),
        Scalar::Half => parse_in::<ieee::Half>(digits),
        Scalar::Float => parse_in::<ieee::Single>(digits),
        _ => parse_in::<ieee::Double>(digits),
    }
}

/// The length of the digits, point and exponent at the start of a lower-case floating literal.
fn float_digits(text: &str) -> Option<usize> {
    let (start, radix, exponent) = if text.starts_with("0x") { (2, 16, 'p') } else { (0, 10, 'e') };
    let run = |from: usize, radix| from + text[from..].chars().take_while(|digit| digit.is_digit(radix)).count();
    let mut end = run(start, radix);
    if text[end..].starts_with('.') {
        end = run(end + 1, radix);
    }
    if !text[end..].starts_with(exponent) {
        return (radix == 10).then_some(end);
    }
    let digits = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
    Some(run(digits, 10)).filter(|&end| end > digits)
}

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn build_number(&mut self, name: Name, span: Span) -> ExprId {
        if self.cxx
            && self.numbers.get(name).is_none()
            && let Some(call) = self.user_literal(name, span)
        {
            return call;
        }
        let Some(Number { scalar, bits }) = self.numbers.get(name).or_else(|| self.read_number(name, span)) else {
            return self.error_expr(span);
        };
        let kind = if scalar.is_float() { ExprKind::Float(f64::from_bits(bits)) } else { ExprKind::Int(bits) };
        self.prvalue(kind, QualType::scalar(scalar), span)
    }

    /// Remembers the number if it would be read in the same way anywhere.
    #[inline(never)]
    fn read_number(&mut self, name: Name, span: Span) -> Option<Number> {
        let reported = self.session.diagnostics.reported().len();
        let number = match literal::integer(self.session.names.bytes(name)) {
            Ok(integer) => self.integer(integer, span),
            Err(IntegerError::Floating) => self.float(name, span),
            Err(fault) => {
                error!(self, span, "{fault}");
                None
            }
        }?;
        let follows_pragmas = number.scalar == Scalar::Half
            || (number.scalar.is_float() && self.features.version < oxcl_base::Version::V1_2);
        if !follows_pragmas && reported == self.session.diagnostics.reported().len() {
            *self.numbers.get_mut(name) = Some(number);
        }
        Some(number)
    }

    fn integer(&mut self, Integer { value, radix, is_unsigned, longs }: Integer, span: Span) -> Option<Number> {
        let Ok(bits) = u64::try_from(value) else {
            error!(self, span, "this integer does not fit in 64 bits");
            return None;
        };
        let types = [Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong, Scalar::LongLong, Scalar::ULongLong];
        let allowed =
            |scalar: Scalar| if scalar.is_signed_integer() { !is_unsigned } else { is_unsigned || radix != 10 };
        let fits = |scalar: Scalar| value >> (scalar.bits() - u32::from(scalar.is_signed_integer())) == 0;
        let scalar = types[2 * usize::from(longs)..].iter().copied().find(|&scalar| allowed(scalar) && fits(scalar));
        if scalar.is_none() {
            warning!(self, ImplicitlyUnsignedLiteral, span, "this integer is too large for 'long', so it is a 'ulong'");
        }
        Some(Number { scalar: scalar.unwrap_or(Scalar::ULong), bits })
    }

    fn float(&mut self, name: Name, span: Span) -> Option<Number> {
        let text = self.session.names.text(name).to_ascii_lowercase().replace('\'', "");
        let Some((digits, suffix)) = float_digits(&text).map(|len| text.split_at(len)) else {
            error!(self, span, "this floating-point literal lacks the digits of its exponent");
            return None;
        };
        let scalar = match suffix {
            "f" => Scalar::Float,
            "h" => self.require_half(span, "a literal of", QualType::scalar(Scalar::Half)).then_some(Scalar::Half)?,
            "" | "l" if self.session.options.math.single_precision_constant => Scalar::Float,
            "l" if self.cxx && self.double_is_default() => Scalar::LongDouble,
            "" | "l" if self.double_is_default() => Scalar::Double,
            "" | "l" => {
                warning!(self, Extension, span, "a double literal needs cl_khr_fp64, so this one is a float")
                    .fix(span.after(), "f");
                Scalar::Float
            }
            _ => {
                error!(self, span, "'{suffix}' is not a suffix of floating-point literals");
                return None;
            }
        };
        let Some(value) = parse_float(digits, scalar) else {
            error!(self, span, "this floating-point literal has no digits");
            return None;
        };
        if value.is_infinite() {
            warning!(self, LiteralRange, span, "this literal is too large for {}", QualType::scalar(scalar));
        }
        Some(Number { scalar, bits: value.to_bits() })
    }

    pub(crate) fn build_character(&mut self, token: Token) -> ExprId {
        let Some(character) = literal::char_value(self.session, token) else { return self.error_expr(token.span()) };
        let scalar = match character.encoding {
            Encoding::Plain | Encoding::Utf8 if self.cxx && !character.is_multiple => Scalar::Char,
            Encoding::Utf16 if self.cxx => Scalar::Char16,
            Encoding::Utf32 if self.cxx => Scalar::Char32,
            Encoding::Wide if self.cxx => Scalar::WChar,
            Encoding::Utf16 => Scalar::UShort,
            Encoding::Utf32 => Scalar::UInt,
            _ => Scalar::Int,
        };
        self.int_literal(scalar.wrap(character.value as u64), QualType::scalar(scalar), token.span())
    }

    pub(crate) fn append_string(&mut self, token: Token, bytes: &mut Vec<u8>) {
        if Encoding::of(self.session.names.bytes(token.name)).unit_bytes() != 1 {
            error!(self, token.span(), "wide string literals are not supported");
        }
        literal::string_bytes(self.session, token, bytes);
    }

    pub(crate) fn build_string(&mut self, bytes: Name, span: Span) -> ExprId {
        let len = self.session.names.bytes(bytes).len() as u64 + 1;
        let element = if self.cxx { QualType::CHAR.qualified(oxcl_ast::Qualifiers::CONST) } else { QualType::CHAR };
        let ty = self.unit.types.array_of(element.in_space(AddressSpace::Constant), Some(len));
        self.lvalue(ExprKind::String(bytes), ty, span)
    }
}
