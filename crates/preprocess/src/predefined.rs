//! The macros that describe the language, the options and the target.

use oxcl_base::Options;

pub(crate) fn value(options: &Options, name: &[u8]) -> Option<&'static str> {
    if !matches!(name, [b'_', b'_' | b'A'..=b'Z', ..] | [b'C', b'L', b'_', ..] | [b'c', b'l', b'_' | b'e', ..]) {
        return None;
    }
    let mut found = None;
    for_each(options, |known, value| found = found.or((known.as_bytes() == name).then_some(value)));
    found.or_else(|| options.extensions.supports(str::from_utf8(name).ok()?).then_some("1"))
}

pub(crate) fn for_each(_options: &Options, mut define: impl FnMut(&'static str, &'static str)) {
    define("__STDC__", "1");
}
