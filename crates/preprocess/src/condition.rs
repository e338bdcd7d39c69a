//! The expression of an `#if` (C99 6.10.1).
//!
//! OpenCL reserves `long long` for 128 bits, which makes that the width of `intmax_t`, as in clang.

use oxcl_base::{Session, Warning};

use crate::{
    Preprocessor, Token,
    TokenKind::{self, *},
    literal,
    macros::Binding,
};

const MAX_DEPTH: u32 = 1024;

#[derive(Clone, Copy)]
struct Value {
    bits: i128,
    is_unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), is_unsigned: false }
    }
}

/// Each method returns `None` after it has reported an error.
struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    session: &'p mut Session,
    token: Token,
    depth: u32,
}

impl Preprocessor<'_> {
    /// Reads the rest of the directive as a condition. A faulty one is false.
    pub(crate) fn condition(&mut self, session: &mut Session) -> bool {
        self.expander.begin_use();
        let token = self.next_expanded(session);
        let mut evaluator = Evaluator { preprocessor: self, session, token, depth: 0 };
        let Some(value) = evaluator.expression(CONDITIONAL, true) else { return false };
        if evaluator.token.kind != Eof {
            evaluator.fail::<()>("expected an operator or the end of the condition");
            return false;
        }
        value.bits != 0
    }
}

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;
const UNARY: u8 = 13;

fn precedence(operator: TokenKind) -> u8 {
    match operator {
        Comma => COMMA,
        Question => CONDITIONAL,
        PipePipe => 3,
        AmpAmp => 4,
        Pipe => 5,
        Caret => 6,
        Amp => 7,
        EqEq | BangEq => 8,
        Less | Greater | LessEq | GreaterEq => 9,
        Shl | Shr => 10,
        Plus | Minus => 11,
        Star | Slash | Percent => 12,
        _ => 0,
    }
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        let next = self.preprocessor.next_expanded(self.session);
        std::mem::replace(&mut self.token, next)
    }

    fn fail<T>(&mut self, message: &str) -> Option<T> {
        self.session.diagnostics.error(self.token.span(), message);
        None
    }

    fn expect(&mut self, kind: TokenKind) -> Option<Token> {
        if self.token.kind != kind {
            return self.fail(&format!("expected '{}' in the condition", kind.spelling()));
        }
        Some(self.advance())
    }

    /// Reads operators that bind at least as tightly as `lowest`. What is not `live` may divide by zero.
    fn expression(&mut self, lowest: u8, live: bool) -> Option<Value> {
        if self.depth == MAX_DEPTH {
            return self.fail("the condition nests more than 1,024 deep");
        }
        self.depth += 1;
        let mut left = self.operand(live)?;
        while precedence(self.token.kind) >= lowest {
            let operator = self.advance();
            let holds = left.bits != 0;
            left = if operator.kind == Question {
                let then = self.expression(COMMA, live && holds)?;
                self.expect(Colon)?;
                let otherwise = self.expression(CONDITIONAL, live && !holds)?;
                let bits = if holds { then.bits } else { otherwise.bits };
                Value { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned }
            } else {
                let is_decided = operator.kind == AmpAmp && !holds || operator.kind == PipePipe && holds;
                let right = self.expression(precedence(operator.kind) + 1, live && !is_decided)?;
                if live && right.bits == 0 && matches!(operator.kind, Slash | Percent) {
                    self.session.diagnostics.error(operator.span(), "division by zero in the condition");
                    return None;
                }
                apply(operator.kind, left, right)
            };
        }
        self.depth -= 1;
        Some(left)
    }

    fn operand(&mut self, live: bool) -> Option<Value> {
        let token = self.token;
        let value = match token.kind {
            Plus | Minus | Tilde | Bang => {
                self.advance();
                let operand = self.expression(UNARY, live)?;
                return Some(match token.kind {
                    Plus => operand,
                    Minus => Value { bits: operand.bits.wrapping_neg(), ..operand },
                    Tilde => Value { bits: !operand.bits, ..operand },
                    _ => (operand.bits == 0).into(),
                });
            }
            LParen => {
                self.advance();
                let value = self.expression(COMMA, live)?;
                self.expect(RParen)?;
                return Some(value);
            }
            Number => match literal::integer(self.session.names.bytes(token.name)) {
                Ok(it) => Value { bits: it.value as i128, is_unsigned: it.is_unsigned || it.value > i128::MAX as u128 },
                Err(literal::IntegerError::Floating) => {
                    return self.fail("a condition cannot hold a floating constant");
                }
                Err(error) => return self.fail(&error.to_string()),
            },
            Char => Value { bits: literal::char_value(self.session, token)?.value.into(), is_unsigned: false },
            Ident => return self.identifier(live),
            Eof => return self.fail("expected a value in the condition"),
            _ => return self.fail("this cannot start a value in a condition"),
        };
        self.advance();
        Some(value)
    }

    fn identifier(&mut self, live: bool) -> Option<Value> {
        let token = self.token;
        let value = match self.session.names.bytes(token.name) {
            b"defined" => self.defined()?,
            b"true" => true,
            b"false" => false,
            _ => {
                self.advance();
                let name = self.session.names.text(token.name);
                if self.token.kind == LParen {
                    self.session
                        .diagnostics
                        .error(token.span(), format!("function-like macro '{name}' is not defined"));
                    return None;
                }
                if live && self.session.diagnostics.is_enabled(Warning::Undef) {
                    let message = format!("'{name}' is not defined, and counts as 0");
                    self.session.diagnostics.warn(Warning::Undef, token.span(), message);
                }
                return Some(false.into());
            }
        };
        self.advance();
        Some(value.into())
    }

    fn defined(&mut self) -> Option<bool> {
        self.token = self.preprocessor.next_unexpanded(self.session);
        let has_parentheses = self.token.kind == LParen;
        if has_parentheses {
            self.token = self.preprocessor.next_unexpanded(self.session);
        }
        if self.token.kind != Ident {
            return self.fail("expected the name of a macro after 'defined'");
        }
        let is_defined = self.preprocessor.binding(self.session, self.token.name) != Binding::Undefined;
        if has_parentheses {
            self.token = self.preprocessor.next_unexpanded(self.session);
            if self.token.kind != RParen {
                return self.fail("missing ')' after 'defined'");
            }
        }
        Some(is_defined)
    }
}

fn apply(operator: TokenKind, left: Value, right: Value) -> Value {
    let (a, b, is_unsigned) = (left.bits, right.bits, left.is_unsigned || right.is_unsigned);
    let order = if is_unsigned { (a as u128).cmp(&(b as u128)) } else { a.cmp(&b) };
    let count = (b as u128).min(127) as u32;
    let bits = match operator {
        Comma => return right,
        AmpAmp => return (a != 0 && b != 0).into(),
        PipePipe => return (a != 0 || b != 0).into(),
        EqEq => return order.is_eq().into(),
        BangEq => return order.is_ne().into(),
        Less => return order.is_lt().into(),
        Greater => return order.is_gt().into(),
        LessEq => return order.is_le().into(),
        GreaterEq => return order.is_ge().into(),
        Shl => return Value { bits: if b as u128 > 127 { 0 } else { a << count }, ..left },
        Shr if left.is_unsigned => return Value { bits: (a as u128 >> count) as i128, ..left },
        Shr => return Value { bits: a >> count, ..left },
        Slash | Percent if b == 0 => 0,
        Slash if is_unsigned => (a as u128 / b as u128) as i128,
        Percent if is_unsigned => (a as u128 % b as u128) as i128,
        Slash => a.wrapping_div(b),
        Percent => a.wrapping_rem(b),
        Star => a.wrapping_mul(b),
        Plus => a.wrapping_add(b),
        Minus => a.wrapping_sub(b),
        Amp => a & b,
        Pipe => a | b,
        _ => a ^ b,
    };
    Value { bits, is_unsigned }
}
