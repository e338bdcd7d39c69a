//! GNU inline assembly. The back end judges the text and the constraints.

use oxcl_ast::{Asm, AsmOperand, StmtKind};
use oxcl_base::Name;
use oxcl_preprocess::TokenKind as T;

use crate::{Sema, keyword::Keyword as K, tokens::Parse};

impl Sema<'_, '_> {
    pub(super) fn asm_statement(&mut self) -> Parse<StmtKind> {
        self.bump();
        let mut volatile = false;
        while let Some(keyword @ (K::Volatile | K::Inline)) = self.keyword() {
            volatile |= keyword == K::Volatile;
            self.bump();
        }
        let open = self.open(T::LParen)?;
        let text = self.string_bytes()?;
        let basic = self.at(T::RParen);
        // In C++, `::` is two sections at once.
        let mut colons = 0;
        let outputs = self.asm_section(&mut colons, |this| this.asm_operand(true))?;
        let inputs = self.asm_section(&mut colons, |this| this.asm_operand(false))?;
        let clobbers = self.asm_section(&mut colons, Self::string_bytes)?;
        self.close(T::RParen, open)?;
        Ok(StmtKind::Asm(self.unit.asms.push_and_get_key(Asm { text, volatile, basic, outputs, inputs, clobbers })))
    }

    fn asm_section<R>(&mut self, colons: &mut u8, item: impl Fn(&mut Self) -> Parse<R>) -> Parse<Vec<R>> {
        if *colons == 0 {
            *colons = if self.eat(T::ColonColon) { 2 } else { self.eat(T::Colon).into() };
        }
        let mut items = Vec::new();
        if *colons == 1 && matches!(self.token().kind, T::Str | T::LBracket) {
            items.push(item(self)?);
            while self.eat(T::Comma) {
                items.push(item(self)?);
            }
        }
        *colons = colons.saturating_sub(1);
        Ok(items)
    }

    fn asm_operand(&mut self, is_output: bool) -> Parse<AsmOperand> {
        let mut name = Name::EMPTY;
        if self.eat(T::LBracket) {
            name = self.name("an operand's name")?.0;
            self.expect(T::RBracket, "")?;
        }
        let span = self.span();
        let constraint = self.string_bytes()?;
        if is_output != matches!(self.session.names.bytes(constraint), [b'=' | b'+', ..]) {
            error!(self, span, "the constraint of an output, and of no input, begins with '=' or '+'");
        }
        let open = self.open(T::LParen)?;
        let value = self.expression()?;
        self.close(T::RParen, open)?;
        let value = if is_output { self.modifiable(value, self.span_of(value)) } else { self.rvalue(value) };
        Ok(AsmOperand { name, constraint, value })
    }
}
