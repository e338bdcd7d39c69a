//! Parses a function's body. A value or block gets its id where it is first named, be that a use or its definition.

use oxcl_base::Span;
use rustc_hash::FxHashMap;

use super::{
    ROUNDINGS,
    lex::Kind,
    parse::{ParseError, Parser, Result},
};
use crate::{
    Access, AddressSpace, Align, BinaryOp, Block, Body, Case, CastOp, CompareOp, ConvertOp, Incoming, InlineAsm,
    InstData, Intrinsic, LoopHint, Op, SlotData, Terminator, Type, UnaryOp, Value,
};

/// What a name stands for.
struct Entry<T> {
    id: T,
    /// The line of its first use, until it is defined.
    pending: Option<u32>,
}

struct BodyParser<'p, 't> {
    parser: &'p mut Parser<'t>,
    body: Body,
    values: FxHashMap<&'t str, Entry<Value>>,
    blocks: FxHashMap<&'t str, Entry<Block>>,
}

impl<'t> Parser<'t> {
    pub fn value_name(&mut self) -> Result<&'t str> {
        self.require("a value's name", |text| text.starts_with('%').then_some(text))
    }

    pub fn body(&mut self, names: Vec<&'t str>, params: Vec<Type>) -> Result<Body> {
        let values =
            names.into_iter().enumerate().map(|(index, name)| (name, Entry { id: Value::param(index), pending: None }));
        let mut this = BodyParser {
            parser: self,
            body: Body::new(params),
            values: values.collect(),
            blocks: FxHashMap::default(),
        };
        this.parser.expect("{")?;
        while this.parser.eat("slot") {
            this.slot()?;
        }
        while !this.parser.eat("}") {
            this.block()?;
        }
        let values = this.values.iter().map(|(name, entry)| (entry.pending, name));
        let pending = values.chain(this.blocks.iter().map(|(name, entry)| (entry.pending, name)));
        match pending.filter_map(|(line, name)| Some((line?, name))).min() {
            Some((line, name)) => Err(ParseError { line, message: format!("{name} is not defined") }),
            None => Ok(this.body),
        }
    }
}

impl<'t> BodyParser<'_, 't> {
    fn slot(&mut self) -> Result<()> {
        let name = self.parser.value_name()?;
        self.parser.expect(":")?;
        let (ty, align) = (self.parser.ty()?, self.parser.align()?);
        let types = &mut self.parser.module.types;
        let slot =
            SlotData { ty, pointer: types.pointer(ty, AddressSpace::Private), align: align.unwrap_or(types.align(ty)) };
        match self.values.insert(name, Entry { id: self.body.slots.push_and_get_key(slot).into(), pending: None }) {
            Some(_) => self.parser.error(format!("{name} is defined twice")),
            None => Ok(()),
        }
    }

    fn new_inst(body: &mut Body) -> Value {
        body.add_inst(Op::Construct { members: Default::default() }, Type::VOID, Span::NONE).into()
    }

    fn named_value(&mut self) -> Result<&mut Entry<Value>> {
        let (pending, name) = (Some(self.parser.peek().line), self.parser.value_name()?);
        Ok(self.values.entry(name).or_insert_with(|| Entry { id: Self::new_inst(&mut self.body), pending }))
    }

    fn named_block(&mut self) -> Result<&mut Entry<Block>> {
        let token = self.parser.peek();
        let name = self.parser.require("a block", |text| (token.kind == Kind::Word).then_some(text))?;
        let is_first = self.blocks.is_empty();
        let new =
            || Entry { id: if is_first { Block::ENTRY } else { self.body.add_block() }, pending: Some(token.line) };
        Ok(self.blocks.entry(name).or_insert_with(new))
    }

    /// Reads `name:`, where the name is new or has only been used.
    fn define<T: Copy>(&mut self, named: impl FnOnce(&mut Self) -> Result<&mut Entry<T>>) -> Result<T> {
        let name = self.parser.peek().text;
        let entry = named(self)?;
        match (entry.pending.take(), entry.id) {
            (None, _) => self.parser.error(format!("{name} is defined twice")),
            (Some(_), id) => self.parser.expect(":").map(|()| id),
        }
    }

    fn target(&mut self) -> Result<Block> {
        Ok(self.named_block()?.id)
    }

    fn operand(&mut self) -> Result<Value> {
        if self.parser.peek().text.starts_with('%') {
            return Ok(self.named_value()?.id);
        }
        let ty = self.parser.ty()?;
        Ok(self.parser.constant(ty)?.into())
    }

    fn list<T>(&mut self, [open, close]: [&str; 2], item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.parser.expect(open)?;
        let mut items = Vec::new();
        while !self.parser.eat(close) {
            if !items.is_empty() {
                self.parser.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn block(&mut self) -> Result<()> {
        let block = self.define(Self::named_block)?;
        self.body.blocks[block].loop_hint = match () {
            () if self.parser.eat("unroll") => Some(LoopHint::Unroll),
            () if self.parser.eat("unroll_by") => Some(LoopHint::UnrollBy(self.parser.number()?)),
            () => self.parser.eat("dont_unroll").then_some(LoopHint::DontUnroll),
        };
        loop {
            if let Some(terminator) = self.terminator()? {
                self.body.blocks[block].terminator = terminator;
                return Ok(());
            }
            let (value, ty) = if self.parser.peek().kind == Kind::Name {
                let result = (self.define(Self::named_value)?, self.parser.ty()?);
                self.parser.expect("=").map(|()| result)?
            } else {
                (Self::new_inst(&mut self.body), Type::VOID)
            };
            let inst = value.as_inst().expect("parameters and slots are defined from the start");
            self.body.insts[inst] = InstData { op: self.op()?, ty };
            self.body.blocks[block].insts.push(inst);
        }
    }

    fn terminator(&mut self) -> Result<Option<Terminator>> {
        let then_block = |this: &mut Self| this.parser.expect(",").and_then(|()| this.target());
        let line = self.parser.peek().line;
        Ok(Some(if self.parser.eat("jump") {
            Terminator::Jump(self.target()?)
        } else if self.parser.eat("branch") {
            Terminator::Branch { cond: self.operand()?, if_true: then_block(self)?, if_false: then_block(self)? }
        } else if self.parser.eat("switch") {
            let (value, default) = (self.operand()?, then_block(self)?);
            let cases = self.list(["[", "]"], |this| {
                let value = this.parser.number()?;
                this.parser.expect(":")?;
                Ok(Case { value, block: this.target()? })
            })?;
            Terminator::Switch { value, default, cases: self.body.cases.add(cases) }
        } else if self.parser.eat("return") {
            let has_value = self.parser.peek().line == line && self.parser.peek().text != "}";
            Terminator::Return(has_value.then(|| self.operand()).transpose()?)
        } else if self.parser.eat("unreachable") {
            Terminator::Unreachable
        } else {
            return Ok(None);
        }))
    }

    fn op(&mut self) -> Result<Op> {
        if self.parser.eat("phi") {
            let incoming = self.list(["(", ")"], |this| {
                let block = this.target()?;
                this.parser.expect(":")?;
                Ok(Incoming { block, value: this.operand()? })
            })?;
            return Ok(Op::Phi { incoming: self.body.incoming.add(incoming) });
        }
        let start = self.parser.peek();
        let name = self.parser.require("an instruction", |text| (start.kind == Kind::Word).then_some(text))?;
        let callee = (name == "call").then(|| self.parser.function_name()).transpose()?;
        let intrinsic =
            (name == "intrinsic").then(|| self.parser.require("an intrinsic", Intrinsic::from_name)).transpose()?;
        let operands = self.list(["(", ")"], Self::operand)?;

        let Self { parser, body, .. } = self;
        // Without an alignment, an access promises none.
        let align = |parser: &mut Parser| Ok(parser.align()?.unwrap_or(Align::BYTE));
        let access = |parser: &mut Parser| {
            Ok(Access { volatile: parser.eat("volatile"), typed: parser.eat("typed"), align: align(parser)? })
        };
        Ok(match (name, &operands[..]) {
            (_, &[arg]) if let Some(op) = UnaryOp::from_name(name) => Op::Unary { op, flags: parser.flags(), arg },
            (_, &[lhs, rhs]) if let Some(op) = BinaryOp::from_name(name) => {
                Op::Binary { op, flags: parser.flags(), lhs, rhs }
            }
            (_, &[lhs, rhs]) if let Some(op) = CompareOp::from_name(name) => {
                Op::Compare { op, flags: parser.flags(), lhs, rhs }
            }
            (_, &[arg]) if let Some(op) = ConvertOp::from_name(name) => {
                Op::Convert { op, saturate: parser.eat("saturate"), rounding: parser.word(ROUNDINGS), arg }
            }
            (_, &[arg]) if let Some(op) = CastOp::from_name(name) => Op::Cast { op, arg },
            ("mul_add", &[a, b, c]) => Op::MulAdd { flags: parser.flags(), a, b, c },
            ("select", &[cond, if_true, if_false]) => Op::Select { cond, if_true, if_false },
            ("offset", &[base, index]) => Op::Offset { in_bounds: parser.eat("in_bounds"), base, index },
            ("element", &[base, index]) => Op::Element { in_bounds: parser.eat("in_bounds"), base, index },
            ("field", &[base]) => Op::Field { base, index: parser.number()? },
            ("load", &[pointer]) => Op::Load { access: access(parser)?, pointer },
            ("store", &[pointer, value]) => Op::Store { access: access(parser)?, pointer, value },
            ("copy", &[to, from, size]) => Op::Copy {
                volatile: parser.eat("volatile"),
                to_align: align(parser)?,
                from_align: align(parser)?,
                to,
                from,
                size,
            },
            ("fill", &[to, byte, size]) => {
                Op::Fill { volatile: parser.eat("volatile"), align: align(parser)?, to, byte, size }
            }
            ("extract", &[whole]) => Op::Extract { whole, index: parser.number()? },
            ("insert", &[whole, member]) => Op::Insert { whole, member, index: parser.number()? },
            ("extract_dynamic", &[vector, index]) => Op::ExtractDynamic { vector, index },
            ("insert_dynamic", &[vector, lane, index]) => Op::InsertDynamic { vector, lane, index },
            ("shuffle", &[a, b]) => {
                let lane = |parser: &mut Parser| if parser.eat("undef") { Ok(Op::UNDEF_LANE) } else { parser.number() };
                Op::Shuffle { a, b, lanes: body.lanes.add(parser.list(["[", "]"], lane)?) }
            }
            ("construct", _) => Op::Construct { members: body.values.add(operands) },
            ("splat", &[arg]) => Op::Splat { arg },
            _ if let Some(callee) = callee => Op::Call { callee, args: body.values.add(operands) },
            _ if let Some(op) = intrinsic => {
                Op::Intrinsic { op, flags: parser.flags(), args: body.values.add(operands) }
            }
            ("asm", _) => {
                let (template, constraints) = (parser.string()?, parser.string()?);
                let asm = InlineAsm { template, constraints, has_side_effects: parser.eat("volatile") };
                Op::Asm { asm: parser.module.asms.push_and_get_key(asm), args: body.values.add(operands) }
            }
            _ => {
                let message = format!("there is no instruction '{name}' with {} operands", operands.len());
                return Err(ParseError { line: start.line, message });
            }
        })
    }
}
