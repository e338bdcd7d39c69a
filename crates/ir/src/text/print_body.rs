//! Prints a function's body. Blocks, slots and results are numbered afresh in the order in which they are printed,
//! so the text does not depend on what passes left behind in the arenas.

use std::fmt::{self, Display, from_fn};

use super::{
    ROUNDINGS,
    print::{Printer, flag_words, list, optional, quoted, word_if},
    word_for,
};
use crate::{Access, Block, Body, Cfg, Inst, InstData, LoopHint, Module, Op, Terminator, Type, Value, ValueKind};

/// One instruction, or else the terminator, of a body that need not be valid.
pub(crate) fn line_text(module: &Module, body: &Body, block: Block, inst: Option<Inst>) -> String {
    let printer = Printer::new(module);
    let printer = BodyPrinter::new(&printer, body);
    let line = from_fn(|f| match inst {
        Some(inst) => printer.inst(f, inst),
        None => printer.terminator(f, block),
    });
    format!("{}: `{line}`", printer.block(block))
}

impl Printer<'_> {
    pub fn body(&self, body: &Body) -> impl Display {
        from_fn(move |f| BodyPrinter::new(self, body).body(f))
    }
}

struct BodyPrinter<'a> {
    outer: &'a Printer<'a>,
    body: &'a Body,
    cfg: Cfg,
    results: Vec<Option<u32>>,
    slots: Vec<Option<u32>>,
}

fn access(Access { align, volatile, typed }: Access) -> String {
    format!("{}{} align {}", word_if(volatile, "volatile"), word_if(typed, "typed"), align.bytes())
}

impl<'a> BodyPrinter<'a> {
    fn new(outer: &'a Printer<'a>, body: &'a Body) -> Self {
        let cfg = Cfg::new(body);
        let (mut results, mut slots) = (vec![None; body.insts.len()], vec![None; body.slots.len()]);
        let mut mark = |value: Value| {
            if let Some(used) = value.as_slot().and_then(|slot| slots.get_mut(slot.index())) {
                *used = Some(0);
            }
        };
        let mut numbers = 0..;
        for &block in cfg.order() {
            for &inst in &body.blocks[block].insts {
                match body.insts[inst].op {
                    Op::Phi { incoming } => {
                        let entries =
                            body.incoming[incoming].iter().filter(|entry| is_reachable(&cfg, body, entry.block));
                        entries.for_each(|entry| mark(entry.value));
                    }
                    _ => body.for_each_operand(inst, &mut mark),
                }
                if body.insts[inst].ty != Type::VOID {
                    results[inst.index()] = numbers.next();
                }
            }
            body.blocks[block].terminator.operand().map(&mut mark);
        }
        slots.iter_mut().flatten().zip(0..).for_each(|(slot, number)| *slot = number);
        Self { outer, body, cfg, results, slots }
    }

    fn block(&self, block: Block) -> impl Display {
        from_fn(move |f| write!(f, "b{}", self.cfg.position(block)))
    }

    fn value(&self, value: Value) -> impl Display {
        let constants = &self.outer.module.constants;
        from_fn(move |f| match value.kind() {
            ValueKind::Inst(inst) if let Some(Some(number)) = self.results.get(inst.index()) => write!(f, "%{number}"),
            ValueKind::Slot(slot) if let Some(Some(number)) = self.slots.get(slot.index()) => write!(f, "%s{number}"),
            ValueKind::Param(index) => write!(f, "%a{index}"),
            ValueKind::Const(constant) if constant.index() < constants.ids().len() => {
                write!(f, "{} {}", self.outer.ty(constants.type_of(constant)), self.outer.constant(constant))
            }
            _ => f.write_str("%?"),
        })
    }

    fn body(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (slot, number) in self.body.slots.iter().zip(&self.slots) {
            if let Some(number) = number {
                writeln!(f, "    slot %s{number}: {} align {}", self.outer.ty(slot.ty), slot.align.bytes())?;
            }
        }
        for &block in self.cfg.order() {
            let data = &self.body.blocks[block];
            write!(f, "{}:", self.block(block))?;
            match data.loop_hint {
                None => {}
                Some(LoopHint::Unroll) => f.write_str(" unroll")?,
                Some(LoopHint::UnrollBy(count)) => write!(f, " unroll_by {count}")?,
                Some(LoopHint::DontUnroll) => f.write_str(" dont_unroll")?,
            }
            for &inst in &data.insts {
                f.write_str("\n    ")?;
                self.inst(f, inst)?;
            }
            f.write_str("\n    ")?;
            self.terminator(f, block)?;
            writeln!(f)?;
        }
        Ok(())
    }

    fn inst(&self, f: &mut fmt::Formatter<'_>, inst: Inst) -> fmt::Result {
        let InstData { op, ty } = self.body.insts[inst];
        if ty != Type::VOID {
            write!(f, "{}: {} = ", self.value(inst.into()), self.outer.ty(ty))?;
        }
        if let Op::Phi { incoming } = op {
            let mut entries = self.body.incoming[incoming].to_vec();
            entries.retain(|entry| is_reachable(&self.cfg, self.body, entry.block));
            entries.sort_by_key(|entry| self.cfg.position(entry.block));
            let entries =
                entries.iter().map(|entry| format!("{}: {}", self.block(entry.block), self.value(entry.value)));
            return write!(f, "phi({})", list(entries));
        }
        self.opcode(f, op)?;
        let mut operands = Vec::new();
        self.body.for_each_operand(inst, |operand| operands.push(operand));
        write!(f, "({})", list(operands.iter().map(|&operand| self.value(operand))))?;
        match op {
            Op::Unary { flags, .. }
            | Op::Binary { flags, .. }
            | Op::MulAdd { flags, .. }
            | Op::Compare { flags, .. }
            | Op::Intrinsic { flags, .. } => flag_words(flags).fmt(f),
            Op::Convert { saturate, rounding, .. } => {
                let rounding = optional(rounding.map(|rounding| word_for(ROUNDINGS, rounding)), " ");
                write!(f, "{}{rounding}", word_if(saturate, "saturate"))
            }
            Op::Offset { in_bounds, .. } | Op::Element { in_bounds, .. } => word_if(in_bounds, "in_bounds").fmt(f),
            Op::Field { index, .. } | Op::Extract { index, .. } | Op::Insert { index, .. } => write!(f, " {index}"),
            Op::Load { access: how, .. } | Op::Store { access: how, .. } => f.write_str(&access(how)),
            Op::Copy { volatile, to_align, from_align, .. } => {
                write!(f, "{} align {} align {}", word_if(volatile, "volatile"), to_align.bytes(), from_align.bytes())
            }
            Op::Fill { volatile, align, .. } => write!(f, "{} align {}", word_if(volatile, "volatile"), align.bytes()),
            Op::Shuffle { lanes, .. } => {
                let lane = |&lane: &u8| if lane == Op::UNDEF_LANE { "undef".to_owned() } else { lane.to_string() };
                write!(f, " [{}]", list(self.body.lanes[lanes].iter().map(lane)))
            }
            Op::Asm { asm, .. } if let Some(asm) = self.outer.module.asms.get(asm) => {
                let volatile = word_if(asm.has_side_effects, "volatile");
                write!(f, " {} {}{volatile}", quoted(&asm.template), quoted(&asm.constraints))
            }
            _ => Ok(()),
        }
    }

    fn opcode(&self, f: &mut fmt::Formatter<'_>, op: Op) -> fmt::Result {
        f.write_str(match op {
            Op::Phi { .. } => "phi",
            Op::Unary { op, .. } => op.name(),
            Op::Binary { op, .. } => op.name(),
            Op::MulAdd { .. } => "mul_add",
            Op::Compare { op, .. } => op.name(),
            Op::Select { .. } => "select",
            Op::Convert { op, .. } => op.name(),
            Op::Cast { op, .. } => op.name(),
            Op::Offset { .. } => "offset",
            Op::Element { .. } => "element",
            Op::Field { .. } => "field",
            Op::Load { .. } => "load",
            Op::Store { .. } => "store",
            Op::Copy { .. } => "copy",
            Op::Fill { .. } => "fill",
            Op::Extract { .. } => "extract",
            Op::Insert { .. } => "insert",
            Op::ExtractDynamic { .. } => "extract_dynamic",
            Op::InsertDynamic { .. } => "insert_dynamic",
            Op::Shuffle { .. } => "shuffle",
            Op::Construct { .. } => "construct",
            Op::Splat { .. } => "splat",
            Op::Call { callee, .. } => {
                return write!(f, "call {}", self.outer.symbols.get(callee.index()).map_or("@?", String::as_str));
            }
            Op::Intrinsic { op, .. } => return write!(f, "intrinsic {}", op.name()),
            Op::Asm { .. } => "asm",
        })
    }

    fn terminator(&self, f: &mut fmt::Formatter<'_>, block: Block) -> fmt::Result {
        match self.body.blocks[block].terminator {
            Terminator::Jump(to) => write!(f, "jump {}", self.block(to)),
            Terminator::Branch { cond, if_true, if_false } => {
                write!(f, "branch {}, {}, {}", self.value(cond), self.block(if_true), self.block(if_false))
            }
            Terminator::Switch { value, default, cases } => {
                let cases =
                    self.body.cases[cases].iter().map(|case| format!("{}: {}", case.value, self.block(case.block)));
                write!(f, "switch {}, {} [{}]", self.value(value), self.block(default), list(cases))
            }
            Terminator::Return(value) => write!(f, "return{}", optional(value.map(|value| self.value(value)), " ")),
            Terminator::Unreachable => f.write_str("unreachable"),
        }
    }
}

fn is_reachable(cfg: &Cfg, body: &Body, block: Block) -> bool {
    block.index() < body.blocks.len() && cfg.is_reachable(block)
}
