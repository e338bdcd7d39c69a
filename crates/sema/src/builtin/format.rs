//! The conversions of a `printf` format: `%[flags][width][.precision][vn][length]specifier`.

use std::ops::Range;

use oxcl_ast::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    /// An integer scalar or vector of this element's size, with either sign; or a vector of this float.
    Number(Scalar, u16),
    /// A scalar of any floating type.
    Real,
    Text,
    Pointer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Conversion {
    pub whole: Range<usize>,
    pub length: Range<usize>,
    /// The `int` arguments that `*` asks for first.
    pub stars: usize,
    /// What is wrong with it, if it is no conversion of OpenCL C.
    pub wanted: Result<Wanted, &'static str>,
}

/// `size` is the type of `size_t`.
pub(super) fn conversions(format: &[u8], size: Scalar) -> impl Iterator<Item = Conversion> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at += format.get(at..)?.iter().position(|&byte| byte == b'%')?;
            if format.get(at + 1) != Some(&b'%') {
                let conversion = conversion(format, at, size);
                at = conversion.whole.end;
                return Some(conversion);
            }
            at += 2;
        }
    })
}

fn conversion(format: &[u8], start: usize, size: Scalar) -> Conversion {
    let skip = |from: usize, set: &[u8]| from + format[from..].iter().take_while(|byte| set.contains(byte)).count();
    let mut at = skip(skip(start + 1, b"-+ #0"), b"0123456789.*");
    let stars = format[start..at].iter().filter(|&&byte| byte == b'*').count();
    let mut lanes = None;
    if format.get(at) == Some(&b'v') {
        let end = skip(at + 1, b"0123456789");
        lanes = Some(&format[at + 1..end]);
        at = end;
    }
    let length = at..skip(at, b"hlLjzt");
    let specifier = format.get(length.end).copied();
    let wanted = wanted(lanes, &format[length.clone()], specifier, size);
    Conversion { whole: start..length.end + usize::from(specifier.is_some()), length, stars, wanted }
}

fn wanted(lanes: Option<&[u8]>, length: &[u8], specifier: Option<u8>, size: Scalar) -> Result<Wanted, &'static str> {
    const WRONG_LENGTH: &str = "this length modifier does not go with its specifier";
    let lanes = match lanes {
        None => 1,
        Some(&[digit @ (b'2' | b'3' | b'4' | b'8')]) => (digit - b'0').into(),
        Some(b"16") => 16,
        Some(_) => return Err("a vector has 2, 3, 4, 8 or 16 lanes"),
    };
    let element = match (specifier.ok_or("the format ends inside it")?, length, lanes) {
        (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', ..) => match (length, lanes) {
            (b"" | b"h" | b"hh", 1) | (b"" | b"hl", 2..) => Scalar::Int,
            (b"hh", _) => Scalar::Char,
            (b"h", _) => Scalar::Short,
            (b"l", _) | (b"ll", 1) => Scalar::Long,
            (b"z" | b"t", 1) => size,
            _ => return Err(WRONG_LENGTH),
        },
        (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', ..) => match (length, lanes) {
            (b"" | b"l", 1) => return Ok(Wanted::Real),
            (b"h", 2..) => Scalar::Half,
            (b"hl", 2..) => Scalar::Float,
            (b"" | b"l", _) => Scalar::Double,
            _ => return Err(WRONG_LENGTH),
        },
        (b'c', b"", 1) => Scalar::Int,
        (b's', b"", 1) => return Ok(Wanted::Text),
        (b'p', b"", 1) => return Ok(Wanted::Pointer),
        (b'c' | b's' | b'p', ..) => return Err("its specifier takes no length modifier or vector size"),
        _ => return Err("OpenCL C has no such specifier"),
    };
    Ok(Wanted::Number(element, lanes))
}

/// The conversion that prints a value of this promoted type.
pub(super) fn fitting(element: Scalar, lanes: u16) -> String {
    let specifier = match () {
        () if element.is_float() => 'f',
        () if element.is_signed_integer() => 'd',
        () => 'u',
    };
    match (lanes, element.bytes()) {
        (1, 8) if element.is_integer() => format!("%l{specifier}"),
        (1, _) => format!("%{specifier}"),
        (_, bytes) => format!("%v{lanes}{}{specifier}", ["hh", "h", "hl", "l"][bytes.ilog2() as usize]),
    }
}
