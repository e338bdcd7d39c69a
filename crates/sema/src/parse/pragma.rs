//! The pragmas that change how later code is checked.

use oxcl_ast::Unroll;
use oxcl_base::{Extensions, Options, Span};
use oxcl_preprocess::TokenKind as T;

use crate::{Sema, tokens::Parse};

#[derive(Clone, PartialEq)]
pub(crate) struct Pragmas {
    /// The extensions that `#pragma OPENCL EXTENSION` has enabled.
    enabled: Vec<String>,
    pub fp_contract: bool,
    /// The first token of the newest block, or the token after the pragmas that it begins with.
    pub block_start: Span,
    /// The greatest alignment of a field, from `#pragma pack`.
    pub packing: Option<u32>,
    saved_packings: Vec<Option<u32>>,
}

impl Pragmas {
    pub fn new(options: &Options) -> Self {
        let (enabled, block_start, packing, saved_packings) = Default::default();
        Self { enabled, fp_contract: options.fp_contract, block_start, packing, saved_packings }
    }

    pub fn is_enabled(&self, extension: &str) -> bool {
        self.enabled.iter().any(|enabled| enabled == extension)
    }

    pub fn set_enabled(&mut self, extension: &str, enabled: bool) {
        self.enabled.retain(|other| other != extension);
        self.enabled.extend(enabled.then(|| extension.to_owned()));
    }
}

pub(super) fn unroll_by(count: i128) -> Unroll {
    if count <= 1 { Unroll::Disable } else { Unroll::Count(count.try_into().unwrap_or(u16::MAX)) }
}

impl Sema<'_, '_> {
    pub(crate) fn pragma_outside_function(&mut self) {
        if let Some((_, span)) = self.pragma() {
            error!(self, span, "a loop pragma must stand before a loop");
        }
    }

    /// Consumes a whole pragma. A loop pragma is returned, to be applied to the next statement.
    pub(super) fn pragma(&mut self) -> Option<(Unroll, Span)> {
        let begins_block = self.bump() == self.pragmas.block_start;
        let span = self.span();
        let hint = match self.pragma_word().as_str() {
            "OPENCL" | "STDC" => {
                match self.pragma_word().as_str() {
                    "EXTENSION" => self.extension_pragma(),
                    "FP_CONTRACT" if begins_block || self.bodies.is_empty() => self.contract_pragma(),
                    "FP_CONTRACT" => {
                        _ = error!(self, span, "FP_CONTRACT must be outside functions, or first in a block")
                    }
                    _ => _ = warning!(self, UnknownPragmas, span, "unknown pragma is ignored"),
                }
                None
            }
            "pack" => {
                if self.pack_pragma().is_none() {
                    warning!(self, IgnoredPragmas, span, "malformed '#pragma pack' is ignored");
                }
                None
            }
            "nounroll" => Some(Unroll::Disable),
            "unroll" if self.at(T::PragmaEnd) => Some(Unroll::Enable),
            "unroll" => Some(self.unroll_count().unwrap_or(Unroll::Unspecified)),
            "clang" => self.clang_pragma(),
            _ => None,
        };
        while !self.at(T::Eof) && !self.eat(T::PragmaEnd) {
            self.bump();
        }
        if begins_block {
            self.pragmas.block_start = self.span();
        }
        hint.map(|hint| (hint, span))
    }

    /// Consumes an identifier or keyword. Empty if there is none.
    fn pragma_word(&mut self) -> String {
        if !self.at(T::Ident) {
            return String::new();
        }
        let word = self.session.names.text(self.token().name).into_owned();
        self.bump();
        word
    }

    fn extension_pragma(&mut self) {
        self.extensions_changed();
        let span = self.span();
        let name = self.pragma_word();
        let behaviour = if self.eat(T::Colon) { self.pragma_word() } else { String::new() };
        let is_supported = self.session.options.extensions.supports(&name);
        let problem = match (name.as_str(), behaviour.as_str()) {
            ("all", "disable") => return self.pragmas.enabled.clear(),
            ("all", "enable" | "begin" | "end") => "'all' can only be disabled".to_owned(),
            (_, "begin") => return self.begin_extension(name),
            (_, "end") => return self.end_extension(&name, span),
            (_, "enable" | "disable") if is_supported || self.is_other_extension(&name) => {
                return self.pragmas.set_enabled(&name, behaviour == "enable");
            }
            (_, "enable" | "disable") if Extensions::is_known(&name) => format!("the target does not support '{name}'"),
            (_, "enable" | "disable") => format!("'{name}' is not a known OpenCL extension"),
            _ => "expected 'name : enable' or 'name : disable'".to_owned(),
        };
        warning!(self, IgnoredPragmas, span, "{problem}, so the pragma is ignored");
    }

    fn contract_pragma(&mut self) {
        let span = self.span();
        match self.pragma_word().as_str() {
            "ON" => self.pragmas.fp_contract = true,
            "OFF" => self.pragmas.fp_contract = false,
            "DEFAULT" => self.pragmas.fp_contract = self.session.options.fp_contract,
            _ => _ = warning!(self, IgnoredPragmas, span, "expected ON, OFF or DEFAULT, so the pragma is ignored"),
        }
    }

    /// `pack()`, `pack(n)`, `pack(push[, label][, n])` or `pack(pop[, label][, n])`. `None` if malformed.
    fn pack_pragma(&mut self) -> Option<()> {
        self.eat(T::LParen).then_some(())?;
        let action = self.pragma_word();
        while self.eat(T::Comma) {
            self.pragma_word();
        }
        let mut packing = None;
        if self.at(T::Number) {
            let text = self.session.names.text(self.token().name);
            packing = Some(text.parse().ok().filter(|bytes| matches!(bytes, 0 | 1 | 2 | 4 | 8 | 16))?);
            self.bump();
        }
        self.eat(T::RParen).then_some(())?;
        let pragmas = &mut self.pragmas;
        match action.as_str() {
            "push" => pragmas.saved_packings.push(pragmas.packing),
            "pop" => pragmas.packing = pragmas.saved_packings.pop()?,
            "" => pragmas.packing = None,
            _ => return None,
        }
        if let Some(bytes) = packing {
            pragmas.packing = (bytes != 0).then_some(bytes);
        }
        Some(())
    }

    fn unroll_count(&mut self) -> Parse<Unroll> {
        let count = self.conditional_expression()?;
        Ok(match self.integer_constant(count, "an unroll count") {
            Some(..0) => {
                error!(self, self.span_of(count), "an unroll count cannot be negative");
                Unroll::Unspecified
            }
            count => count.map_or(Unroll::Unspecified, unroll_by),
        })
    }

    /// `clang loop option(value)...` and `clang fp option(value)...`.
    fn clang_pragma(&mut self) -> Option<Unroll> {
        let mut hint = (self.pragma_word() == "loop").then_some(Unroll::Unspecified);
        while self.at(T::Ident) {
            let option = self.pragma_word();
            if option == "unroll_count" {
                hint = self.unroll_count().ok();
                continue;
            }
            self.eat(T::LParen);
            match (option.as_str(), self.pragma_word().as_str()) {
                ("unroll", "enable") => hint = Some(Unroll::Enable),
                ("unroll", "full") => hint = Some(Unroll::Full),
                ("unroll", "disable") => hint = Some(Unroll::Disable),
                ("contract", value) => self.pragmas.fp_contract = value != "off",
                _ => {}
            }
            self.eat(T::Number);
            self.eat(T::RParen);
        }
        hint
    }
}
