//! Value numbering: an instruction that repeats a dominating one gives way to it.
//!
//! One walk of the dominator tree, with one hash table. For loads, each kind of memory has a version that writes
//! advance, so a load is a function of its address and that version, and a store enters what a load would give. A
//! write at a known distance from an address leaves what is known about it. Below a branch, its condition is known.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    address,
    analyses::Analyses,
    edit::{Replacements, map_terminator},
    effects::{Memories, is_function_of_operands},
    fold::Folder,
};
use crate::{Block, Body, Dominators, Inst, InstData, Module, Op, Terminator, Type, Value};

/// How many stores a load looks past.
const MAX_LOOK_BACK: usize = 32;

/// An index into [`Numbering::writes`].
type Version = u32;

/// Some bytes at a constant distance from a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Location {
    base: Value,
    offset: i64,
    ty: Type,
}

struct Numbering<'a> {
    module: &'a mut Module,
    body: &'a mut Body,
    dominators: &'a Dominators,
    replacements: Replacements,
    expressions: HashTable<(Inst, Block)>,
    contents: FxHashMap<(Location, Version), (Value, Block)>,
    /// For a version that a plain store made, the version before and where it wrote.
    writes: Vec<Option<(Version, Location)>>,
    /// The value that a condition has in the blocks that a block dominates.
    conditions: FxHashMap<Value, (bool, Block)>,
}

/// Run [`clean_up`](super::clean_up) next.
pub fn number_values(module: &mut Module, body: &mut Body) -> bool {
    let Analyses { cfg, dominators, loops } = Analyses::new(body);
    let changed_in = Memories::changed_in_loops(module, body, &loops);
    let mut at_end: Vec<Option<[Version; 3]>> = vec![None; body.blocks.len()];
    let (replacements, (expressions, contents, conditions)) = (Replacements::new(body), Default::default());
    let writes = vec![None];
    let mut this =
        Numbering { module, body, dominators: &dominators, replacements, expressions, contents, writes, conditions };
    let mut changed = false;
    for &block in dominators.preorder() {
        let own = loops.loop_of(block).filter(|&own| loops.header(own) == block);
        let entering = || cfg.predecessors(block).iter().filter(|&&from| !dominators.dominates(block, from));
        let mut versions = [0; 3];
        for (index, kind) in Memories::all().iter().enumerate() {
            let mut arriving = entering().map(|from| at_end[from.index()].map(|versions| versions[index]));
            let common = arriving.next().flatten().filter(|&first| arriving.all(|other| other == Some(first)));
            let kept = common.filter(|_| own.is_none_or(|own| !changed_in[own.index()].contains(kind)));
            versions[index] = kept.unwrap_or_else(|| this.new_version(None));
        }
        if let &[from] = cfg.predecessors(block)
            && let Terminator::Branch { cond, if_true, if_false } = this.body.blocks[from].terminator
            && if_true != if_false
        {
            this.conditions.insert(cond, (block == if_true, block));
        }
        changed |= this.visit(block, &mut versions);
        at_end[block.index()] = Some(versions);
    }
    let Numbering { body, replacements, .. } = this;
    replacements.resolve_phis(body, cfg.order());
    changed
}

impl Numbering<'_> {
    fn new_version(&mut self, write: Option<(Version, Location)>) -> Version {
        self.writes.push(write);
        self.writes.len() as Version - 1
    }

    fn known(&mut self, cond: Value, block: Block) -> Option<Value> {
        let &(holds, below) = self.conditions.get(&cond)?;
        self.dominators.dominates(below, block).then(|| self.module.constants.scalar(Type::BOOL, holds.into()).into())
    }

    fn visit(&mut self, block: Block, versions: &mut [Version; 3]) -> bool {
        let mut insts = std::mem::take(&mut self.body.blocks[block].insts);
        let before = insts.len();
        insts.retain(|&inst| {
            self.body.map_operands(inst, |operand| self.replacements.resolve(operand));
            let earlier = Folder { module: self.module, body: self.body }
                .fold(inst)
                .or_else(|| self.earlier(inst, block, versions))
                .map(|value| self.known(value, block).unwrap_or(value));
            earlier.map(|value| self.replacements.set(inst, value)).is_none()
        });
        let mut changed = insts.len() != before;
        self.body.blocks[block].insts = insts;
        if let Some(operand) = self.body.blocks[block].terminator.operand() {
            let operand = self.replacements.resolve(operand);
            let known = self.known(operand, block);
            changed |= known.is_some();
            map_terminator(self.body, block, |_| known.unwrap_or(operand));
        }
        changed
    }

    fn earlier(&mut self, inst: Inst, block: Block, versions: &mut [Version; 3]) -> Option<Value> {
        if is_function_of_operands(self.module, self.body, inst) {
            return self.expression(inst, block);
        }
        let changed = Memories::changed_by(self.module, self.body, inst);
        match self.body.insts[inst].op {
            Op::Load { access, pointer } if !access.volatile => {
                let version = match Memories::behind(self.module, self.body, pointer) {
                    kinds if kinds.is_empty() => 0,
                    kinds => versions[sole_kind(kinds)?],
                };
                let location = self.locate(pointer);
                return self.content(location, version, block).or_else(|| {
                    self.contents.insert((location, version), (inst.into(), block));
                    None
                });
            }
            Op::Store { access, pointer, value }
                if let Some(kind) = sole_kind(changed).filter(|_| !access.volatile) =>
            {
                let location = self.locate(pointer);
                versions[kind] = self.new_version(Some((versions[kind], location)));
                self.contents.insert((location, versions[kind]), (value, block));
            }
            _ => changed.iter().filter_map(sole_kind).for_each(|kind| versions[kind] = self.new_version(None)),
        }
        None
    }

    fn locate(&self, pointer: Value) -> Location {
        let (base, offset) = address::constant_base(self.module, self.body, pointer);
        let pointee = self.module.types.as_pointer(self.body.type_of(&self.module.constants, pointer));
        Location { base, offset, ty: pointee.expect("an address is a pointer").0 }
    }

    fn content(&self, location: Location, mut version: Version, block: Block) -> Option<Value> {
        for _ in 0..MAX_LOOK_BACK {
            if let Some(&(value, home)) = self.contents.get(&(location, version))
                && self.dominators.dominates(home, block)
            {
                return Some(value);
            }
            version = self.writes[version as usize].filter(|&(_, written)| self.are_apart(location, written))?.0;
        }
        None
    }

    fn are_apart(&self, a: Location, b: Location) -> bool {
        if a.base == b.base {
            let end = |it: Location| i128::from(it.offset) + i128::from(self.module.types.size(it.ty));
            return end(a) <= b.offset.into() || end(b) <= a.offset.into();
        }
        let [a, b] = [a, b].map(|it| address::origin(self.module, self.body, it.base));
        let global = |pointer| address::as_global(self.module, pointer).map(|(global, _)| global);
        (a != b && a.as_slot().and(b.as_slot()).is_some()) || global(a).zip(global(b)).is_some_and(|(a, b)| a != b)
    }

    fn expression(&mut self, inst: Inst, block: Block) -> Option<Value> {
        if let Op::Binary { op, lhs, rhs, .. } = &mut self.body.insts[inst].op
            // Which of two NaNs comes out may depend on their order.
            && op.is_commutative()
            && !op.is_float()
            && (lhs.as_const().is_some(), *lhs) > (rhs.as_const().is_some(), *rhs)
        {
            std::mem::swap(lhs, rhs);
        }
        let body = &*self.body;
        let own = identity(body, inst);
        let entry = self.expressions.entry(
            FxBuildHasher.hash_one(own),
            |&(other, _)| identity(body, other) == own,
            |&(other, _)| FxBuildHasher.hash_one(identity(body, other)),
        );
        // One that does not dominate this block dominates no later one either.
        let found = entry.or_insert((inst, block)).into_mut();
        if !self.dominators.dominates(found.1, block) {
            *found = (inst, block);
        }
        (found.0 != inst).then_some(found.0.into())
    }
}

fn sole_kind(kinds: Memories) -> Option<usize> {
    kinds.bits().is_power_of_two().then(|| kinds.bits().trailing_zeros() as usize)
}

/// An instruction with the contents of its list in place of the list.
#[inline]
fn identity(body: &Body, inst: Inst) -> (InstData, &[Value], &[u8]) {
    let mut data = body.insts[inst];
    let (values, picks): (&[Value], &[u8]) = match &mut data.op {
        Op::Shuffle { lanes, .. } => (&[], &body.lanes[std::mem::take(lanes)]),
        Op::Construct { members: args } | Op::Call { args, .. } | Op::Intrinsic { args, .. } => {
            (&body.values[std::mem::take(args)], &[])
        }
        _ => (&[], &[]),
    };
    (data, values, picks)
}
