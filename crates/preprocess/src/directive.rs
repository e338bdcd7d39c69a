//! Directives (C99 6.10): which one a line holds, conditional groups, `#line` and `#error`.

use oxcl_base::{Name, Session, Span, Warning, nearest};

use crate::{Preprocessor, Token, TokenKind::*, literal, macros::Binding};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Define,
    Undef,
    Include,
    IncludeNext,
    Line,
    Error,
    Warning,
    Pragma,
    Ident,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    NotDefined,
}

const COMMON_DIRECTIVES: [&str; 12] =
    ["if", "ifdef", "ifndef", "elif", "else", "endif", "define", "undef", "include", "line", "error", "pragma"];

impl Directive {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"if" => Self::If(Test::Expression),
            b"ifdef" => Self::If(Test::Defined),
            b"ifndef" => Self::If(Test::NotDefined),
            b"elif" => Self::Elif(Test::Expression),
            b"elifdef" => Self::Elif(Test::Defined),
            b"elifndef" => Self::Elif(Test::NotDefined),
            b"else" => Self::Else,
            b"endif" => Self::Endif,
            b"define" => Self::Define,
            b"undef" => Self::Undef,
            b"include" => Self::Include,
            b"include_next" => Self::IncludeNext,
            b"line" => Self::Line,
            b"error" => Self::Error,
            b"warning" => Self::Warning,
            b"pragma" => Self::Pragma,
            b"ident" | b"sccs" => Self::Ident,
            _ => return None,
        })
    }
}

/// An `#if` whose `#endif` has not been reached.
pub(crate) struct Conditional {
    pub span: Span,
    was_taken: bool,
    has_else: bool,
    /// The macro that an `#ifndef` at the very start of a file tests, while the group may be an include guard.
    guard: Option<Name>,
}

impl Preprocessor<'_> {
    /// Carries out the directive that starts with `hash`. Among the arguments of a macro there is no `out`.
    pub(crate) fn directive(&mut self, session: &mut Session, hash: Token, out: Option<&mut Vec<Token>>) {
        self.lexer.in_directive = true;
        let word = self.lexer.next(session);
        let directive = Directive::named(session.names.bytes(word.name)).filter(|_| word.kind == Ident);
        match (directive, out) {
            (Some(Directive::If(test)), _) => self.open_conditional(session, hash, word, test),
            (Some(branch @ (Directive::Elif(_) | Directive::Else | Directive::Endif)), _) => {
                if !self.continue_conditional(session, word, branch) {
                    self.skip_group(session);
                }
            }
            (Some(Directive::Define), _) => self.define(session),
            (Some(Directive::Undef), _) => self.undefine(session),
            (Some(kind @ (Directive::Include | Directive::IncludeNext)), Some(_)) => {
                return self.include(session, word, kind == Directive::IncludeNext);
            }
            (Some(Directive::Pragma), Some(out)) => self.pragma(session, hash.span().to(word.span()), out),
            (Some(Directive::Include | Directive::IncludeNext | Directive::Pragma), None) => {
                let message =
                    format!("'#{}' cannot stand among the arguments of a macro", session.names.text(word.name));
                session.diagnostics.error(word.span(), message);
            }
            (Some(Directive::Line), _) => {
                let number = self.next_expanded(session);
                self.line(session, number, false);
            }
            (Some(Directive::Error), _) => _ = session.diagnostics.error(word.span(), self.lexer.rest_of_line()),
            (Some(Directive::Warning), _) => {
                session.diagnostics.warn(Warning::WarningDirective, word.span(), self.lexer.rest_of_line());
            }
            (Some(Directive::Ident), _) => {}
            (None, _) if word.kind == Eof => {}
            (None, _) if word.kind == Number => self.line(session, word, true),
            (None, _) => {
                let meant = nearest(&session.names.text(word.name), COMMON_DIRECTIVES);
                let error = session.diagnostics.error(word.span(), "invalid preprocessing directive");
                if let Some(meant) = meant {
                    error.help(format!("did you mean '#{meant}'?")).fix(word.span(), meant);
                }
            }
        }
        self.end_directive();
    }

    /// Drops what is left of the directive.
    pub(crate) fn end_directive(&mut self) {
        while self.next_pending().is_some() {}
        self.lexer.skip_line();
        self.lexer.in_directive = false;
    }

    pub(crate) fn expect_end(&mut self, session: &mut Session, directive: &str) {
        let extra = self.next_unexpanded(session);
        if extra.kind != Eof {
            session.diagnostics.warn(Warning::ExtraTokens, extra.span(), format!("extra tokens after #{directive}"));
        }
    }

    fn open_conditional(&mut self, session: &mut Session, hash: Token, word: Token, test: Test) {
        let (holds, tested) = self.test(session, test);
        let guard = tested.filter(|_| test == Test::NotDefined && self.includes.is_first_token(hash));
        let conditional = Conditional { span: word.span(), was_taken: holds, has_else: false, guard };
        self.includes.conditionals.push(conditional);
        if !holds {
            self.skip_group(session);
        }
    }

    /// Whether the condition holds, and the macro that it names.
    fn test(&mut self, session: &mut Session, test: Test) -> (bool, Option<Name>) {
        if test == Test::Expression {
            return (self.condition(session), None);
        }
        let Some(name) = self.macro_name(session) else { return (false, None) };
        self.expect_end(session, if test == Test::Defined { "ifdef" } else { "ifndef" });
        let is_defined = self.binding(session, name.name) != Binding::Undefined;
        (is_defined == (test == Test::Defined), Some(name.name))
    }

    /// Carries out `#elif`, `#else` or `#endif`, and returns whether the text after it is active.
    fn continue_conditional(&mut self, session: &mut Session, word: Token, branch: Directive) -> bool {
        let Some(mut conditional) = self.includes.pop_conditional() else {
            session.diagnostics.error(word.span(), format!("#{} without #if", session.names.text(word.name)));
            return true;
        };
        if branch == Directive::Endif {
            self.expect_end(session, "endif");
            if let Some(guard) = conditional.guard {
                self.note_guard(guard);
            }
            return true;
        }
        if conditional.has_else {
            session.diagnostics.error(word.span(), format!("#{} after #else", session.names.text(word.name)));
        }
        let is_active = match branch {
            Directive::Elif(test) => {
                if test != Test::Expression {
                    let message = format!("'#{}' is a C23 extension", session.names.text(word.name));
                    session.diagnostics.warn(Warning::C23Extensions, word.span(), message);
                }
                !conditional.was_taken && self.test(session, test).0
            }
            _ => {
                self.expect_end(session, "else");
                conditional.has_else = true;
                !conditional.was_taken
            }
        };
        conditional.was_taken |= is_active;
        conditional.guard = None;
        self.includes.conditionals.push(conditional);
        is_active
    }

    /// From within a directive, skips to the end of the directive that makes the text active again.
    fn skip_group(&mut self, session: &mut Session) {
        let (mut depth, mut start) = (0u32, None);
        loop {
            self.end_directive();
            let first = *start.get_or_insert(self.lexer.at);
            if !self.lexer.skip_to_directive() {
                return self.skipped.push(self.lexer.span(first, self.lexer.at));
            }
            let directive = match self.lexer.directive_word() {
                Some(word) => Directive::named(word),
                None => {
                    let word = self.lexer.clone().next(session);
                    Directive::named(session.names.bytes(word.name))
                }
            };
            match directive {
                Some(Directive::If(_)) => depth += 1,
                Some(Directive::Endif) if depth > 0 => depth -= 1,
                Some(branch @ (Directive::Elif(_) | Directive::Else | Directive::Endif)) if depth == 0 => {
                    self.skipped.push(self.lexer.span(first, self.lexer.at));
                    start = None;
                    let word = self.lexer.next(session);
                    if self.continue_conditional(session, word, branch) {
                        return;
                    }
                }
                _ => {}
            }
        }
    }

    /// `#line 10 "name"`, or the marker `# 10 "name" 1` that `-E` writes.
    fn line(&mut self, session: &mut Session, number: Token, is_marker: bool) {
        let digits = session.names.text(number.name);
        let Some(line) = digits.parse().ok().filter(|_| number.kind == Number) else {
            session.diagnostics.error(number.span(), "#line needs a line number in decimal digits");
            return;
        };
        let file = self.next_expanded(session);
        let name = match file.kind {
            Eof => None,
            Str => {
                let mut name = Vec::new();
                literal::string_bytes(session, file, &mut name);
                Some(String::from_utf8_lossy(&name).into_owned())
            }
            _ => {
                session.diagnostics.error(file.span(), "the file name after #line must be a string literal");
                return;
            }
        };
        if !is_marker {
            self.expect_end(session, "line");
        }
        self.lexer.skip_line();
        session.sources.add_line_directive(self.lexer.span(self.lexer.at, self.lexer.at).start, line, name);
    }
}
