//! `#define` and `#undef` (C99 6.10.3), from the source and from the command line.
//!
//! A body is stored as pieces that already know their roles, so expanding it looks nothing up.

use oxcl_base::{Name, Session, Span, Version, Warning};

use crate::{
    BUILT_IN, COMMAND_LINE, MacroOption, Preprocessor, Token, TokenFlags,
    TokenKind::*,
    macros::{Binding, Macro, MacroId, Piece, Role},
};

const MAX_PARAMETERS: usize = u16::MAX as usize;

/// A mistake in a definition.
type Fault = (Span, &'static str);

impl Preprocessor<'_> {
    pub(crate) fn apply_macro_options(&mut self, session: &mut Session) {
        for option in &self.config.macros {
            let text = match option {
                MacroOption::Undefine(name) => format!("#undef {name}"),
                MacroOption::Define(text) => {
                    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
                    format!("#define {name} {value}")
                }
            };
            self.lexer = self.lexer_for(session, COMMAND_LINE, text.into_bytes());
            let hash = self.lexer.next(session);
            self.directive(session, hash, None);
        }
    }

    /// Reads the name after `#define`, `#undef` or `#ifdef`.
    pub(crate) fn macro_name(&mut self, session: &mut Session) -> Option<Token> {
        let name = self.lexer.next(session);
        let fault = match name.kind {
            Ident => return Some(name),
            Eof => "macro name missing",
            _ => "macro name must be an identifier",
        };
        session.diagnostics.error(name.span(), fault);
        None
    }

    /// Reads the name of a macro to define or undefine, and returns it with its present meaning.
    fn changed_macro(&mut self, session: &mut Session) -> Option<(Token, Binding)> {
        let name = self.macro_name(session)?;
        if session.names.bytes(name.name) == b"defined" {
            session.diagnostics.error(name.span(), "'defined' cannot be used as a macro name");
            return None;
        }
        let old = self.binding(session, name.name);
        if let Binding::Dynamic(_) = old {
            let message = format!("changing the builtin macro '{}'", session.names.text(name.name));
            session.diagnostics.warn(Warning::BuiltinMacroRedefined, name.span(), message);
        }
        Some((name, old))
    }

    pub(crate) fn undefine(&mut self, session: &mut Session) {
        if let Some((name, _)) = self.changed_macro(session) {
            self.macros.bind(name.name, Binding::Undefined);
            self.expect_end(session, "undef");
        }
    }

    pub(crate) fn define(&mut self, session: &mut Session) {
        let Some((name, old)) = self.changed_macro(session) else { return };
        let Some(new) = self.read_definition(session, name, false) else { return };
        if let Binding::Macro(old) = old
            && !self.are_alike(old, new)
        {
            let old = self.macros.all[old].name;
            // A `-D` option is the way to override what the compiler predefines.
            if !(lies_in(session, name, COMMAND_LINE) && lies_in(session, old, BUILT_IN)) {
                let message = format!("'{}' macro redefined", session.names.text(name.name));
                let warning = session.diagnostics.warn(Warning::MacroRedefined, name.span(), message);
                warning.note(old.span(), "previous definition is here");
            }
        }
        self.macros.bind(name.name, Binding::Macro(new));
    }

    fn are_alike(&self, old: MacroId, new: MacroId) -> bool {
        let [old, new] = [old, new].map(|id| &self.macros.all[id]);
        let written = |piece: &Piece| (piece.token.kind, piece.token.name, piece.token.is_spaced());
        (old.is_function, old.is_variadic) == (new.is_function, new.is_variadic)
            && self.macros.parameters_of(old) == self.macros.parameters_of(new)
            && self.macros.body_of(old).iter().map(written).eq(self.macros.body_of(new).iter().map(written))
    }

    /// Reads what follows the name of a macro.
    pub(crate) fn read_definition(&mut self, session: &mut Session, name: Token, is_builtin: bool) -> Option<MacroId> {
        let (parameters, pieces) = (self.macros.parameters.len(), self.macros.pieces.len() as u32);
        let mut definition = Macro {
            name,
            parameters: parameters as u32..parameters as u32,
            body: pieces..pieces,
            body_span: Span::NONE,
            is_function: false,
            is_variadic: false,
            has_operators: false,
            is_active: false,
        };
        let result = self.read_parameters_and_body(session, &mut definition);
        for &parameter in &self.macros.parameters[parameters..] {
            *self.macros.parameter_index.get_mut(parameter) = None;
        }
        if let Err((span, message)) = result {
            session.diagnostics.error(span, message);
            return None;
        }
        let language = session.options.language;
        if definition.is_variadic && !is_builtin && !language.cxx && language.version < Version::V3_0 {
            session.diagnostics.warn(Warning::Pedantic, name.span(), "variadic macros are an extension before 3.0");
        }
        Some(self.macros.all.push_and_get_key(definition))
    }

    fn read_parameters_and_body(&mut self, session: &mut Session, definition: &mut Macro) -> Result<(), Fault> {
        let mut token = self.lexer.next(session);
        if token.kind == LParen && !token.is_spaced() {
            definition.is_function = true;
            definition.is_variadic = self.read_parameters(session)?;
            definition.parameters.end = self.macros.parameters.len() as u32;
            token = self.lexer.next(session);
        } else if token.kind != Eof && !token.is_spaced() {
            session.diagnostics.warn(Warning::C99Extensions, token.span(), "a space must follow the name of a macro");
        }
        token.flags = TokenFlags::empty();
        definition.body_span = token.span().before();
        while token.kind != Eof {
            let role = match token.kind {
                Ident => self.macros.parameter_index.get(token.name).map_or(Role::Literal, Role::Expanded),
                Hash if definition.is_function => Role::Stringize,
                HashHash => Role::Paste,
                _ => Role::Literal,
            };
            definition.has_operators |= matches!(role, Role::Stringize | Role::Paste);
            definition.body_span.end = token.span().end;
            self.macros.pieces.push(Piece { token, role });
            token = self.lexer.next(session);
        }
        definition.body.end = self.macros.pieces.len() as u32;
        let body = &mut self.macros.pieces[definition.body.start as usize..];
        if definition.is_variadic {
            definition.has_operators |= mark_optional_parts(body, session.names.intern(b"__VA_OPT__"))?;
        }
        if definition.has_operators { check_operators(body) } else { Ok(()) }
    }

    /// Reads up to the closing parenthesis, and returns whether the macro is variadic.
    fn read_parameters(&mut self, session: &mut Session) -> Result<bool, Fault> {
        for index in 0..MAX_PARAMETERS {
            let token = self.lexer.next(session);
            let name = match token.kind {
                RParen if index == 0 => return Ok(false),
                Ident => token.name,
                Ellipsis => session.names.intern(b"__VA_ARGS__"),
                Eof => return Err((token.span(), "missing ')' in macro parameter list")),
                _ => return Err((token.span(), "expected the name of a macro parameter")),
            };
            self.macros.parameters.push(name);
            if self.macros.parameter_index.get_mut(name).replace(index as u16).is_some() {
                return Err((token.span(), "duplicate macro parameter name"));
            }
            let mut after = if token.kind == Ident { self.lexer.next(session) } else { token };
            let is_variadic = after.kind == Ellipsis;
            if is_variadic {
                after = self.lexer.next(session);
            }
            match after.kind {
                RParen => return Ok(is_variadic),
                Comma if !is_variadic => {}
                _ if is_variadic => return Err((after.span(), "expected ')' after '...'")),
                _ => return Err((after.span(), "expected ',' or ')' in macro parameter list")),
            }
        }
        Err((self.lexer.next(session).span(), "a macro may have at most 65,535 parameters"))
    }
}

fn lies_in(session: &Session, token: Token, file_name: &str) -> bool {
    session.sources.file_offset(token.loc).is_some_and(|(file, _)| session.sources.file(file).name == file_name)
}

/// Finds each `__VA_OPT__(...)` (C23 6.10.5.1), and returns whether there is one.
fn mark_optional_parts(body: &mut [Piece], keyword: Name) -> Result<bool, Fault> {
    let (mut open, mut depth, mut found) = (None, 0, false);
    for index in 0..body.len() {
        let token = body[index].token;
        match token.kind {
            Ident if token.name == keyword => {
                if open.replace(token).is_some() {
                    return Err((token.span(), "'__VA_OPT__' cannot be nested"));
                }
                if body.get(index + 1).is_none_or(|next| next.token.kind != LParen) {
                    return Err((token.span(), "missing '(' after '__VA_OPT__'"));
                }
                (body[index].role, found) = (Role::Optional, true);
            }
            LParen if open.is_some() => depth += 1,
            RParen if open.is_some() => {
                depth -= 1;
                if depth == 0 {
                    (body[index].role, open) = (Role::OptionalEnd, None);
                }
            }
            _ => {}
        }
    }
    open.map_or(Ok(found), |open| Err((open.span(), "missing ')' to end '__VA_OPT__'")))
}

/// Checks that `#` and `##` have operands, and marks the parameters among these.
fn check_operators(body: &mut [Piece]) -> Result<(), Fault> {
    for index in 0..body.len() {
        let Piece { token, role } = body[index];
        let next = body.get(index + 1).map(|piece| piece.role);
        let operands = match role {
            Role::Stringize if !matches!(next, Some(Role::Expanded(_) | Role::Optional)) => {
                return Err((token.span(), "'#' is not followed by a macro parameter"));
            }
            Role::Stringize => [index + 1; 2],
            Role::Paste if index == 0 || index >= 2 && body[index - 2].role == Role::Optional => {
                return Err((token.span(), "'##' cannot start a macro's body"));
            }
            Role::Paste if matches!(next, None | Some(Role::OptionalEnd)) => {
                return Err((token.span(), "'##' cannot end a macro's body"));
            }
            Role::Paste => [index - 1, index + 1],
            _ => continue,
        };
        for operand in operands {
            if let Role::Expanded(parameter) = body[operand].role {
                body[operand].role = Role::Verbatim(parameter);
            }
        }
    }
    Ok(())
}
