//! `#pragma` and `_Pragma` (C99 6.10.6, 6.10.9).
//!
//! The preprocessor acts on the pragmas that concern it, hands the parser's on as tokens, and drops the rest.

use oxcl_base::{Name, Session, Span, Warning};

use crate::{Preprocessor, Token, TokenFlags, TokenKind::*, lexer::Lexer, literal};

impl Preprocessor<'_> {
    /// Reads `("text")` after `_Pragma`, and carries the text out.
    pub(crate) fn pragma_operator(&mut self, session: &mut Session, operator: Token, out: &mut Vec<Token>) {
        let mut operand = [operator; 3];
        for (slot, kind) in operand.iter_mut().zip([LParen, Str, RParen]) {
            *slot = self.next_expanded(session);
            if slot.kind != kind {
                self.put_back(*slot);
                session.diagnostics.error(operator.span(), "_Pragma takes a string literal in parentheses");
                return;
            }
        }
        let text = literal::unquote(session.names.bytes(operand[1].name));
        let (call, len) = (operator.span().to(operand[2].span()), text.len());
        let written = self.lexer_for(session, "<_Pragma>", text);
        // As an expansion, the text leads back to the operator in diagnostics.
        let body = written.span(0, len.min(written.text.len()));
        let Some(start) = session.sources.add_expansion(operator.name, body, call) else { return };
        let mut lexer = Lexer::new(written.text, start, written.cxx);
        (lexer.in_directive, lexer.spacing) = (true, TokenFlags::AFTER_SPACE);
        self.with_lexer(lexer, |this| {
            this.pragma(session, operator.span(), out);
            this.end_directive();
        });
    }

    /// Carries out the rest of a pragma's line.
    pub(crate) fn pragma(&mut self, session: &mut Session, span: Span, out: &mut Vec<Token>) {
        let start = out.len();
        out.push(Token::new(Pragma, Name::EMPTY, span).spaced_like(TokenFlags::STARTS_LINE));
        let first = self.lexer.next(session);
        let has_namespace = matches!(session.names.bytes(first.name), b"clang" | b"GCC" | b"STDC");
        let word = if has_namespace { self.lexer.next(session) } else { first };
        out.extend(has_namespace.then_some(first));
        out.extend((word.kind != Eof).then_some(word));

        let namespace = if has_namespace { session.names.bytes(first.name) } else { b"" };
        let kind = PragmaKind::of(namespace, session.names.bytes(word.name));
        let expands = matches!(kind, PragmaKind::ForParser { expands: true } | PragmaKind::Message);
        let operands = out.len();
        let end = loop {
            match if expands { self.next_expanded(session) } else { self.next_unexpanded(session) } {
                end @ Token { kind: Eof, .. } => break end,
                token => out.push(token),
            }
        };
        let operands = &out[operands..];
        match kind {
            PragmaKind::ForParser { .. } | PragmaKind::Harmless => {}
            PragmaKind::Once => self.pragma_once(session, word.span()),
            PragmaKind::PushMacro | PragmaKind::PopMacro => self.push_or_pop_macro(session, word, kind, operands),
            PragmaKind::Message => message(session, word, operands),
            PragmaKind::Diagnostic => self.diagnostic_pragma(session, word, operands),
            PragmaKind::Unknown if self.keeps_all_pragmas => {}
            PragmaKind::Unknown => {
                _ = session.diagnostics.warn(Warning::UnknownPragmas, first.span(), "unknown pragma ignored")
            }
        }
        let is_used_up = matches!(kind, PragmaKind::Once | PragmaKind::PushMacro | PragmaKind::PopMacro);
        if matches!(kind, PragmaKind::ForParser { .. }) || self.keeps_all_pragmas && !is_used_up {
            out.push(end.respelled(PragmaEnd, Name::EMPTY));
        } else {
            out.truncate(start);
        }
    }

    fn push_or_pop_macro(&mut self, session: &mut Session, word: Token, kind: PragmaKind, operands: &[Token]) {
        let [Token { kind: LParen, .. }, name @ Token { kind: Str, .. }, Token { kind: RParen, .. }, ..] = operands
        else {
            session.diagnostics.error(word.span(), "expected the name of a macro, as a string in parentheses");
            return;
        };
        let name = literal::unquote(session.names.bytes(name.name));
        let name = session.names.intern(&name);
        let current = self.binding(session, name);
        let saved = self.macros.pushed.entry(name).or_default();
        if kind == PragmaKind::PushMacro {
            saved.push(current);
        } else if let Some(binding) = saved.pop() {
            self.macros.bind(name, binding);
        } else {
            session.diagnostics.warn(Warning::IgnoredPragmas, word.span(), "pop_macro has no matching push_macro");
        }
    }

    fn diagnostic_pragma(&mut self, session: &mut Session, word: Token, operands: &[Token]) {
        let action = operands.first().unwrap_or(&word);
        let levels = &mut session.diagnostics.levels;
        let prefixes: &[&str] = match session.names.bytes(action.name) {
            b"push" => return self.saved_warning_levels.push(levels.clone()),
            b"pop" => {
                match self.saved_warning_levels.pop() {
                    Some(saved) => {
                        let in_system_header = levels.in_system_header;
                        *levels = saved;
                        levels.in_system_header = in_system_header;
                    }
                    None => malformed(session, *action, "this 'pop' has no matching 'push'"),
                }
                return;
            }
            b"ignored" => &["no-"],
            b"warning" => &["", "no-error="],
            b"error" | b"fatal" => &["error="],
            _ => return malformed(session, *action, "expected 'error', 'warning', 'ignored', 'push' or 'pop'"),
        };
        let Some(&option) = operands.get(1).filter(|option| option.kind == Str) else {
            return malformed(session, *action, "expected a string such as \"-Wall\"");
        };
        let text = String::from_utf8_lossy(&literal::unquote(session.names.bytes(option.name))).into_owned();
        let Some(name) = text.strip_prefix("-W") else {
            return malformed(session, option, "expected an option that starts with '-W'");
        };
        // Clang has many warnings that oxcl lacks, and these are as good as ignored.
        if !prefixes.iter().all(|prefix| levels.apply(&format!("{prefix}{name}"))) && prefixes != ["no-"] {
            let message = format!("unknown warning option '{text}'");
            session.diagnostics.warn(Warning::UnknownWarningOption, option.span(), message);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PragmaKind {
    ForParser {
        expands: bool,
    },
    Once,
    PushMacro,
    PopMacro,
    Message,
    Diagnostic,
    /// Known, and of no effect on a kernel.
    Harmless,
    Unknown,
}

impl PragmaKind {
    fn of(namespace: &[u8], word: &[u8]) -> Self {
        match (namespace, word) {
            (b"", b"OPENCL") | (b"STDC", b"FP_CONTRACT") | (b"clang", b"fp") => Self::ForParser { expands: false },
            (b"", b"pack" | b"unroll" | b"nounroll") | (b"clang", b"loop") => Self::ForParser { expands: true },
            (b"", b"once") => Self::Once,
            (b"", b"push_macro") => Self::PushMacro,
            (b"", b"pop_macro") => Self::PopMacro,
            (b"", b"message") | (b"GCC", b"warning" | b"error") => Self::Message,
            (b"clang" | b"GCC", b"diagnostic") => Self::Diagnostic,
            (b"", b"" | b"mark" | b"region" | b"endregion")
            | (b"clang" | b"GCC", b"system_header" | b"visibility")
            | (b"STDC", b"FENV_ACCESS" | b"CX_LIMITED_RANGE") => Self::Harmless,
            _ => Self::Unknown,
        }
    }
}

fn malformed(session: &mut Session, at: Token, message: &str) {
    session.diagnostics.warn(Warning::UnknownPragmas, at.span(), message);
}

/// `#pragma message`, `#pragma GCC warning` and `#pragma GCC error`.
fn message(session: &mut Session, word: Token, operands: &[Token]) {
    let strings = match operands {
        [Token { kind: LParen, .. }, inner @ .., Token { kind: RParen, .. }] => inner,
        bare => bare,
    };
    if strings.is_empty() || strings.iter().any(|token| token.kind != Str) {
        session.diagnostics.error(word.span(), "this pragma takes a string literal");
        return;
    }
    let mut text = Vec::new();
    for &string in strings {
        literal::string_bytes(session, string, &mut text);
    }
    let text = String::from_utf8_lossy(&text);
    if session.names.bytes(word.name) == b"error" {
        session.diagnostics.error(word.span(), text);
    } else {
        session.diagnostics.warn(Warning::PragmaMessages, word.span(), text);
    }
}
