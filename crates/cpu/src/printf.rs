//! `printf` (OpenCL C, "printf"). This file splits the format and handles vectors; the C library writes each number.

#![allow(unsafe_code)]

use std::{
    ffi::{CStr, CString, c_char},
    sync::PoisonError,
};

use crate::{PRINTF_BYTES, context::Context};

/// The word before the lanes of each argument. Integers are zero-extended to 64 bits, and floats are doubles. A word of
/// zeros ends the list.
pub struct Header {
    pub lanes: usize,
    pub bits: u32,
}

impl Header {
    pub fn encode(&self) -> u64 {
        (self.lanes as u64) << 8 | u64::from(self.bits)
    }

    fn decode(word: u64) -> Self {
        Self { lanes: (word >> 8) as usize, bits: (word & 0xff) as u32 }
    }
}

/// Gives 0, or -1 if the format does not suit the arguments or the buffer is full; nothing is printed then.
///
/// # Safety
/// `format` and the arguments of `%s` are C strings, `list` is as [`Header`] says, and the context has an output.
pub unsafe extern "C" fn print(context: &Context, format: u64, list: u64) -> u64 {
    let mut list = list as *const u64;
    let next_argument = || {
        // SAFETY: the caller vouches for the list, and this stops at its end.
        unsafe {
            let header = Some(Header::decode(*list)).filter(|header| header.lanes > 0)?;
            let lanes = std::slice::from_raw_parts(list.add(1), header.lanes);
            list = list.add(1 + header.lanes);
            Some((header.bits, lanes))
        }
    };
    // SAFETY: the caller vouches for the strings and the output.
    let (text, output) = unsafe { (expand(CStr::from_ptr(format as _).to_bytes(), next_argument), &*context.output) };
    let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(text) = text.filter(|text| output.len() + text.len() <= PRINTF_BYTES) else { return u64::MAX };
    output.extend(text);
    0
}

/// # Safety
/// The arguments of `%s` are C strings.
unsafe fn expand<'a>(mut format: &[u8], mut next: impl FnMut() -> Option<(u32, &'a [u64])>) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    loop {
        text.extend(take(&mut format, |byte| byte != b'%'));
        if format.split_off_first().is_none() {
            return Some(text);
        }
        let mut prefix = b"%".to_vec();
        for &byte in take(&mut format, |byte| b"-+ #.*".contains(&byte) || byte.is_ascii_digit()) {
            match byte {
                b'*' => prefix.extend((next()?.1[0] as i32).to_string().bytes()),
                _ => prefix.push(byte),
            }
        }
        take(&mut format, |byte| byte == b'v' || byte.is_ascii_digit());
        let length = take(&mut format, |byte| b"hl".contains(&byte));
        let conversion = *format.split_off_first()?;
        if conversion == b'%' {
            text.push(b'%');
            continue;
        }
        let (bits, lanes) = next()?;
        let bits = bits.min(if length == b"hh" {
            8
        } else if length == b"h" {
            16
        } else {
            64
        });
        for (index, &lane) in lanes.iter().enumerate() {
            text.extend((index > 0).then_some(b','));
            // SAFETY: the caller vouches for strings.
            unsafe { write_one(&mut text, &prefix, conversion, lane, bits)? };
        }
    }
}

fn take<'a>(bytes: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *bytes) = bytes.split_at(bytes.iter().take_while(|&&byte| wanted(byte)).count());
    taken
}

/// # Safety
/// For `s`, `lane` is null or the address of a C string.
unsafe fn write_one(text: &mut Vec<u8>, prefix: &[u8], conversion: u8, lane: u64, bits: u32) -> Option<()> {
    let is_integer = b"diouxX".contains(&conversion);
    let format = CString::new([prefix, if is_integer { b"ll" } else { b"" }, &[conversion]].concat()).ok()?;
    let (format, high) = (format.as_ptr(), lane << (64 - bits));
    // SAFETY: the format has one conversion, of the type passed, and `size` is the room at `to`.
    let write = |to: *mut c_char, size: usize| unsafe {
        match conversion {
            b'd' | b'i' => libc::snprintf(to, size, format, high as i64 >> (64 - bits)),
            _ if is_integer => libc::snprintf(to, size, format, high >> (64 - bits)),
            b'c' => libc::snprintf(to, size, format, lane as i32),
            b's' | b'p' if bits == 64 => libc::snprintf(to, size, format, lane as *const c_char),
            _ if b"aAeEfFgG".contains(&conversion) => libc::snprintf(to, size, format, f64::from_bits(lane)),
            _ => -1,
        }
    };
    let len = usize::try_from(write(std::ptr::null_mut(), 0)).ok().filter(|&len| len <= PRINTF_BYTES)?;
    let start = text.len();
    text.resize(start + len + 1, 0);
    write(text[start..].as_mut_ptr().cast(), len + 1);
    text.pop().map(drop)
}

#[cfg(test)]
mod tests {
    fn expand(format: &str, args: &[(u32, &[u64])]) -> Option<String> {
        let mut args = args.iter().copied();
        // SAFETY: no test has a `%s`.
        String::from_utf8(unsafe { super::expand(format.as_bytes(), || args.next())? }).ok()
    }

    #[test]
    fn integers_keep_their_width_and_sign() {
        let minus_one: (u32, &[u64]) = (32, &[0xffff_ffff]);
        assert_eq!(expand("%d %u %hhx|%5hd%%", &[minus_one; 4]).unwrap(), "-1 4294967295 ff|   -1%");
    }

    #[test]
    fn vectors_print_each_lane() {
        let floats = [1.5_f64.to_bits(), (-2.0_f64).to_bits()];
        assert_eq!(expand("%.1v2hlf %#v2hhx", &[(32, &floats), (8, &[10, 255])]).unwrap(), "1.5,-2.0 0xa,0xff");
    }

    #[test]
    fn a_bad_format_prints_nothing() {
        assert_eq!(expand("%d", &[]), None);
        assert_eq!(expand("%n", &[(64, &[0])]), None);
        assert_eq!(expand("50%", &[]), None);
    }
}
