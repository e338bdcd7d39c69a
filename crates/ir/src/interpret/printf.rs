//! `printf`: C99's conversions, with OpenCL's vector specifier (OpenCL C 3.0, "printf format string").

use super::{Interpreter, Result, datum::Datum, fault};
use crate::{Type, eval};

/// A width or precision beyond this is a mistake, not a request.
const MAX_FIELD: usize = 4096;

/// `%[flags][width][.precision][vN][length]conversion`.
struct Specifier<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    lanes: usize,
    length: &'a [u8],
    conversion: u8,
}

fn take_while<'a>(rest: &mut &'a [u8], allowed: &[u8]) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|byte| allowed.contains(byte)).count());
    taken
}

fn take_number(rest: &mut &[u8]) -> usize {
    take_while(rest, b"0123456789")
        .iter()
        .fold(0, |number, digit| MAX_FIELD.min(number * 10 + usize::from(digit - b'0')))
}

impl<'a> Specifier<'a> {
    fn parse(rest: &mut &'a [u8]) -> Option<Self> {
        let (flags, width) = (take_while(rest, b"-+ #0"), take_number(rest));
        let precision = (!take_while(rest, b".").is_empty()).then(|| take_number(rest));
        let lanes = if take_while(rest, b"v").is_empty() { 1 } else { take_number(rest) };
        let length = take_while(rest, b"hlzt");
        Some(Self { flags, width, precision, lanes, length, conversion: *rest.split_off_first()? })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, negative: bool) -> &'static str {
        [(negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " "), (true, "")]
            .iter()
            .find(|it| it.0)
            .map_or("", |it| it.1)
    }

    /// Zeros go between the prefix and the text; spaces go outside both.
    fn pad(&self, prefix: &str, text: &[u8], zeros_allowed: bool) -> Vec<u8> {
        let fill = |byte| vec![byte; self.width.saturating_sub(prefix.len() + text.len())];
        match (self.has(b'-'), self.has(b'0') && zeros_allowed) {
            (true, _) => [prefix.as_bytes(), text, &fill(b' ')].concat(),
            (false, true) => [prefix.as_bytes(), &fill(b'0'), text].concat(),
            (false, false) => [&fill(b' '), prefix.as_bytes(), text].concat(),
        }
    }

    fn number(&self, prefix: &str, digits: &str, zeros_allowed: bool) -> Vec<u8> {
        let mut text = self.pad(prefix, digits.as_bytes(), zeros_allowed);
        if self.conversion.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        text
    }

    fn integer(&self, ty: Type, bits: u64) -> Vec<u8> {
        let ty = match self.length {
            b"hh" => Type::I8,
            b"h" => Type::I16,
            _ => ty,
        };
        let is_signed = matches!(self.conversion, b'd' | b'i');
        let value = eval::number(ty, is_signed, eval::truncate(ty, bits));
        let (size, least) = (value.unsigned_abs(), self.precision.unwrap_or(1));
        let digits = match self.conversion {
            _ if size == 0 => "0".repeat(least),
            b'o' => format!("{size:0least$o}"),
            b'x' | b'X' | b'p' => format!("{size:0least$x}"),
            _ => format!("{size:0least$}"),
        };
        let prefix = match self.conversion {
            _ if is_signed => self.sign(value < 0),
            b'p' => "0x",
            b'x' | b'X' if self.has(b'#') && size != 0 => "0x",
            b'o' if self.has(b'#') && !digits.starts_with('0') => "0",
            _ => "",
        };
        self.number(prefix, &digits, self.precision.is_none())
    }

    fn float(&self, value: f64) -> Vec<u8> {
        let (sign, size) = (self.sign(value.is_sign_negative()), value.abs());
        if !size.is_finite() {
            return self.number(sign, if size.is_nan() { "nan" } else { "inf" }, false);
        }
        let precision = self.precision.unwrap_or(6);
        let style = self.conversion.to_ascii_lowercase();
        let (mut digits, exponent) = match style {
            b'f' => (format!("{size:.precision$}"), String::new()),
            b'a' => hexadecimal(size, self.precision),
            _ => {
                let decimals = if style == b'g' { precision.max(1) - 1 } else { precision };
                let text = format!("{size:.decimals$e}");
                let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
                match exponent.parse::<isize>().unwrap_or(0) {
                    exponent if style == b'g' && (-4..=decimals as isize).contains(&exponent) => {
                        (format!("{size:.*}", (decimals as isize - exponent) as usize), String::new())
                    }
                    exponent => (digits.to_owned(), format!("e{exponent:+03}")),
                }
            }
        };
        if !digits.contains('.') {
            digits.push('.');
        }
        let drops_zeros = (style == b'g' && !self.has(b'#')) || (style == b'a' && self.precision.is_none());
        let digits = if drops_zeros { digits.trim_end_matches('0') } else { &digits };
        let digits = if self.has(b'#') { digits } else { digits.trim_end_matches('.') };
        self.number(&format!("{sign}{}", if style == b'a' { "0x" } else { "" }), &format!("{digits}{exponent}"), true)
    }
}

/// The digits and the exponent that `%a` prints.
fn hexadecimal(size: f64, precision: Option<usize>) -> (String, String) {
    const FRACTION_DIGITS: usize = 13;
    let exponent = if size == 0.0 { 0 } else { libm::ilogb(size) };
    let kept = precision.unwrap_or(FRACTION_DIGITS).min(FRACTION_DIGITS);
    let scaled = libm::ldexp(size, 4 * kept as i32 - exponent).round_ties_even() as u64;
    let mut digits = format!("{scaled:0width$x}{}", "0".repeat(precision.unwrap_or(kept) - kept), width = kept + 1);
    digits.insert(1, '.');
    (digits, format!("p{exponent:+}"))
}

impl Interpreter<'_> {
    pub(super) fn printf(&mut self, args: &[Datum]) -> Result<()> {
        let format = self.memory.string(self.natural_pointer(&args[0]))?;
        let (mut rest, mut args) = (&format[..], args[1..].iter());
        while let Some(&byte) = rest.split_off_first() {
            if byte != b'%' || rest.first() == Some(&b'%') {
                rest = &rest[usize::from(byte == b'%')..];
                self.printed.push(byte);
                continue;
            }
            let Some((specifier, arg)) = Specifier::parse(&mut rest).zip(args.next()) else {
                return fault("printf lacks a conversion after '%', or an argument for it");
            };
            let lanes = (0..arg.lanes).map(|lane| self.convert(&specifier, arg, lane)).collect::<Result<Vec<_>>>()?;
            self.printed.extend(lanes.join(&b','));
        }
        Ok(())
    }

    fn convert(&mut self, specifier: &Specifier, arg: &Datum, lane: usize) -> Result<Vec<u8>> {
        let is_pointer = self.module.types.as_pointer(arg.ty).is_some();
        Ok(match specifier.conversion {
            _ if specifier.lanes != arg.lanes => return fault("a printf argument has the wrong number of lanes"),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' if arg.scalar.is_int() => {
                specifier.integer(arg.scalar, arg.lane(lane))
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' if arg.scalar.is_float() => {
                specifier.float(arg.float(lane))
            }
            b'c' if arg.ty.is_int() => specifier.pad("", &[arg.bits() as u8], false),
            b'p' if is_pointer => specifier.integer(Type::I64, arg.bits()),
            b's' if is_pointer => {
                let mut text = self.memory.string(self.natural_pointer(arg))?;
                text.truncate(specifier.precision.unwrap_or(usize::MAX));
                specifier.pad("", &text, false)
            }
            other => return fault(format!("a printf argument does not suit '%{}'", other.escape_ascii())),
        })
    }
}
