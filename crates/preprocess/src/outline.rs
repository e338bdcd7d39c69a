//! What the language server shows of the preprocessor's work: the macros, the inactive text and the bare tokens.

use std::ops::Range;

use oxcl_base::{Name, Options, Span};

use crate::{Preprocessor, TokenKind, predefined, scan::Scanner};

pub struct MacroDefinition {
    pub name: Name,
    pub name_span: Span,
    /// `None` unless the macro takes arguments.
    pub parameters: Option<Vec<Name>>,
    pub body: Span,
}

impl Preprocessor<'_> {
    /// Every definition so far, in order. A standard macro has one once it has been used.
    pub fn macro_definitions(&self) -> Vec<MacroDefinition> {
        let describe = |definition| MacroDefinition {
            parameters: Some(self.macros.parameters_of(definition).to_vec()).filter(|_| definition.is_function),
            name: definition.name.name,
            name_span: definition.name.span(),
            body: definition.body_span,
        };
        self.macros.all.iter().map(describe).collect()
    }

    /// The macros that are defined at the point that the preprocessor has reached.
    pub fn macro_names(&self) -> impl Iterator<Item = Name> {
        self.macros.defined().map(|definition| definition.name.name)
    }

    /// The text that conditionals left out, each from the end of one directive to the `#` of another.
    pub fn inactive_text(&self) -> &[Span] {
        &self.skipped
    }
}

pub fn is_predefined(options: &Options, name: &str) -> bool {
    predefined::value(options, name.as_bytes()).is_some()
}

/// The tokens of `text` as they are written: in directives and inactive groups too, and with no macro replaced.
pub fn bare_tokens(text: &[u8], cxx: bool) -> impl Iterator<Item = (TokenKind, Range<usize>)> {
    let (scanner, mut at) = (Scanner { text, cxx }, 0);
    std::iter::from_fn(move || {
        loop {
            let start = at;
            if text.get(at)?.is_ascii_whitespace() {
                at += 1;
            } else if let Some(end) = scanner.splice(at) {
                at = end;
            } else if let Some(end) = (text[at] == b'/').then(|| scanner.comment(at)).flatten() {
                at = end.unwrap_or(text.len());
            } else {
                let token = scanner.token(at);
                at = token.end.max(at + 1);
                return Some((token.kind, start..at));
            }
        }
    })
}
