//! The option strings of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use std::{ffi::OsString, os::unix::ffi::OsStringExt, path::PathBuf};

use oxcl_base::{DiskFiles, Target};
use oxcl_compile::{
    Action, Settings,
    flags::{self, error},
};
use oxcl_preprocess::MacroOption;

use crate::device;

/// Older drivers let these pass, and kernels rely on it.
const LENIENCY: &str = "-Wno-error=incompatible-pointer-types";

pub struct CompileOptions {
    pub settings: Settings,
    /// What the log calls the source, and the place from which its includes are looked for.
    pub path: PathBuf,
}

impl CompileOptions {
    pub fn parse(text: &[u8]) -> flags::Result<Self> {
        let options = Self::from_words(split(text)?)?;
        match options.settings.inputs.first().map(|input| input.path.display()) {
            Some(word) => Err(error(format!("'{word}' is not an option; put a path with spaces in quotes"))),
            None => Ok(options),
        }
    }

    /// The words that are not options become the inputs of the settings.
    pub fn from_words(words: Vec<OsString>) -> flags::Result<Self> {
        let mut settings = flags::parse([LENIENCY.into()].into_iter().chain(words), &DiskFiles)?;
        let is_for_files = settings.has_explicit_action || settings.output.is_some() || settings.request.is_some();
        if is_for_files || settings.emits_llvm || settings.target != Target::default() {
            return Err(error("a build option cannot choose the output or the target"));
        }
        settings.action = Action::Module;

        let extensions =
            device::LANGUAGE_EXTENSIONS.iter().map(|&(name, _)| name).chain(device::FEATURES.iter().copied());
        let supported = extensions.map(|name| (name.to_owned(), true));
        settings.extensions.splice(..0, [("all".to_owned(), false)].into_iter().chain(supported));
        let version = [
            MacroOption::Undefine("__OPENCL_VERSION__".to_owned()),
            MacroOption::Define("__OPENCL_VERSION__=310".to_owned()),
        ];
        settings.preprocessor.macros.splice(..0, version);
        Ok(Self { settings, path: "<source>".into() })
    }
}

#[derive(Default)]
pub struct LinkOptions {
    pub creates_library: bool,
}

impl LinkOptions {
    pub fn parse(text: &[u8]) -> flags::Result<Self> {
        let words = split(text)?;
        let options = Self { creates_library: words.iter().any(|word| word == "-create-library") };
        for word in &words {
            match word.to_str().unwrap_or_default() {
                "-enable-link-options" if !options.creates_library => {
                    return Err(error("-enable-link-options needs -create-library"));
                }
                // The rest only permit less exact code.
                "-create-library"
                | "-enable-link-options"
                | "-cl-denorms-are-zero"
                | "-cl-no-signed-zeros"
                | "-cl-no-signed-zeroes"
                | "-cl-unsafe-math-optimizations"
                | "-cl-finite-math-only"
                | "-cl-fast-relaxed-math"
                | "-cl-no-subgroup-ifp"
                | "-cl-kernel-arg-info" => {}
                _ => return Err(error(format!("unknown link option '{}'", word.display()))),
            }
        }
        Ok(options)
    }
}

/// Splits at white space. Double quotes group, and so do single ones that open a word; elsewhere an apostrophe is
/// text, as in `-DSEPARATOR=','`. A backslash makes text of a double quote, a space or a backslash.
fn split(text: &[u8]) -> flags::Result<Vec<OsString>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (_, Some(open)) if byte == open => quote = None,
            (b'\'', None) if word.is_none() => (word, quote) = (Some(Vec::new()), Some(byte)),
            (b'"', None) => (word, quote) = (word.or(Some(Vec::new())), Some(byte)),
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take()),
            (b'\\', None | Some(b'"')) => {
                word.get_or_insert_default().push(bytes.next_if(|next| b"\" \\".contains(next)).unwrap_or(byte));
            }
            _ => word.get_or_insert_default().push(byte),
        }
    }
    match quote {
        Some(open) => Err(error(format!("the options have an unmatched {}", char::from(open)))),
        None => Ok(words.into_iter().chain(word).map(OsString::from_vec).collect()),
    }
}
