//! A position in the tokens of a definition file.

use oxcl_base::{Diagnostic, Loc, Span};

use super::{
    Result, error,
    lexer::{self, Kind, Token},
};

pub struct Cursor<'s> {
    tokens: Vec<Token<'s>>,
    pub position: usize,
}

impl<'s> Cursor<'s> {
    pub fn new(source: &'s [u8], start: Loc) -> Result<Self> {
        Ok(Self { tokens: lexer::tokens(source, start)?, position: 0 })
    }

    pub fn peek(&self) -> Token<'s> {
        self.tokens[self.position]
    }

    pub fn peek_second(&self) -> Token<'s> {
        self.tokens[(self.position + 1).min(self.tokens.len() - 1)]
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    pub fn at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    pub fn next(&mut self) -> Token<'s> {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    /// From `first` to the last token read.
    pub fn since(&self, first: Span) -> Span {
        first.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let token = self.peek();
        match token.kind {
            Kind::End => error(token.span, format!("expected {what}, but the file ends")),
            _ => error(token.span, format!("expected {what}, found '{}'", token.text)),
        }
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    pub fn word(&mut self, what: &str) -> Result<Token<'s>> {
        if self.peek().kind == Kind::Word { Ok(self.next()) } else { Err(self.expected(what)) }
    }

    pub fn identifier(&mut self, what: &str) -> Result<Token<'s>> {
        if lexer::is_identifier(self.peek().text) { Ok(self.next()) } else { Err(self.expected(what)) }
    }

    /// The tokens up to one of `stops` outside all brackets, or up to a closing bracket with no partner.
    pub fn balanced(&mut self, stops: &[&str]) -> Vec<Token<'s>> {
        let start = self.position;
        let mut depth = 0_usize;
        while !self.at_end() {
            match self.peek().text {
                text if depth == 0 && stops.contains(&text) => break,
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth == 0 => break,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            self.position += 1;
        }
        self.tokens[start..self.position].to_vec()
    }

    pub fn is_group_at(&self, position: usize) -> bool {
        matches!(self.tokens[position].text, "if" | "{")
    }

    /// Moves past the statement that starts at `start`, which has an error.
    pub fn skip_statement(&mut self, start: usize) {
        self.position = start;
        let mut depth = 0_usize;
        while !self.at_end() && (depth > 0 || !self.at("}")) {
            match self.next().text {
                "{" => depth += 1,
                "}" if depth > 1 => depth -= 1,
                "}" => {
                    self.eat(";");
                    return;
                }
                ";" if depth == 0 => return,
                _ => {}
            }
        }
    }
}
