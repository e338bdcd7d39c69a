//! Gives each lane its own private memory, by rewriting the scalar code's addresses in terms of the lane's number.
//!
//! A slot is *interleaved* if every pointer to it is in plain sight: the lanes' copies alternate in granules as large
//! as its largest access, so the same element of all lanes is one vector. Other slots lie one copy after another.

use oxcl_base::Arena;

use crate::flat::{Access, BinaryOp, Block, Builder, Function, Inst, Op, Reg, Scalar, SlotId};

/// What a register points into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    Unknown,
    Slot(SlotId),
    Other,
}

impl Root {
    fn join(self, other: Root) -> Root {
        match (self, other) {
            (Root::Unknown, known) | (known, Root::Unknown) => known,
            _ if self == other => self,
            _ => Root::Other,
        }
    }
}

/// The operands from which an instruction's pointer comes.
fn sources(inst: &Inst) -> &[Reg] {
    match inst.op {
        Op::Offset(_) => &inst.args[..1],
        Op::Select => &inst.args[1..],
        _ => &[],
    }
}

fn find_roots(function: &Function, order: &[Block]) -> Arena<Reg, Root> {
    let start = |&count: &u32| if count == 0 { Root::Other } else { Root::Unknown };
    let mut roots: Arena<Reg, Root> = function.count_definitions().iter().map(start).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for data in order.iter().map(|&block| &function.blocks[block]) {
            for phi in &data.phis {
                let root = phi.incoming.iter().fold(Root::Unknown, |root, &(_, value)| root.join(roots[value]));
                changed |= std::mem::replace(&mut roots[phi.result], root) != root;
            }
            for inst in &data.insts {
                let root = match inst.op {
                    Op::Slot(slot) => Root::Slot(slot),
                    _ => sources(inst).iter().map(|&arg| roots[arg]).reduce(Root::join).unwrap_or(Root::Other),
                };
                inst.results.iter().for_each(|&reg| changed |= std::mem::replace(&mut roots[reg], root) != root);
            }
        }
    }
    roots
}

/// The granule of each slot, or `None` if it cannot be interleaved.
fn find_granules(function: &Function, roots: &Arena<Reg, Root>) -> Arena<SlotId, Option<u32>> {
    let mut granules: Arena<SlotId, Option<u32>> = vec![Some(1); function.slots.len()].into();
    let mut note = |reg: Reg, bytes: Option<u32>| {
        if let Root::Slot(slot) = roots[reg] {
            granules[slot] = granules[slot].zip(bytes).map(|(so_far, bytes)| so_far.max(bytes));
        }
    };
    for phi in function.blocks.iter().flat_map(|data| &data.phis) {
        phi.incoming.iter().for_each(|&(_, value)| note(value, (roots[value] == roots[phi.result]).then_some(1)));
    }
    for inst in function.insts() {
        for (index, &arg) in inst.args.iter().enumerate() {
            let bytes = match inst.op {
                Op::Load(access) | Op::Store(access) if index == 0 && access.aligned => Some(accessed(function, inst)),
                _ => (sources(inst).contains(&arg) && roots[arg] == roots[inst.results[0]]).then_some(1),
            };
            note(arg, bytes);
        }
    }
    granules
}

/// The size of a load or store.
fn accessed(function: &Function, inst: &Inst) -> u32 {
    function.scalar(*inst.results.first().unwrap_or_else(|| &inst.args[1])).bytes()
}

/// Pointers into an interleaved slot become `i32` offsets into one lane's view of it.
pub fn spread(function: Function, order: &[Block], lane: Reg, width: u32) -> Function {
    let roots = find_roots(&function, order);
    let granules = find_granules(&function, &roots);
    let interleaved = |reg: Reg| if let Root::Slot(slot) = roots[reg] { Some((slot, granules[slot]?)) } else { None };
    let mut b = Builder::new(function);
    for reg in roots.keys().filter(|&reg| interleaved(reg).is_some()) {
        (b.f.regs[reg].ty, b.f.regs[reg].bound) = (Scalar::I32.into(), Scalar::I32.ones());
    }
    let mut bases: Arena<SlotId, Option<Reg>> = vec![None; granules.len()].into();
    for &block in order {
        b.block = block;
        for mut inst in std::mem::take(&mut b.f.blocks[block].insts) {
            b.span = inst.span;
            let value = match (&inst.op, inst.args.first().and_then(|&arg| interleaved(arg))) {
                (&Op::Slot(id), _) => {
                    let slot = &mut b.f.slots[id];
                    let size = slot.size.next_multiple_of(granules[id].map_or(slot.align, u64::from));
                    (slot.size, slot.align) = (size * u64::from(width), slot.align.max(64));
                    let base = *bases[id].insert(b.op(Op::Slot(id), &[], Scalar::Ptr));
                    if granules[id].is_some() { b.constant(Scalar::I32, 0) } else { b.offset(base, lane, size) }
                }
                (&Op::Offset(scale), Some(_)) => {
                    let index = b.resize(inst.args[1], Scalar::I32, true);
                    let bytes = b.binary_with(BinaryOp::Mul, index, scale);
                    b.binary(BinaryOp::Add, inst.args[0], bytes)
                }
                (&(Op::Load(access) | Op::Store(access)), Some((slot, granule))) => {
                    let offset = b.binary_with(BinaryOp::Add, inst.args[0], access.offset as u64);
                    let within = u64::from(granule - accessed(&b.f, &inst));
                    let [row, within] = [!within, within].map(|mask| b.binary_with(BinaryOp::And, offset, mask));
                    let base = bases[slot].expect("a slot's address comes before its uses");
                    let terms = [(row, width), (lane, granule), (within, 1)].into_iter();
                    inst.args[0] = terms.fold(base, |address, (index, scale)| b.offset(address, index, scale.into()));
                    let access = Access { offset: 0, ..access };
                    b.push(
                        if inst.results.is_empty() { Op::Store(access) } else { Op::Load(access) },
                        &inst.args,
                        inst.results,
                    );
                    continue;
                }
                _ => {
                    b.f.blocks[block].insts.push(inst);
                    continue;
                }
            };
            b.assign(inst.results[0], value);
        }
    }
    b.f
}
