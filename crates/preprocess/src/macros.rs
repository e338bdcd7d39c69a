//! The table of macros. A name is looked up among the predefined and standard macros when it is first met.

use std::ops::Range;

use oxcl_base::{Arena, Name, NameMap, Session, Span};
use rustc_hash::FxHashMap;

use crate::{BUILT_IN, Preprocessor, Token, dynamic::Dynamic, predefined};

oxcl_base::id!(pub(crate) struct MacroId);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Binding {
    #[default]
    NotAsked,
    Undefined,
    Macro(MacroId),
    Dynamic(Dynamic),
}

/// What a token of a macro's body does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Literal,
    /// A parameter that is replaced by its argument, macro-expanded.
    Expanded(u16),
    /// A parameter beside `##`, which is replaced by its argument as written.
    Verbatim(u16),
    /// `#`, which applies to the next piece.
    Stringize,
    /// `##`.
    Paste,
    /// `__VA_OPT__(`, and its closing parenthesis.
    Optional,
    OptionalEnd,
}

#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub token: Token,
    pub role: Role,
}

pub(crate) struct Macro {
    /// The name, where it was defined.
    pub name: Token,
    /// A range of [`Macros::parameters`]. That of a variadic macro ends with `__VA_ARGS__` or GNU's name for it.
    pub parameters: Range<u32>,
    /// A range of [`Macros::pieces`].
    pub body: Range<u32>,
    pub body_span: Span,
    pub is_function: bool,
    pub is_variadic: bool,
    /// Whether the body holds `#`, `##` or `__VA_OPT__`.
    pub has_operators: bool,
    /// Whether the macro's expansion is being read, so that its name is not replaced.
    pub is_active: bool,
}

#[derive(Default)]
pub(crate) struct Macros {
    bindings: NameMap<Binding>,
    /// The bindings not in use: those for the compiler's own texts, or the user's while one of these is read.
    other_bindings: NameMap<Binding>,
    /// Every definition so far. One that was replaced may still be in the middle of its expansion.
    pub all: Arena<MacroId, Macro>,
    pub parameters: Vec<Name>,
    pub pieces: Vec<Piece>,
    /// While a definition is read, the index of each parameter.
    pub parameter_index: NameMap<Option<u16>>,
    /// `#pragma push_macro`.
    pub pushed: FxHashMap<Name, Vec<Binding>>,
}

impl Macros {
    #[inline]
    pub fn may_be_defined(&self, name: Name) -> bool {
        !matches!(self.bindings.get(name), Binding::Undefined)
    }

    pub fn bind(&mut self, name: Name, binding: Binding) {
        *self.bindings.get_mut(name) = binding;
    }

    pub fn swap_user_macros(&mut self) {
        std::mem::swap(&mut self.bindings, &mut self.other_bindings);
    }

    pub fn defined(&self) -> impl Iterator<Item = &Macro> {
        self.bindings.iter().filter_map(|(_, binding)| match binding {
            Binding::Macro(id) => Some(&self.all[id]),
            _ => None,
        })
    }

    pub fn parameters_of(&self, definition: &Macro) -> &[Name] {
        &self.parameters[definition.parameters.start as usize..definition.parameters.end as usize]
    }

    pub fn body_of(&self, definition: &Macro) -> &[Piece] {
        &self.pieces[definition.body.start as usize..definition.body.end as usize]
    }
}

impl Preprocessor<'_> {
    /// Whether `name` is a macro at the point that the preprocessor has reached.
    pub fn is_defined(&self, session: &Session, name: &str) -> bool {
        let name = name.as_bytes();
        match session.names.find(name).map_or(Binding::NotAsked, |name| self.macros.bindings.get(name)) {
            Binding::NotAsked => {
                Dynamic::named(name, session.options.language).is_some() || self.builtin_text(session, name).is_some()
            }
            binding => binding != Binding::Undefined,
        }
    }

    #[inline]
    pub(crate) fn binding(&mut self, session: &mut Session, name: Name) -> Binding {
        match self.macros.bindings.get(name) {
            Binding::NotAsked => self.first_binding(session, name),
            binding => binding,
        }
    }

    fn first_binding(&mut self, session: &mut Session, name: Name) -> Binding {
        let spelling = session.names.bytes(name);
        let binding = if let Some(dynamic) = Dynamic::named(spelling, session.options.language) {
            Binding::Dynamic(dynamic)
        } else if let Some(text) = self.builtin_text(session, spelling) {
            let mut lexer = self.lexer_for(session, BUILT_IN, text);
            (lexer.at, lexer.in_directive) = (DEFINE.len(), true);
            let defined = self.with_lexer(lexer, |this| {
                let name = this.lexer.next(session);
                this.read_definition(session, name, true)
            });
            defined.map_or(Binding::Undefined, Binding::Macro)
        } else {
            Binding::Undefined
        };
        self.macros.bind(name, binding);
        binding
    }

    /// The `#define` line of a predefined or standard macro.
    fn builtin_text(&self, session: &Session, name: &[u8]) -> Option<Vec<u8>> {
        if let Some(value) = predefined::value(&session.options, name) {
            return Some([DEFINE, name, b" ", value.as_bytes()].concat());
        }
        // A standard macro's condition cannot depend on another, or it could depend on itself.
        let is_defined =
            |name: &str| match session.names.find(name.as_bytes()).map(|name| self.macros.bindings.get(name)) {
                None | Some(Binding::NotAsked) => predefined::value(&session.options, name.as_bytes()).is_some(),
                Some(binding) => binding != Binding::Undefined,
            };
        Some([DEFINE, name, self.environment.library_macro(name, &is_defined)?.as_bytes()].concat())
    }
}

const DEFINE: &[u8] = b"#define ";
