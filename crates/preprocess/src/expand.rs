//! Macro replacement (C99 6.10.3).
//!
//! Tokens that wait to be read lie on one stack, last first. Expanding a macro marks it active and pushes a marker
//! and then its replacement; reading the marker ends that. An argument is expanded on the same stack, above an
//! `Eof` that keeps it from reading further. Arguments live on a second stack, so no expansion allocates.

use std::ops::Range;

use oxcl_base::{Diagnostic, Loc, Name, Session, Span};

use crate::{
    Preprocessor, Token, TokenFlags,
    TokenKind::*,
    macros::{Binding, MacroId, Piece, Role},
    scan::{Scanner, named_operator},
};

/// How deeply macro calls may nest inside one another's arguments.
const MAX_ARGUMENT_DEPTH: u32 = 1024;
/// How many tokens one use of a macro in the source may produce, on the way and in the end.
const MAX_TOKENS_PER_USE: usize = 1 << 23;
/// The same for all the uses in a compilation.
const MAX_TOKENS: usize = 1 << 27;
/// How many bytes of a pasted or stringized spelling count as one token.
const BYTES_PER_TOKEN: usize = 8;

#[derive(Default)]
pub(crate) struct Expander {
    pub pending: Vec<Token>,
    argument_tokens: Vec<Token>,
    arguments: Vec<Argument>,
    depth: u32,
    produced: usize,
    produced_before_use: usize,
    /// Where pasted and stringized spellings are put together.
    spelling: Vec<u8>,
}

/// Ranges of `argument_tokens`.
struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

/// A use of a macro whose replacement is being built.
struct Call {
    /// The index of its first argument.
    arguments: usize,
    /// The parameter `...`.
    variadic: Option<u16>,
    /// Whether `, ## __VA_ARGS__` drops its comma: GNU C does so when the variable arguments are left out.
    drops_comma: bool,
    /// What moves a location in the body into this expansion.
    shift: u32,
}

impl Call {
    #[inline]
    fn place(&self, token: Token) -> Token {
        Token { loc: Loc(token.loc.0.wrapping_add(self.shift)), ..token }
    }
}

impl Expander {
    /// Called for each token of the source.
    #[inline]
    pub fn begin_use(&mut self) {
        self.produced_before_use = self.produced;
    }
}

const BARRIER: Token = Token { kind: Eof, flags: TokenFlags::empty(), len: 0, name: Name::EMPTY, loc: Loc::NONE };

fn end_marker(id: MacroId) -> Token {
    Token { flags: TokenFlags::ENDS_MACRO, loc: Loc(id.index() as u32), ..BARRIER }
}

impl Preprocessor<'_> {
    /// The next token that waits on the stack. The end of an argument is an `Eof` that stays there.
    #[inline(always)]
    pub(crate) fn next_pending(&mut self) -> Option<Token> {
        loop {
            let token = self.expander.pending.pop()?;
            if token.kind != Eof {
                return Some(token);
            }
            if !token.flags.contains(TokenFlags::ENDS_MACRO) {
                self.expander.pending.push(token);
                return Some(token);
            }
            self.macros.all[MacroId::new(token.loc.0 as usize)].is_active = false;
            if token.is_spaced() {
                match self.expander.pending.last_mut() {
                    Some(next) => next.flags |= token.flags & TokenFlags::SPACING,
                    // Not `STARTS_LINE`: a `#` after an empty macro starts no directive.
                    None => self.lexer.spacing |= TokenFlags::AFTER_SPACE,
                }
            }
        }
    }

    /// The next token, not expanded. The end of the directive, the argument or the file is `Eof`.
    #[inline(always)]
    pub(crate) fn next_unexpanded(&mut self, session: &mut Session) -> Token {
        self.next_pending().unwrap_or_else(|| self.next_in_file(session))
    }

    fn next_in_file(&mut self, session: &mut Session) -> Token {
        loop {
            let token = self.lexer.next(session);
            if token.kind != Hash || !token.starts_line() || self.lexer.in_directive {
                return token;
            }
            self.directive(session, token, None);
        }
    }

    #[inline]
    pub(crate) fn next_expanded(&mut self, session: &mut Session) -> Token {
        loop {
            let mut token = self.next_unexpanded(session);
            if token.kind != Ident || !self.macros.may_be_defined(token.name) || !self.expand(session, &mut token) {
                return token;
            }
        }
    }

    /// Makes `token` the next to be read.
    pub(crate) fn put_back(&mut self, token: Token) {
        if token.kind != Eof {
            self.expander.pending.push(token);
        }
    }

    /// Replaces the identifier `token` if it calls a macro. True if the replacement waits on the stack;
    /// otherwise `token` is final.
    pub(crate) fn expand(&mut self, session: &mut Session, token: &mut Token) -> bool {
        let id = match self.binding(session, token.name) {
            Binding::Macro(id) if !token.flags.contains(TokenFlags::PAINTED) => id,
            Binding::Dynamic(dynamic) => {
                *token = self.nested(session, *token, |this, session| this.expand_dynamic(session, dynamic, *token));
                return false;
            }
            _ => return false,
        };
        let definition = &self.macros.all[id];
        if definition.is_active {
            token.flags |= TokenFlags::PAINTED;
            return false;
        }
        let is_function = definition.is_function;
        if is_function && !self.is_at_parenthesis(session) || session.diagnostics.is_stopped() {
            return false;
        }
        let marks = (self.expander.arguments.len(), self.expander.argument_tokens.len());
        let mut call = Call { arguments: marks.0, variadic: None, drops_comma: false, shift: 0 };
        let last = if is_function { self.read_arguments(session, id, *token, &mut call) } else { Some(*token) };
        if let Some(last) = last {
            self.replace(session, id, *token, token.span().to(last.span()), call);
        }
        self.expander.arguments.truncate(marks.0);
        self.expander.argument_tokens.truncate(marks.1);
        last.is_some()
    }

    fn is_at_parenthesis(&mut self, session: &mut Session) -> bool {
        let Some(token) = self.next_pending() else { return self.lexer.peek_byte(session) == Some(b'(') };
        self.put_back(token);
        token.kind == LParen
    }

    /// Reads from the opening parenthesis to the closing one, which it returns if the arguments fit.
    fn read_arguments(&mut self, session: &mut Session, id: MacroId, name: Token, call: &mut Call) -> Option<Token> {
        let definition = &self.macros.all[id];
        let (expected, is_variadic) = (definition.parameters.len(), definition.is_variadic);
        let first = self.expander.argument_tokens.len();
        let (mut start, mut count, mut depth) = (first, 0, 0u32);
        self.next_unexpanded(session);
        let close = loop {
            let mut token = self.next_unexpanded(session);
            match token.kind {
                LParen => depth += 1,
                RParen if depth > 0 => depth -= 1,
                Comma if depth > 0 || is_variadic && count + 1 >= expected => {}
                Comma | RParen => {
                    let end = self.expander.argument_tokens.len();
                    self.expander.arguments.push(Argument { written: start..end, expanded: None });
                    (start, count) = (end, count + 1);
                    if token.kind == RParen {
                        break token;
                    }
                    continue;
                }
                Ident if self.macros.may_be_defined(token.name) => {
                    if matches!(self.binding(session, token.name), Binding::Macro(id) if self.macros.all[id].is_active)
                    {
                        token.flags |= TokenFlags::PAINTED;
                    }
                }
                Eof => {
                    self.report_call(session, id, name.span(), "missing ')' in the call of");
                    return None;
                }
                _ => {}
            }
            if token.starts_line() {
                token = token.spaced_like(TokenFlags::AFTER_SPACE);
            }
            self.expander.argument_tokens.push(token);
        };
        if is_variadic {
            call.variadic = Some(expected as u16 - 1);
            if count + 1 == expected {
                self.expander.arguments.push(Argument { written: start..start, expanded: None });
                (call.drops_comma, count) = (true, expected);
            }
        }
        let has_none = count == 1 && start == first;
        if count == expected || expected == 0 && has_none {
            return Some(close);
        }
        let extra = self.expander.arguments.get(call.arguments + expected).filter(|extra| !extra.written.is_empty());
        let place = extra.map_or(close, |extra| self.expander.argument_tokens[extra.written.start]);
        let fault = if count < expected { "too few" } else { "too many" };
        let fault = format!("{fault} arguments ({count}, not {}) for", expected - usize::from(is_variadic));
        self.report_call(session, id, place.span(), &fault);
        None
    }

    #[cold]
    fn report_call(&self, session: &mut Session, id: MacroId, span: Span, fault: &str) {
        let defined = self.macros.all[id].name;
        let name = session.names.text(defined.name);
        let error = session.diagnostics.error(span, format!("{fault} macro '{name}'"));
        error.note(defined.span(), format!("macro '{name}' defined here"));
    }

    /// Pushes the replacement of a macro.
    fn replace(&mut self, session: &mut Session, id: MacroId, name: Token, span: Span, mut call: Call) {
        let definition = &self.macros.all[id];
        let body = definition.body.start as usize..definition.body.end as usize;
        if !body.is_empty() {
            let Some(start) = session.sources.add_expansion(name.name, definition.body_span, span) else {
                return self.refuse_size(session, name, "macro expansions exceed 2 GiB of text");
            };
            call.shift = start.0.wrapping_sub(definition.body_span.start.0);
        }
        self.expander.pending.push(end_marker(id));
        let bottom = self.expander.pending.len();
        if definition.is_function || definition.has_operators {
            let spacing = self.substitute(session, &call, body);
            self.expander.pending[bottom - 1].flags |= spacing;
            self.expander.pending[bottom..].reverse();
        } else {
            self.expander.pending.extend(self.macros.pieces[body].iter().rev().map(|piece| call.place(piece.token)));
        }
        self.macros.all[id].is_active = true;
        let produced = self.expander.pending.len() - bottom;
        // If there is no first token, the marker passes the spacing on.
        if let Some(first) = self.expander.pending.last_mut() {
            *first = first.spaced_like(name.flags);
        }
        self.charge(session, name, produced.max(1));
    }

    /// Counts work against the limits, and returns whether it may go on.
    #[inline]
    fn charge(&mut self, session: &mut Session, at: Token, tokens: usize) -> bool {
        self.expander.produced += tokens;
        if self.expander.produced - self.expander.produced_before_use > MAX_TOKENS_PER_USE {
            self.refuse_size(session, at, "this macro expands to more than 8,388,608 tokens");
        } else if self.expander.produced > MAX_TOKENS {
            self.refuse_size(session, at, "macros expand to more than 134,217,728 tokens in all");
        }
        !session.diagnostics.is_stopped()
    }

    #[cold]
    fn refuse_size(&self, session: &mut Session, at: Token, message: &str) {
        session.diagnostics.report(Diagnostic::fatal(session.sources.use_site(at.span()), message));
    }

    /// Runs `work`, which expands macros and so may come back here. Past the limit, gives `at` instead.
    fn nested(
        &mut self,
        session: &mut Session,
        at: Token,
        work: impl FnOnce(&mut Self, &mut Session) -> Token,
    ) -> Token {
        if self.expander.depth == MAX_ARGUMENT_DEPTH {
            self.refuse_size(session, at, "macro calls nest more than 1,024 deep in one another's arguments");
            return at;
        }
        self.expander.depth += 1;
        let result = work(self, session);
        self.expander.depth -= 1;
        result
    }

    /// Pushes these pieces of a body, first to last, with parameters replaced and operators applied.
    /// Returns the spacing that empty operands at the end leave over.
    fn substitute(
        &mut self,
        session: &mut Session,
        call: &Call,
        Range { start: mut at, end }: Range<usize>,
    ) -> TokenFlags {
        // The `##` whose right operand comes next.
        let mut paste: Option<Token> = None;
        // Whether the last operand had no tokens, and the spacing that it passes on.
        let (mut was_empty, mut spacing) = (false, TokenFlags::empty());
        while at < end {
            let Piece { token, role } = self.macros.pieces[at];
            let token = call.place(token);
            if role == Role::Literal && paste.is_none() && !was_empty {
                self.expander.pending.push(token);
                at += 1;
                continue;
            }
            if role == Role::Paste {
                (paste, at) = (Some(token), at + 1);
                continue;
            }
            let start = self.expander.pending.len();
            if paste.is_some()
                && !was_empty
                && call.variadic.map(Role::Verbatim) == Some(role)
                && self.expander.pending[start - 1].kind == Comma
            {
                paste = None;
                if call.drops_comma {
                    self.expander.pending.pop();
                    (was_empty, at) = (true, at + 1);
                } else {
                    at = self.push_operand(session, call, at);
                }
                continue;
            }
            at = self.push_operand(session, call, at);
            if self.expander.pending.len() > MAX_TOKENS_PER_USE {
                self.charge(session, token, self.expander.pending.len());
            }
            if session.diagnostics.is_stopped() {
                break;
            }
            if paste.is_none() {
                spacing |= token.flags;
            }
            let is_empty = self.expander.pending.len() == start;
            match paste.take() {
                Some(_) if is_empty => continue,
                Some(operator) if !was_empty => self.paste(session, operator, start),
                _ if is_empty => {}
                _ => self.expander.pending[start] = self.expander.pending[start].spaced_like(spacing),
            }
            was_empty = is_empty;
            if !is_empty {
                spacing = TokenFlags::empty();
            }
        }
        spacing
    }

    /// Pushes what the piece at `at` stands for, and returns the index of the piece after it.
    #[inline]
    fn push_operand(&mut self, session: &mut Session, call: &Call, at: usize) -> usize {
        let Piece { token, role } = self.macros.pieces[at];
        let tokens = match role {
            Role::Expanded(parameter) => self.expanded_argument(session, call.arguments + usize::from(parameter)),
            Role::Verbatim(parameter) => {
                self.expander.arguments[call.arguments + usize::from(parameter)].written.clone()
            }
            Role::Stringize | Role::Optional => return self.push_operation(session, call, at),
            Role::Literal | Role::Paste | Role::OptionalEnd => {
                self.expander.pending.push(call.place(token));
                return at + 1;
            }
        };
        match &self.expander.argument_tokens[tokens] {
            &[only] => self.expander.pending.push(only),
            tokens => self.expander.pending.extend_from_slice(tokens),
        }
        at + 1
    }

    /// As `push_operand`, for `#` and `__VA_OPT__`.
    fn push_operation(&mut self, session: &mut Session, call: &Call, at: usize) -> usize {
        let Piece { token, role } = self.macros.pieces[at];
        if role == Role::Stringize {
            let start = self.expander.pending.len();
            let after = self.push_operand(session, call, at + 1);
            self.stringize(session, call.place(token), start);
            return after;
        }
        let end = at + self.macros.pieces[at..].iter().take_while(|piece| piece.role != Role::OptionalEnd).count();
        let variable_arguments = call.arguments + call.variadic.map_or(0, usize::from);
        if !self.expanded_argument(session, variable_arguments).is_empty() {
            self.substitute(session, call, at + 2..end);
        }
        end + 1
    }

    #[inline]
    fn expanded_argument(&mut self, session: &mut Session, index: usize) -> Range<usize> {
        let Argument { written, expanded } = &self.expander.arguments[index];
        if let Some(expanded) = expanded {
            return expanded.clone();
        }
        let mut range = written.clone();
        let may_expand = |token: &Token| token.kind == Ident && self.macros.may_be_defined(token.name);
        if self.expander.argument_tokens[range.clone()].iter().any(may_expand) {
            range = self.expand_argument(session, range);
        }
        self.expander.arguments[index].expanded = Some(range.clone());
        range
    }

    fn expand_argument(&mut self, session: &mut Session, written: Range<usize>) -> Range<usize> {
        let start = self.expander.argument_tokens.len();
        let first = self.expander.argument_tokens[written.start];
        if self.charge(session, first, written.len()) {
            self.nested(session, first, |this, session| {
                this.expander.pending.push(BARRIER);
                this.expander.pending.extend(this.expander.argument_tokens[written].iter().rev());
                loop {
                    match this.next_expanded(session) {
                        Token { kind: Eof, .. } => break,
                        token => this.expander.argument_tokens.push(token),
                    }
                }
                this.expander.pending.pop();
                first
            });
        }
        start..self.expander.argument_tokens.len()
    }

    /// Joins the token at `right` on the stack to the one before it.
    fn paste(&mut self, session: &mut Session, operator: Token, right: usize) {
        let Expander { pending, spelling, .. } = &mut self.expander;
        let (first, second) = (pending[right - 1], pending[right]);
        spelling.clear();
        spelling.extend_from_slice(first.spelling(&session.names));
        spelling.extend_from_slice(second.spelling(&session.names));
        let cxx = session.options.language.cxx;
        let (kind, is_named) = if first.kind == Ident && second.kind == Ident {
            (Ident, true)
        } else {
            let scanned = Scanner { text: spelling, cxx }.token(0);
            if scanned.end != spelling.len() || scanned.kind == Unknown {
                let message = format!("pasting forms '{}', which is not one token", String::from_utf8_lossy(spelling));
                session.diagnostics.error(operator.span(), message);
                return;
            }
            (scanned.kind, scanned.is_alternative || matches!(scanned.kind, Ident | Number | Char | Str))
        };
        let name = if is_named { session.names.intern(spelling) } else { Name::EMPTY };
        let kind = named_operator(spelling).filter(|_| cxx).unwrap_or(kind);
        pending[right - 1] = operator.respelled(kind, name).spaced_like(first.flags);
        pending.remove(right);
        self.charge_spelling(session, operator);
    }

    /// Turns the tokens from `start` on the stack into one string literal.
    fn stringize(&mut self, session: &mut Session, operator: Token, start: usize) {
        let Expander { pending, spelling, .. } = &mut self.expander;
        spelling.clear();
        spelling.push(b'"');
        for (index, token) in pending.drain(start..).enumerate() {
            if spelling.len() / BYTES_PER_TOKEN > MAX_TOKENS_PER_USE {
                break;
            }
            if index > 0 && token.is_spaced() {
                spelling.push(b' ');
            }
            for &byte in token.spelling(&session.names) {
                match byte {
                    b'"' | b'\\' if matches!(token.kind, Str | Char) => spelling.extend([b'\\', byte]),
                    b'\n' => spelling.extend(b"\\n"),
                    _ => spelling.push(byte),
                }
            }
        }
        // A stray backslash at the end would escape the closing quote.
        if spelling.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            spelling.pop();
        }
        spelling.push(b'"');
        pending.push(operator.respelled(Str, session.names.intern(spelling)));
        self.charge_spelling(session, operator);
    }

    /// Spellings can double at each step too.
    fn charge_spelling(&mut self, session: &mut Session, at: Token) {
        self.charge(session, at, self.expander.spelling.len() / BYTES_PER_TOKEN);
    }
}
