//! Operators (C99 6.5), the binary ones by precedence climbing.

use oxcl_ast::{BinaryOp as B, ExprId, LogicalOp, QualType};
use oxcl_base::Span;
use oxcl_preprocess::TokenKind as T;
use smallvec::SmallVec;

use crate::{
    Sema,
    check::{Infix, Measure, Prefix},
    keyword::Keyword as K,
    tokens::Parse,
};

pub(crate) type Arguments = SmallVec<[ExprId; 8]>;

const COMMA: u8 = 1;
const ASSIGNMENT: u8 = 2;
const CONDITIONAL: u8 = 3;

/// An operator and its precedence.
#[inline]
pub(crate) fn infix(kind: T) -> Option<(Infix, u8)> {
    let (binary, update) = (|op, precedence| (Infix::Binary(op), precedence), |op| (Infix::Update(op), ASSIGNMENT));
    Some(match kind {
        T::Comma => (Infix::Comma, COMMA),
        T::Eq => (Infix::Assign, ASSIGNMENT),
        T::PlusEq => update(B::Add),
        T::MinusEq => update(B::Sub),
        T::StarEq => update(B::Mul),
        T::SlashEq => update(B::Div),
        T::PercentEq => update(B::Rem),
        T::ShlEq => update(B::Shl),
        T::ShrEq => update(B::Shr),
        T::AmpEq => update(B::And),
        T::PipeEq => update(B::Or),
        T::CaretEq => update(B::Xor),
        T::PipePipe => (Infix::Logical(LogicalOp::Or), 4),
        T::AmpAmp => (Infix::Logical(LogicalOp::And), 5),
        T::Pipe => binary(B::Or, 6),
        T::Caret => binary(B::Xor, 7),
        T::Amp => binary(B::And, 8),
        T::EqEq => binary(B::Eq, 9),
        T::BangEq => binary(B::Ne, 9),
        T::Less => binary(B::Lt, 10),
        T::LessEq => binary(B::Le, 10),
        T::Greater => binary(B::Gt, 10),
        T::GreaterEq => binary(B::Ge, 10),
        T::Shl => binary(B::Shl, 11),
        T::Shr => binary(B::Shr, 11),
        T::Plus => binary(B::Add, 12),
        T::Minus => binary(B::Sub, 12),
        T::Star => binary(B::Mul, 13),
        T::Slash => binary(B::Div, 13),
        T::Percent => binary(B::Rem, 13),
        _ => return None,
    })
}

#[inline]
fn prefix(kind: T) -> Option<Prefix> {
    Some(match kind {
        T::Plus => Prefix::Plus,
        T::Minus => Prefix::Minus,
        T::Tilde => Prefix::Complement,
        T::Bang => Prefix::Not,
        T::Star => Prefix::Deref,
        T::Amp => Prefix::AddressOf,
        T::PlusPlus => Prefix::Step(B::Add),
        T::MinusMinus => Prefix::Step(B::Sub),
        _ => return None,
    })
}

impl Sema<'_, '_> {
    pub(crate) fn expression(&mut self) -> Parse<ExprId> {
        self.binary_expression(COMMA)
    }

    pub(crate) fn assignment_expression(&mut self) -> Parse<ExprId> {
        self.binary_expression(ASSIGNMENT)
    }

    pub(crate) fn conditional_expression(&mut self) -> Parse<ExprId> {
        self.binary_expression(CONDITIONAL)
    }

    /// An expression whose operators bind at least as tightly as `lowest`.
    fn binary_expression(&mut self, lowest: u8) -> Parse<ExprId> {
        let mut left = self.cast_expression()?;
        if self.cxx {
            left = self.member_pointer_operators(left)?;
        }
        loop {
            if self.at(T::Question) && lowest <= CONDITIONAL {
                left = self.nested(|this| this.conditional_branches(left))?;
                continue;
            }
            let Some((op, precedence)) = infix(self.token().kind).filter(|&(_, precedence)| precedence >= lowest)
            else {
                return Ok(left);
            };
            if self.cxx && self.ends_operand() {
                return Ok(left);
            }
            self.count_operator()?;
            let span = self.bump();
            let right = match precedence {
                ASSIGNMENT if self.cxx && self.at(T::LBrace) => self.braced_list()?,
                ASSIGNMENT => self.nested(Self::assignment_expression)?,
                _ => self.binary_expression(precedence + 1)?,
            };
            self.warn_about_operator(op, left, right, span);
            left = self.build_infix(op, left, right, span);
        }
    }

    fn conditional_branches(&mut self, condition: ExprId) -> Parse<ExprId> {
        let question = self.bump();
        let then = if self.at(T::Colon) { None } else { Some(self.expression()?) };
        if !self.eat(T::Colon) {
            return Err(self.expected("':' to go with the '?'"));
        }
        let otherwise = if self.cxx { self.last_operand()? } else { self.conditional_expression()? };
        Ok(match then {
            Some(then) => self.build_conditional(condition, then, otherwise, question),
            None => self.build_fallback(condition, otherwise, question),
        })
    }

    pub(crate) fn cast_expression(&mut self) -> Parse<ExprId> {
        let (kind, span) = (self.token().kind, self.span());
        let operand = match kind {
            T::Ident => match self.keyword() {
                None | Some(K::Cxx(_)) if self.cxx => self.cxx_primary()?,
                None => self.identifier()?,
                Some(K::Sizeof) => return self.nested(|this| this.measure(Measure::Size)),
                Some(K::Alignof) => return self.nested(|this| this.measure(Measure::Align)),
                Some(K::VecStep) => return self.nested(|this| this.measure(Measure::VecStep)),
                Some(keyword) if self.cxx && keyword.begins_type() => self.cxx_primary()?,
                Some(keyword) => self.nested(|this| this.keyword_expression(keyword))?,
            },
            T::ColonColon | T::LBracket if self.cxx => self.cxx_primary()?,
            T::Number => {
                let name = self.token().name;
                self.bump();
                self.build_number(name, span)
            }
            T::LParen if self.at_parenthesized_type() => return self.nested(Self::cast),
            T::LParen => self.nested(Self::parenthesized)?,
            _ => match prefix(kind) {
                Some(op) => {
                    self.bump();
                    if self.cxx
                        && op == Prefix::AddressOf
                        && let Some(pointer) = self.member_address(span)
                    {
                        return Ok(pointer);
                    }
                    let operand = self.nested(Self::cast_expression)?;
                    return Ok(self.build_prefix(op, operand, span));
                }
                None => self.other_primary()?,
            },
        };
        self.postfix(operand)
    }

    #[inline]
    fn at_parenthesized_type(&mut self) -> bool {
        if self.cxx {
            return self.at_parenthesized_type_id();
        }
        let next = self.peek(1);
        self.at(T::LParen) && self.begins_type(next)
    }

    pub(crate) fn parenthesized_type(&mut self) -> Parse<(QualType, Span)> {
        let open = self.bump();
        let ty = self.type_name()?;
        Ok((ty, open.to(self.close(T::RParen, open)?)))
    }

    /// A cast, a compound literal or a vector literal.
    fn cast(&mut self) -> Parse<ExprId> {
        let (ty, span) = self.parenthesized_type()?;
        if self.at(T::LBrace) {
            return self.compound_literal(ty, span);
        }
        if (self.unit.types.is_vector(ty) || (self.cxx && self.at_dependent_vector_literal(ty)))
            && self.at(T::LParen)
            && !self.at_parenthesized_type()
            && self.peek(1).kind != T::LBrace
        {
            let parts = self.arguments()?;
            let literal = self.build_vector_literal(ty, &parts, self.since(span));
            return self.postfix(literal);
        }
        let operand = self.cast_expression()?;
        Ok(self.build_cast(ty, operand, self.since(span)))
    }

    fn compound_literal(&mut self, ty: QualType, span: Span) -> Parse<ExprId> {
        let list = self.braced_list()?;
        let literal = self.build_compound_literal(ty, list, self.since(span));
        self.postfix(literal)
    }

    /// `sizeof`, `_Alignof` or `vec_step`.
    fn measure(&mut self, measure: Measure) -> Parse<ExprId> {
        let start = self.bump();
        if self.cxx && self.at(T::Ellipsis) {
            return self.pack_size(start);
        }
        let operand = if self.at_parenthesized_type() {
            let (ty, span) = self.parenthesized_type()?;
            if !self.at(T::LBrace) {
                return Ok(self.build_measure(measure, ty, self.since(start)));
            }
            self.compound_literal(ty, span)?
        } else {
            self.unevaluated(Self::cast_expression)?
        };
        Ok(self.build_measure_of(measure, operand, self.since(start)))
    }

    #[inline]
    fn postfix(&mut self, mut operand: ExprId) -> Parse<ExprId> {
        while matches!(self.token().kind, T::LBracket | T::LParen | T::Dot | T::Arrow | T::PlusPlus | T::MinusMinus) {
            self.count_operator()?;
            operand = self.nested(|this| this.postfix_operator(operand))?;
        }
        Ok(operand)
    }

    fn postfix_operator(&mut self, operand: ExprId) -> Parse<ExprId> {
        let kind = self.token().kind;
        if kind == T::LParen {
            let args = self.arguments()?;
            return Ok(self.build_call(operand, &args, self.since(self.span_of(operand))));
        }
        let span = self.bump();
        Ok(match kind {
            T::LBracket => {
                let index = if self.cxx && self.at(T::LBrace) { self.braced_list()? } else { self.expression()? };
                let close = self.close(T::RBracket, span)?;
                self.build_index(operand, index, span.to(close))
            }
            T::PlusPlus => self.build_postfix(B::Add, operand, span),
            T::MinusMinus => self.build_postfix(B::Sub, operand, span),
            _ if self.cxx => self.member_access(operand, kind == T::Arrow, span)?,
            _ => {
                let (name, name_span) = self.name("a member's name")?;
                self.index_member_lookup(name, self.ty(operand));
                let member = self.build_member(operand, kind == T::Arrow, name, name_span);
                self.index_member(name, name_span, member);
                member
            }
        })
    }

    /// `( a, b, ... )`.
    pub(crate) fn arguments(&mut self) -> Parse<Arguments> {
        let open = self.bump();
        let mut args = Arguments::new();
        let mut more = !self.at(T::RParen);
        while more {
            match self.cxx {
                true => self.expression_element(Self::initializer, &mut args)?,
                false => args.push(self.assignment_expression()?),
            }
            more = self.eat(T::Comma);
        }
        self.close(T::RParen, open)?;
        Ok(args)
    }
}
