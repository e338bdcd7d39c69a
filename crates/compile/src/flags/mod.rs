//! Clang's command line, read into [`Settings`].
//!
//! One [table](table::FLAGS) drives the parser, `--help` and the suggestions. The driver's flags and those of
//! `-cc1` are one set, so `-Xclang` only needs passing over; `-cc1` itself changes a few defaults.

mod table;
mod values;

use std::{
    ffi::{OsStr, OsString},
    fmt::Write,
    path::Path,
};

use oxcl_base::{Diagnostic, Files, Span, nearest};

use self::table::{FLAGS, Flag, Form};
use crate::{Action, Input, Settings};

/// Response files may name others, and so, by mistake, themselves.
const MAX_RESPONSE_DEPTH: u32 = 16;
const MAX_RESPONSE_FILES: u32 = 4096;
const DEFAULT_ERROR_LIMIT: u32 = 20;

pub type Result<T = ()> = std::result::Result<T, Box<Diagnostic>>;

/// An error with no place in a source.
pub fn error(message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Span::NONE, message))
}

/// Reads the arguments after the program's name. `@file` is read through `files`.
pub fn parse(arguments: impl IntoIterator<Item = OsString>, files: &dyn Files) -> Result<Settings> {
    let (mut expanded, mut budget) = (Vec::new(), MAX_RESPONSE_FILES);
    for argument in arguments {
        expand_response_file(argument, files, 0, &mut budget, &mut expanded)?;
    }
    let is_cc1 = expanded.first().is_some_and(|first| first == "-cc1");
    let mut parser = Parser::default();
    parser.settings.omits_library = is_cc1;
    parser.settings.error_limit = if is_cc1 { 0 } else { DEFAULT_ERROR_LIMIT };
    let mut arguments = expanded.iter().skip(is_cc1.into()).filter(|argument| *argument != "-Xclang");
    while let Some(argument) = arguments.next() {
        if argument == "--" {
            arguments.by_ref().for_each(|input| parser.input(input));
        } else if let [b'-', _, ..] = argument.as_encoded_bytes() {
            parser.flag(argument, &mut arguments)?;
        } else {
            parser.input(argument);
        }
    }
    parser.finish(is_cc1)
}

fn expand_response_file(
    argument: OsString,
    files: &dyn Files,
    depth: u32,
    budget: &mut u32,
    out: &mut Vec<OsString>,
) -> Result {
    let Some(path) = argument.to_str().and_then(|argument| argument.strip_prefix('@')) else {
        out.push(argument);
        return Ok(());
    };
    if depth == MAX_RESPONSE_DEPTH || *budget == 0 {
        return Err(error(format!("response files nest too deeply at '{path}': does it name itself?")));
    }
    *budget -= 1;
    let bytes = files.read(Path::new(path)).map_err(|cause| error(format!("cannot read '{path}': {cause}")))?;
    let text = String::from_utf8(bytes).map_err(|_| error(format!("response file '{path}' is not in UTF-8")))?;
    let words = shlex::split(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    let words = words.ok_or_else(|| error(format!("response file '{path}' has an unmatched quote")))?;
    words.into_iter().try_for_each(|word| expand_response_file(word.into(), files, depth + 1, budget, out))
}

/// The settings so far, and the flags whose effect depends on others that may come later.
#[derive(Default)]
struct Parser {
    settings: Settings,
    action: Option<Action>,
    cpu: Option<String>,
    target_features: Vec<String>,
    /// What follows each `-W`.
    warnings: Vec<String>,
    pedantic: bool,
    pedantic_errors: bool,
}

impl Parser {
    fn input(&mut self, path: &OsStr) {
        self.settings.inputs.push(Input { path: path.into(), is_cxx: self.settings.is_cxx });
    }

    fn flag<'a>(&mut self, argument: &OsStr, rest: &mut impl Iterator<Item = &'a OsString>) -> Result {
        let text = argument.to_str().ok_or_else(|| error(format!("{argument:?} is not in UTF-8")))?;
        let spellings = FLAGS.iter().flat_map(|flag| flag.names.iter().map(move |&name| (name, flag)));
        let matching = spellings.filter(|(name, flag)| text == *name || flag.joins(name) && text.starts_with(name));
        let (name, flag) = matching.max_by_key(|(name, _)| name.len()).ok_or_else(|| unknown_flag(text))?;
        let joined = &text[name.len()..];
        let takes_next = joined.is_empty() && !name.ends_with('=') && matches!(flag.form, Form::Value | Form::Next);
        let value = match takes_next {
            true => rest.next().ok_or_else(|| error(format!("'{name}' needs a value after it")))?,
            false => OsStr::new(joined),
        };
        (flag.apply)(self, value)
    }

    /// Of several actions, the one that stops soonest counts.
    fn act(&mut self, action: Action) {
        self.action = Some(self.action.map_or(action, |earlier| earlier.min(action)));
    }

    fn finish(mut self, is_cc1: bool) -> Result<Settings> {
        self.settings.has_explicit_action = self.action.is_some();
        self.settings.action = self.action.unwrap_or(match (is_cc1, self.settings.emits_llvm) {
            (true, true) => Action::Assembly,
            (true, false) => Action::Check,
            (false, _) => Action::Object,
        });
        self.settings.llvm.omits_device_libraries |= is_cc1;
        self.finish_target()?;
        self.finish_warnings();
        Ok(self.settings)
    }
}

impl Flag {
    /// Whether a value may follow `name` in the same argument.
    fn joins(&self, name: &str) -> bool {
        name.ends_with('=') || matches!(self.form, Form::Value | Form::Joined)
    }
}

fn unknown_flag(text: &str) -> Box<Diagnostic> {
    let (typed, value) = text.find('=').map_or((text, ""), |equals| text.split_at(equals + 1));
    let names = FLAGS.iter().flat_map(|flag| flag.names).copied();
    match nearest(typed, names.filter(|name| name.len() > 2)) {
        Some(meant) => error(format!("unknown argument '{text}'; did you mean '{meant}{value}'?")),
        None => error(format!("unknown argument '{text}'; --help lists the flags")),
    }
}

/// The text of `--help`.
pub fn help() -> String {
    const COLUMN: usize = 34;
    let mut text = "Usage: oxcl [FLAG]... FILE...\n       oxcl builtins [--json] [--all] [FLAG]... [NAME]\n       oxcl doctor [FLAG]...\n       \
        oxcl run FILE [OPTION]... PARAMETER=VALUE...\n       oxcl exec -- COMMAND...\n       oxcl icd DIR\n       oxcl build-driver [SOURCE]\n       oxcl lsp [FLAG]...\n\n\
        Compiles OpenCL C and C++ for OpenCL, by default to SPIR-V. The flags are clang's.\n\
        '-' is standard input or output, and @FILE reads more arguments from FILE.\n"
        .to_owned();
    let mut section = "";
    for flag in FLAGS.iter().filter(|flag| !flag.help.is_empty()) {
        if std::mem::replace(&mut section, flag.section) != flag.section {
            _ = write!(text, "\n{section}:\n");
        }
        let name = flag.names[0];
        let is_joined = name.ends_with('=') || flag.form == Form::Joined;
        let usage = format!("{name}{}{}", if is_joined { "" } else { " " }, flag.value_name);
        let gap = if usage.len() > COLUMN { format!("\n{:1$}", "", COLUMN + 2) } else { String::new() };
        _ = writeln!(text, "  {usage:COLUMN$}{gap} {}", flag.help);
    }
    text
}
