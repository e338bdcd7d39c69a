//! The parser's view of the tokens: a buffer that is filled on demand and can be rewound.

use oxcl_base::{Name, Span};
use oxcl_preprocess::{Token, TokenKind as T};

use crate::{Sema, keyword::Keyword};

/// A syntax error has been reported, and the parser is unwinding to a place where it can go on.
pub(crate) struct SyntaxError;

pub(crate) type Parse<R> = Result<R, SyntaxError>;

pub(crate) struct Tokens {
    buffer: Vec<Token>,
    at: Cursor,
}

/// A place in the buffer.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    current: Token,
    /// The index of the token after `current`.
    next: usize,
    previous: Span,
}

impl Cursor {
    pub fn token(self) -> Token {
        self.current
    }

    /// Where it is among all the tokens, in C++, which keeps them.
    pub fn index(self) -> usize {
        self.next
    }
}

impl Default for Tokens {
    fn default() -> Self {
        let current = Token::new(T::Eof, Name::EMPTY, Span::NONE);
        Self { buffer: Vec::new(), at: Cursor { current, next: 0, previous: Span::NONE } }
    }
}

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn token(&self) -> Token {
        self.tokens.at.current
    }

    #[inline]
    pub(crate) fn at(&self, kind: T) -> bool {
        self.token().kind == kind
    }

    #[inline]
    pub(crate) fn span(&self) -> Span {
        self.token().span()
    }

    /// The span of the token before the current one.
    #[inline]
    pub(crate) fn previous(&self) -> Span {
        self.tokens.at.previous
    }

    /// From `start` to the last token consumed.
    #[inline]
    pub(crate) fn since(&self, start: Span) -> Span {
        start.to(self.previous())
    }

    #[inline]
    pub(crate) fn keyword_of(&self, token: Token) -> Option<Keyword> {
        if token.kind == T::Ident { self.keywords.get(token.name) } else { None }
    }

    #[inline]
    pub(crate) fn keyword(&self) -> Option<Keyword> {
        self.keyword_of(self.token())
    }

    #[inline]
    pub(crate) fn at_keyword(&self, keyword: Keyword) -> bool {
        self.keyword() == Some(keyword)
    }

    /// At an identifier that is no keyword.
    #[inline]
    pub(crate) fn at_name(&self) -> bool {
        self.at(T::Ident) && self.keyword().is_none()
    }

    /// The token `distance` after the current one.
    #[inline]
    pub(crate) fn peek(&mut self, distance: usize) -> Token {
        let index = self.tokens.at.next + distance - 1;
        match self.tokens.buffer.get(index) {
            Some(&token) => token,
            None => self.fill_to(index),
        }
    }

    #[inline(never)]
    fn fill_to(&mut self, index: usize) -> Token {
        while self.tokens.buffer.len() <= index {
            self.preprocessor.fill(self.session, &mut self.tokens.buffer);
        }
        self.tokens.buffer[index]
    }

    /// Consumes the current token, and returns its span.
    #[inline]
    pub(crate) fn bump(&mut self) -> Span {
        let (previous, current) = (self.span(), self.peek(1));
        self.tokens.at = Cursor { current, next: self.tokens.at.next + 1, previous };
        previous
    }

    #[inline]
    pub(crate) fn eat(&mut self, kind: T) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    pub(crate) fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.bump();
        }
        found
    }

    /// Consumes a token that must follow the previous one, and so is missed just after that.
    #[inline]
    pub(crate) fn expect(&mut self, kind: T, context: &str) -> Parse<Span> {
        if self.at(kind) { Ok(self.bump()) } else { Err(self.missing(kind, context)) }
    }

    #[cold]
    fn missing(&mut self, kind: T, context: &str) -> SyntaxError {
        let (after, spelling) = (self.previous().after(), kind.spelling());
        if self.at(T::Unknown) {
            return self.expected(&format!("'{spelling}'"));
        }
        let gap = if context.is_empty() { "" } else { " " };
        let diagnostic = error!(self, after, "expected '{spelling}'{gap}{context}");
        if kind == T::Semi {
            diagnostic.fix(after, spelling);
        }
        SyntaxError
    }

    /// Consumes a `;`. If it is missing at the end of a line, goes on as though it were there.
    #[inline]
    pub(crate) fn expect_semicolon(&mut self, context: &str) -> Parse<()> {
        if self.eat(T::Semi) {
            return Ok(());
        }
        if matches!(self.token().kind, T::RParen | T::RBracket) && self.peek(1).kind == T::Semi {
            let (stray, spelling) = (self.span(), self.token().kind.spelling());
            error!(self, stray, "'{spelling}' before ';' closes nothing").fix(stray, "");
            self.bump();
            self.bump();
            return Ok(());
        }
        let error = self.missing(T::Semi, context);
        if self.token().starts_line() || self.at(T::RBrace) { Ok(()) } else { Err(error) }
    }

    /// Consumes the first character of the current token, which leaves one of kind `rest`.
    pub(crate) fn split_token(&mut self, rest: T) {
        let (span, at) = (self.span(), &mut self.tokens.at);
        let middle = span.start.offset(1).min(span.end);
        (at.previous, at.current) =
            (Span { end: middle, ..span }, Token::new(rest, Name::EMPTY, Span { start: middle, ..span }));
    }

    /// Goes on as though a `;` stood before the current token.
    #[cold]
    pub(crate) fn assume_semicolon(&mut self) {
        let at = &mut self.tokens.at;
        (at.current, at.next) = (Token::new(T::Semi, Name::EMPTY, at.previous.after()), at.next - 1);
    }

    /// Consumes an opening bracket that the grammar demands here.
    #[inline]
    pub(crate) fn open(&mut self, kind: T) -> Parse<Span> {
        if self.at(kind) { Ok(self.bump()) } else { Err(self.expected(&format!("'{}'", kind.spelling()))) }
    }

    /// Consumes the bracket that closes the one at `open`.
    #[inline]
    pub(crate) fn close(&mut self, kind: T, open: Span) -> Parse<Span> {
        if self.at(kind) { Ok(self.bump()) } else { Err(self.unclosed(kind, open)) }
    }

    #[cold]
    fn unclosed(&mut self, kind: T, open: Span) -> SyntaxError {
        let (spelling, found) = (kind.spelling(), self.describe_token());
        error!(self, self.span(), "expected '{spelling}', found {found}").note(open, "to close this bracket");
        SyntaxError
    }

    #[cold]
    pub(crate) fn expected(&mut self, what: &str) -> SyntaxError {
        let found = self.describe_token();
        error!(self, self.span(), "expected {what}, found {found}");
        SyntaxError
    }

    fn describe_token(&self) -> String {
        let token = self.token();
        match token.kind {
            T::Eof => "the end of the file".to_owned(),
            T::Pragma => "a pragma".to_owned(),
            T::PragmaEnd => "the end of the pragma".to_owned(),
            T::Str => "a string".to_owned(),
            T::Ident if self.keyword().is_some() => text!(self, "the keyword {}", token.name),
            T::Unknown => token.describe_stray(&self.session.names),
            T::Ident | T::Number | T::Char => text!(self, "{}", token.name),
            kind => format!("'{}'", kind.spelling()),
        }
    }

    pub(crate) fn name(&mut self, what: &str) -> Parse<(Name, Span)> {
        if self.at_name() { Ok((self.token().name, self.bump())) } else { Err(self.expected(what)) }
    }

    #[inline]
    pub(crate) fn cursor(&self) -> Cursor {
        self.tokens.at
    }

    pub(crate) fn rewind(&mut self, cursor: Cursor) {
        self.tokens.at = cursor;
    }

    /// Forgets the tokens before the current one, so that the buffer stays in the cache. No cursor survives this.
    pub(crate) fn release_tokens(&mut self) {
        let consumed = self.tokens.at.next - 1;
        if consumed > self.tokens.buffer.len() / 2 {
            self.tokens.buffer.drain(..consumed);
            self.tokens.at.next = 1;
        }
    }

    /// Goes on in `tokens`, once the file has been read to its end.
    pub(crate) fn continue_with(&mut self, tokens: Vec<Token>) {
        self.tokens.at.next = self.tokens.buffer.len();
        self.tokens.buffer.extend(tokens);
        self.bump();
    }

    /// Whether nothing more is to be parsed.
    #[inline]
    pub(crate) fn at_end(&self) -> bool {
        self.at(T::Eof) || self.session.diagnostics.is_stopped()
    }

    /// Consumes one token or, at an opening bracket, everything up to its partner.
    pub(crate) fn skip_balanced(&mut self) {
        let mut depth = 0_usize;
        while !self.at(T::Eof) {
            match self.token().kind {
                T::LParen | T::LBracket | T::LBrace => depth += 1,
                T::RParen | T::RBracket | T::RBrace => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.bump();
            if depth == 0 {
                break;
            }
        }
    }

    /// After a syntax error in the statement or declaration that began at `start`, skips to its end: past a `;`
    /// or a block, or up to the `}` of whatever holds it.
    #[cold]
    pub(crate) fn skip_construct(&mut self, start: Cursor) {
        let failed_at = self.tokens.at.next;
        self.rewind(start);
        let (mut braces, mut parentheses) = (0_usize, 0_usize);
        let is_loop = self.at_keyword(Keyword::For);
        while !self.at_end() {
            let (kind, is_past) = (self.token().kind, self.tokens.at.next >= failed_at);
            match kind {
                T::LBrace => braces += 1,
                T::RBrace if braces == 0 && is_past => return,
                T::RBrace => braces = braces.saturating_sub(1),
                T::LParen => parentheses += 1,
                T::RParen => parentheses = parentheses.saturating_sub(1),
                _ => {}
            }
            self.bump();
            let ends = match kind {
                T::Semi => !is_loop || parentheses == 0,
                T::RBrace => self.token().starts_line() || self.at(T::RBrace),
                _ => false,
            };
            if ends && is_past && braces == 0 && !self.at_keyword(Keyword::Else) {
                return;
            }
        }
    }

    /// After a syntax error inside the parentheses at `open`, skips past them. Fails if the statement ends first.
    #[cold]
    pub(crate) fn skip_parentheses(&mut self, open: Cursor) -> Parse<()> {
        let failed_at = self.cursor();
        self.rewind(open);
        self.bump();
        while !matches!(self.token().kind, T::RParen | T::Semi | T::LBrace | T::RBrace | T::Eof) {
            self.skip_balanced();
        }
        if self.tokens.at.next >= failed_at.next && self.eat(T::RParen) {
            return Ok(());
        }
        self.rewind(failed_at);
        Err(SyntaxError)
    }
}
