//! The work-group form: turns the code of one work-item, or of one vector of them, into a function that runs a whole
//! work-group.
//!
//! The code becomes a coroutine that yields at each barrier, inside loops over the local ids. What it needs after a
//! barrier waits in a *frame* on the heap, or is computed again. There are two ways to schedule it. [`rounds`] copies
//! nothing and is right for any control flow. [`regions`] is faster, and needs barriers that the whole group provably
//! reaches together.

mod live;
mod regions;
mod rounds;

use oxcl_base::Span;

use crate::{
    context::{Area, Needs, field},
    flat::{Access, BinaryOp, Block, Builder, Convert, Function, FunctionId, Op, Reg, Scalar, Space, Ty, Unit},
};

/// The most stack that the slots of all of a kernel's functions take. The application's thread may have little.
const STACK_BUDGET: u64 = 32 << 10;

/// How the calls of the work-item code tile a work-group.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub local_size: Option<[u64; 3]>,
    /// One call runs `width` neighbours along the dimension `dim`. Those before it have size 1.
    pub dim: usize,
    pub width: u32,
    /// All work-items reach the same barriers, and registers know whether they are `shared`.
    pub in_step: bool,
}

impl Tiling {
    pub const SCALAR: Tiling = Tiling { local_size: None, dim: 0, width: 1, in_step: false };
}

/// Rewrites the kernel so that its one parameter is the context. A slot may stay on the stack if its alignment is at
/// most `stack_align`.
pub fn form(unit: &mut Unit, local: Area, tiling: Tiling, stack_align: u64) -> Needs {
    let mut needs = Needs { local, width: tiling.width, ..Needs::default() };
    let mut stack = STACK_BUDGET;
    let frame = unit.functions[FunctionId::KERNEL].add_reg(Scalar::Ptr);
    unit.functions.iter_mut().for_each(|function| place_slots(function, frame, (&mut stack, stack_align), &mut needs));

    let mut b = Builder::new(std::mem::take(&mut unit.functions[FunctionId::KERNEL]));
    let start = detach_entry(&mut b.f);
    let mut form = Form { b, tiling, start, frame, frame_area: needs.frame };
    if !(tiling.in_step && form.b.f.has_barrier() && form.split_into_regions()) {
        form.run_in_rounds();
    }
    form.b.f.params.truncate(1);
    form.b.f.remove_dead_code();
    unit.functions[FunctionId::KERNEL] = form.b.f;
    Needs { frame: form.frame_area, ..needs }
}

/// Moves to the frame the slots that must outlive a barrier, and to the scratch those that the stack has no room for.
/// Nothing recurses, so one place for each will do.
fn place_slots(function: &mut Function, frame: Reg, (stack, stack_align): (&mut u64, u64), needs: &mut Needs) {
    let has_barrier = function.has_barrier();
    let mut b = Builder::new(std::mem::take(function));
    for block in (0..b.f.blocks.len()).map(Block::new) {
        b.block = block;
        for inst in std::mem::take(&mut b.f.blocks[block].insts) {
            let Op::Slot(slot) = inst.op else {
                b.f.blocks[block].insts.push(inst);
                continue;
            };
            let slot = b.f.slots[slot];
            let address = if has_barrier && !slot.transient {
                b.offset_by(frame, needs.frame.reserve(slot.size, slot.align))
            } else if slot.size < *stack && slot.align <= stack_align {
                *stack -= slot.size;
                b.f.blocks[block].insts.push(inst);
                continue;
            } else {
                let private = b.field(Scalar::Ptr, field!(private));
                b.offset_by(private, needs.private.reserve(slot.size, slot.align))
            };
            b.assign(inst.results[0], address);
        }
    }
    *function = b.f;
}

/// Moves the contents of the entry block to a new block, which it gives.
fn detach_entry(function: &mut Function) -> Block {
    let start = function.add_block();
    function.blocks.swap(Block::ENTRY, start);
    let entries = function.blocks.iter_mut().flat_map(|block| &mut block.phis).flat_map(|phi| &mut phi.incoming);
    entries.filter(|(from, _)| *from == Block::ENTRY).for_each(|(from, _)| *from = start);
    start
}

struct Form {
    b: Builder,
    tiling: Tiling,
    /// Where the work-item code starts.
    start: Block,
    /// The register in which that code expects the address of its frame.
    frame: Reg,
    frame_area: Area,
}

/// The loops over the local ids.
struct Nest {
    sizes: [Reg; 3],
    steps: [u64; 3],
    frames: Reg,
}

/// One trip of a [`Nest`].
#[derive(Clone, Copy)]
struct Trip {
    ids: [Reg; 3],
    frame: Reg,
}

impl Form {
    fn nest(&mut self) -> Nest {
        let Self { b, tiling, .. } = self;
        b.span = Span::NONE;
        let sizes = [0, 1, 2].map(|dim| match tiling.local_size {
            Some(size) => b.constant(Scalar::I64, size[dim]),
            None => b.field(Scalar::I64, field!(local_size[dim])),
        });
        let steps = [0, 1, 2].map(|dim| if dim == tiling.dim { tiling.width.into() } else { 1 });
        Nest { sizes, steps, frames: b.field(Scalar::Ptr, field!(frames)) }
    }

    /// Room in the frame for a register.
    fn reserve(&mut self, reg: Reg) -> u64 {
        let ty = stored(self.b.f.ty(reg));
        let size = u64::from(ty.scalar.bytes() * ty.lanes);
        self.frame_area.reserve(size, size.min(64))
    }
}

impl Nest {
    /// Visits the calls in the order of their linear ids. Frames are `stride` bytes apart.
    fn each(&self, b: &mut Builder, stride: u64, body: impl FnOnce(&mut Builder, Trip)) {
        let Self { sizes, steps, frames } = *self;
        b.count_up(sizes[2], steps[2], |b, z| {
            b.count_up(sizes[1], steps[1], |b, y| {
                b.count_up(sizes[0], steps[0], |b, x| {
                    let ids = [x, y, z];
                    let mut number = b.like(x, 0);
                    for dim in (0..3).rev() {
                        let rounded = b.binary_with(BinaryOp::Add, sizes[dim], steps[dim] - 1);
                        let [count, at] = [rounded, ids[dim]].map(|it| b.binary_with(BinaryOp::UDiv, it, steps[dim]));
                        number = b.binary(BinaryOp::Mul, number, count);
                        number = b.binary(BinaryOp::Add, number, at);
                    }
                    let frame = b.offset(frames, number, stride);
                    body(b, Trip { ids, frame });
                });
            });
        });
    }
}

/// Memory holds truth values as bits of an integer.
fn stored(ty: Ty) -> Ty {
    if ty.scalar == Scalar::Bool { Scalar::int(ty.lanes).into() } else { ty }
}

fn save(b: &mut Builder, frame: Reg, offset: u64, mut value: Reg) {
    let ty = b.f.ty(value);
    if ty != stored(ty) {
        let how = if ty.lanes == 1 { Convert::ZeroExtend } else { Convert::Bitcast };
        value = b.op(Op::Convert(how), &[value], stored(ty));
    }
    let address = b.offset_by(frame, offset);
    b.store(address, value, Access::new(Space::Spill, 0));
}

fn restore(b: &mut Builder, frame: Reg, offset: u64, ty: Ty) -> Reg {
    let address = b.offset_by(frame, offset);
    let value = b.load(stored(ty), address, Access::new(Space::Spill, 0));
    let how = if ty.lanes == 1 { Convert::Truncate } else { Convert::Bitcast };
    if ty == stored(ty) { value } else { b.op(Op::Convert(how), &[value], ty) }
}
