//! Turns a routine's bytes into instructions at the builder's place. The builtins that it uses are expanded on the way.

use oxcl_ir::{
    Access, Align, BinaryOp, Block, Case, CastOp, CompareOp, Const, ConvertOp, Flags, Incoming, Inst, Intrinsic, Op,
    Type, UnaryOp, Value,
};

use crate::{
    archive::{Reader, Routine},
    code::{OPERAND_KINDS, constant, inst, operand, terminator},
    expander::{Expander, Values},
};

struct Decoder<'d, 'e, 'm> {
    out: &'d mut Expander<'e, 'm>,
    bytes: Reader,
    lanes: u8,
    args: &'d [Value],
    slots: Values,
    results: Vec<Value>,
}

/// A phi may name an instruction that comes later.
enum Operand {
    Known(Value),
    Result(usize),
}

impl Expander<'_, '_> {
    /// Appends a routine of one block, and gives its result.
    pub fn splice(&mut self, routine: Routine, lanes: u8, args: &[Value]) -> Value {
        let mut decoder = Decoder::new(self, routine, lanes, args);
        let _blocks = decoder.bytes.number();
        decoder.instructions(&mut Vec::new());
        match decoder.bytes.number() {
            terminator::RETURN_VALUE => decoder.value(),
            _ => self.nothing(),
        }
    }

    /// Fills the builder's new body.
    pub fn define(&mut self, routine: Routine, lanes: u8) {
        let args: Values = (0..self.b.body.params.len()).map(Value::param).collect();
        let mut decoder = Decoder::new(self, routine, lanes, &args);
        let (count, mut phis) = (decoder.bytes.number(), Vec::new());
        (1..count).for_each(|_| _ = decoder.out.b.new_block());
        for block in (0..count).map(Block::new) {
            decoder.out.b.switch_to(block);
            decoder.instructions(&mut phis);
            decoder.terminator();
        }
        for (phi, entries) in phis {
            let entries = entries.into_iter().map(|(block, it)| Incoming { block, value: decoder.resolve(it) });
            let entries: Vec<_> = entries.collect();
            let body = &mut decoder.out.b.body;
            body.insts[phi].op = Op::Phi { incoming: body.incoming.add(entries) };
        }
    }
}

impl<'d, 'e, 'm> Decoder<'d, 'e, 'm> {
    fn new(out: &'d mut Expander<'e, 'm>, routine: Routine, lanes: u8, args: &'d [Value]) -> Self {
        let (mut bytes, types) = (routine.rest, &mut out.b.module.types);
        let _signature = (bytes.ty(types, lanes), bytes.types(types, lanes));
        let slots = bytes.types(types, lanes).into_iter().map(|ty| out.slot(ty)).collect();
        Self { out, bytes, lanes, args, slots, results: Vec::with_capacity(routine.length) }
    }

    fn ty(&mut self) -> Type {
        self.bytes.ty(&mut self.out.b.module.types, self.lanes)
    }

    fn block(&mut self) -> Block {
        Block::new(self.bytes.number())
    }

    fn flags(&mut self) -> Flags {
        Flags::from_bits_retain(self.bytes.number() as u16)
    }

    fn access(&mut self) -> Access {
        Access::new(Align::new(self.bytes.bits()))
    }

    fn constant(&mut self) -> Const {
        let (ty, tag) = (self.ty(), self.bytes.number());
        let module = &mut *self.out.b.module;
        match tag {
            constant::BITS => module.constants.splat(&module.types, ty, self.bytes.bits()),
            constant::ZERO => module.constants.zero(ty),
            constant::UNDEF => module.constants.undef(ty),
            constant::AGGREGATE => {
                let members: Vec<_> = (0..module.types.lanes(ty)).map(|_| self.constant()).collect();
                self.out.b.module.constants.aggregate(ty, members)
            }
            _ => unreachable!("{tag} is no constant"),
        }
    }

    fn operand(&mut self) -> Operand {
        let number = self.bytes.number();
        let index = number / OPERAND_KINDS;
        match number % OPERAND_KINDS {
            operand::INST => Operand::Result(index),
            operand::PARAM => Operand::Known(self.args[index]),
            operand::SLOT => Operand::Known(self.slots[index]),
            operand::CONSTANT => Operand::Known(self.constant().into()),
            kind => unreachable!("{kind} is no operand"),
        }
    }

    fn resolve(&self, operand: Operand) -> Value {
        match operand {
            Operand::Known(value) => value,
            Operand::Result(index) => self.results[index],
        }
    }

    fn value(&mut self) -> Value {
        let operand = self.operand();
        self.resolve(operand)
    }

    fn instructions(&mut self, phis: &mut Vec<(Inst, Vec<(Block, Operand)>)>) {
        for _ in 0..self.bytes.number() {
            let (tag, ty, count) = (self.bytes.number(), self.ty(), self.bytes.number());
            let result = if tag == inst::PHI {
                let operands: Vec<_> = (0..count).map(|_| self.operand()).collect();
                let phi = self.out.b.phi(ty, &[]);
                let entries = operands.into_iter().map(|operand| (self.block(), operand)).collect();
                phis.push((phi.as_inst().expect("a phi is an instruction"), entries));
                phi
            } else {
                let operands: Values = (0..count).map(|_| self.value()).collect();
                self.instruction(tag, ty, &operands)
            };
            self.results.push(result);
        }
    }

    fn instruction(&mut self, tag: usize, ty: Type, operands: &[Value]) -> Value {
        let op = match (tag, operands) {
            (inst::UNARY, &[arg]) => Op::Unary { op: UnaryOp::ALL[self.bytes.number()], flags: self.flags(), arg },
            (inst::BINARY, &[lhs, rhs]) => {
                Op::Binary { op: BinaryOp::ALL[self.bytes.number()], flags: self.flags(), lhs, rhs }
            }
            (inst::COMPARE, &[lhs, rhs]) => {
                Op::Compare { op: CompareOp::ALL[self.bytes.number()], flags: Flags::empty(), lhs, rhs }
            }
            (inst::SELECT, &[cond, if_true, if_false]) => Op::Select { cond, if_true, if_false },
            (inst::CONVERT, &[arg]) => return self.out.convert(ConvertOp::ALL[self.bytes.number()], arg, ty),
            (inst::CAST, &[arg]) => Op::Cast { op: CastOp::ALL[self.bytes.number()], arg },
            (inst::OFFSET, &[base, index]) => Op::Offset { in_bounds: true, base, index },
            (inst::LOAD, &[pointer]) => Op::Load { access: self.access(), pointer },
            (inst::STORE, &[pointer, value]) => Op::Store { access: self.access(), pointer, value },
            (inst::COPY, &[to, from, size]) => {
                Op::Copy { volatile: false, to_align: Align::BYTE, from_align: Align::BYTE, to, from, size }
            }
            (inst::EXTRACT, &[whole]) => Op::Extract { whole, index: self.bytes.number() as u32 },
            (inst::INSERT, &[whole, member]) => Op::Insert { whole, member, index: self.bytes.number() as u32 },
            (inst::SHUFFLE, &[a, b]) => return self.out.b.shuffle(a, b, self.bytes.text()),
            (inst::CONSTRUCT, _) => return self.out.b.construct(ty, operands),
            (inst::SPLAT, &[arg]) => Op::Splat { arg },
            (inst::CALL, _) => return self.out.apply(Routine::named(self.bytes.text()), self.lanes, operands),
            (inst::INTRINSIC, _) => return self.out.builtin(Intrinsic::ALL[self.bytes.number()], operands, ty),
            _ => unreachable!("{tag} is no instruction"),
        };
        self.out.b.push(op, ty)
    }

    fn terminator(&mut self) {
        match self.bytes.number() {
            terminator::JUMP => {
                let to = self.block();
                self.out.b.jump(to);
            }
            terminator::BRANCH => {
                let (cond, if_true, if_false) = (self.value(), self.block(), self.block());
                self.out.b.branch(cond, if_true, if_false);
            }
            terminator::SWITCH => {
                let (value, default, count) = (self.value(), self.block(), self.bytes.number());
                let cases: Vec<_> =
                    (0..count).map(|_| Case { value: self.bytes.bits(), block: self.block() }).collect();
                self.out.b.switch(value, default, &cases);
            }
            terminator::RETURN => self.out.b.ret(None),
            terminator::RETURN_VALUE => {
                let value = self.value();
                self.out.b.ret(Some(value));
            }
            terminator::UNREACHABLE => self.out.b.unreachable(),
            tag => unreachable!("{tag} is no terminator"),
        }
    }
}
