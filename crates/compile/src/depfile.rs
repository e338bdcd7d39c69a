//! Make rules that list a compilation's headers, which Ninja and CMake read too.

use std::{ffi::OsStr, path::Path};

use crate::{Dependencies, Outcome};

/// A file name as Make reads it.
pub fn quote(name: &OsStr) -> Vec<u8> {
    let mut quoted = Vec::new();
    for &byte in name.as_encoded_bytes() {
        match byte {
            // Backslashes are special only before a blank.
            b' ' | b'\t' => {
                let backslashes = quoted.iter().rev().take_while(|&&before| before == b'\\').count();
                quoted.extend(std::iter::repeat_n(b'\\', backslashes + 1));
            }
            b'#' => quoted.push(b'\\'),
            b'$' => quoted.push(b'$'),
            _ => {}
        }
        quoted.push(byte);
    }
    quoted
}

/// The rule that makes `product`, unless `-MT` names another target, from `input` and what it read.
pub fn rule(options: &Dependencies, product: &Path, input: Option<&Path>, outcome: &Outcome) -> Vec<u8> {
    let tidy = |path: &Path| quote(path.strip_prefix(".").unwrap_or(path).as_os_str());
    let wanted = outcome.dependencies.iter().filter(|&&(_, is_system)| !(is_system && options.omits_system_headers));
    let headers: Vec<_> = wanted.map(|(path, _)| tidy(path)).collect();
    let mut rule = if options.targets.is_empty() { quote(product.as_os_str()) } else { options.targets.join(&b' ') };
    rule.push(b':');
    if let Some(input) = input {
        rule.push(b' ');
        rule.extend(tidy(input));
    }
    for header in &headers {
        rule.extend(b" \\\n  ".iter().chain(header));
    }
    rule.push(b'\n');
    for header in headers.iter().filter(|_| options.has_phony_targets) {
        rule.extend(header.iter().chain(b":\n"));
    }
    rule
}
