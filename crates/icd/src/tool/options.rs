//! The command line of `oxcl run`.

use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::PathBuf,
};

use oxcl_compile::{
    flags::{Result, error},
    output::wants_colour,
};

use crate::program::CompileOptions;

pub const HELP: &str = "\
Usage: oxcl run FILE [OPTION]... PARAMETER=VALUE...

Runs a kernel on the CPU, and prints the buffers that it may write. FILE is OpenCL C, C++ for OpenCL or SPIR-V.

Options:
  --kernel NAME           The kernel to run, if there are several
  --global X[,Y[,Z]]      The number of work-items; by default, the length of the first buffer that has one
  --local X[,Y[,Z]]       The size of a work-group
  --offset X[,Y[,Z]]      The first work-item's id
  --save PARAMETER=FILE   Write a buffer or an image to a .npy file afterwards
  --repeat N              Run N times from the same inputs, and report the fastest
  --explain               Tell how the kernel was compiled
  -D, -I, -cl-std=, ...   As in 'oxcl --help'

Values:
  a number or a vector    2.5   0xff   1,2,3,4
  a buffer or an image    FILE.npy, a list such as 1,2,3, or FILL[:SHAPE] as in zeros, range:1024 or 0.5:64x64
                          FILL is zeros, ones, range, random or a number; SHAPE is by default the global size
  local memory            its number of elements
  a sampler               any of nearest, linear, normalized, clamp, clamp_to_edge, repeat, mirrored_repeat
";

pub struct Options {
    pub compile: CompileOptions,
    pub kernel: Option<String>,
    pub global: Option<Vec<usize>>,
    pub local: Option<Vec<usize>>,
    pub offset: Option<Vec<usize>>,
    pub saves: Vec<(String, PathBuf)>,
    pub repeats: usize,
    pub explains: bool,
    /// Each parameter's name, with its value.
    pub values: Vec<(String, OsString)>,
}

/// Sizes such as `64,64` or `64x64`.
pub fn parse_sizes(text: &str) -> Option<Vec<usize>> {
    text.split([',', 'x']).map(|size| size.parse().ok()).collect()
}

fn split_at_equals(word: &OsStr) -> Option<(String, OsString)> {
    let (name, rest) = word.as_bytes().split_at(word.as_bytes().iter().position(|&byte| byte == b'=')?);
    Some((String::from_utf8_lossy(name).into_owned(), OsStr::from_bytes(&rest[1..]).to_owned()))
}

impl Options {
    pub fn parse(words: &[OsString]) -> Result<Self> {
        let (mut kernel, mut global, mut local, mut offset, mut saves, mut explains) = Default::default();
        let (mut repeats, mut others, mut words) = (1, Vec::new(), words.iter());
        while let Some(word) = words.next() {
            let joined = split_at_equals(word);
            let name = joined.as_ref().map_or(word.to_str().unwrap_or_default(), |(name, _)| name);
            let mut value = || {
                let value = joined.as_ref().map(|(_, value)| value).or_else(|| words.next());
                value.ok_or_else(|| error(format!("'{name}' needs a value after it")))
            };
            let wrong = |value: &OsStr, wanted| error(format!("'{name}' takes {wanted}, not '{}'", value.display()));
            let sizes = |value: &OsString, least| {
                let sizes = value.to_str().and_then(parse_sizes);
                let sizes = sizes.filter(|sizes| sizes.len() <= 3 && sizes.iter().all(|&size| size >= least));
                sizes.map(Some).ok_or_else(|| wrong(value, "one to three sizes, such as 64 or 64,8"))
            };
            match name {
                "--kernel" => kernel = Some(value()?.display().to_string()),
                "--global" => global = sizes(value()?, 1)?,
                "--local" => local = sizes(value()?, 1)?,
                "--offset" => offset = sizes(value()?, 0)?,
                "--explain" => explains = true,
                "--repeat" => {
                    let value = value()?;
                    let count = value.to_str().and_then(|count| count.parse().ok()).filter(|&count| count > 0);
                    repeats = count.ok_or_else(|| wrong(value, "a number above 0"))?;
                }
                "--save" => {
                    let value = value()?;
                    let (parameter, path) = split_at_equals(value).ok_or_else(|| wrong(value, "PARAMETER=FILE"))?;
                    Vec::push(&mut saves, (parameter, path.into()));
                }
                _ => others.push(word.clone()),
            }
        }

        let mut compile = CompileOptions::from_words(others)?;
        let mut inputs = std::mem::take(&mut compile.settings.inputs).into_iter();
        let file = inputs.next().ok_or_else(|| error("no file to run; 'oxcl run --help' shows how"))?;
        (compile.path, compile.settings.is_cxx) = (file.path, file.is_cxx);
        compile.settings.debug_info |= explains;
        compile.settings.colour.get_or_insert_with(wants_colour);
        let value = |input: oxcl_compile::Input| {
            let pair = split_at_equals(input.path.as_os_str());
            pair.ok_or_else(|| error(format!("'{}' is not of the form PARAMETER=VALUE", input.path.display())))
        };
        let values = inputs.map(value).collect::<Result<_>>()?;
        Ok(Self { compile, kernel, global, local, offset, saves, repeats, explains, values })
    }
}
