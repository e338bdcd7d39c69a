//! Scalar replacement: breaks a slot that is only accessed at known offsets into slots that `promote` can take.
//!
//! One walk finds where each pointer points, and which slots escape. A second rewrites the accesses of the others. A
//! copy or a fill becomes one access for each piece, and an access at a variable index selects among all that it may be.
//!
//! `volatile` is dropped: on the CPU nothing else can see a slot whose address stays here. Kernels use it to steer a
//! GPU compiler's registers, and it would hide from the vectoriser that a value is the work-item's id.

use std::ops::RangeInclusive;

use super::{
    address,
    edit::{self, Replacements, map_terminator},
    pieces::{Layout, Part, Use},
};
use crate::{
    Access, Block, Body, Builder, CompareOp, Flags, Inst, InstData, Module, Op, Slot, Type, Value, cfg::Grouped,
};

/// One copy, fill or aggregate access turns into at most this many bytes of scalar ones.
const MAX_BULK_BYTES: u64 = 2048;
/// All of them together turn into at most this many. The slots of any further ones stay in memory.
const BULK_BUDGET: u64 = 1 << 20;
/// How many scalars an access at a variable index may select among. So many blends still beat a vector's gather. But a
/// loop's counter is mostly the same in all lanes, and then one plain access would do.
const MAX_CHOICES: i64 = 8;
const MAX_CHOICES_BY_COUNTER: i64 = 4;

/// Where a pointer points: `offset + index * stride` bytes into a slot.
#[derive(Clone, Copy)]
struct Place {
    slot: Slot,
    offset: i64,
    index: Option<(Value, u16)>,
}

impl Place {
    /// The indices at which `size` bytes lie within the slot. Without an index, that is 0 or nothing.
    fn choices(self, module: &Module, body: &Body, size: u64) -> Option<RangeInclusive<i64>> {
        let last_start = i64::try_from(module.types.size(body.slots[self.slot].ty).checked_sub(size)?).ok()?;
        let choices = match self.index {
            None => (0..=last_start).contains(&self.offset).then_some(0..=0)?,
            Some((_, stride)) => {
                let stride = i64::from(stride);
                self.offset.div_euclid(stride).checked_neg()?..=last_start.checked_sub(self.offset)?.div_euclid(stride)
            }
        };
        (!choices.is_empty()).then_some(choices)
    }

    fn part(self, choice: i64, ty: Type) -> Part {
        let stride = self.index.map_or(0, |(_, stride)| stride.into());
        Part { offset: self.offset.wrapping_add(choice.wrapping_mul(stride)) as u64, ty }
    }
}

struct Places(Vec<Option<Place>>);

impl Places {
    fn of(&self, pointer: Value) -> Option<Place> {
        let whole = pointer.as_slot().map(|slot| Place { slot, offset: 0, index: None });
        whole.or_else(|| *self.0.get(pointer.as_inst()?.index())?)
    }
}

/// Splits the slots whose offsets are all constant. Run [`clean_up`](super::clean_up) next, which makes values of them.
pub fn split_slots(module: &mut Module, body: &mut Body) -> bool {
    split(module, body, false)
}

/// Also splits small arrays whose indices vary. Run it once unrolling has made constant those that it can.
pub fn split_small_arrays(module: &mut Module, body: &mut Body) -> bool {
    split(module, body, true)
}

fn split(module: &mut Module, body: &mut Body, selects: bool) -> bool {
    if body.slots.is_empty() {
        return false;
    }
    let order = body.reverse_postorder();
    let (places, stays) = (Places(vec![None; body.insts.len()]), vec![false; body.slots.len()]);
    let mut survey = Survey { module, body, selects, places, uses: Vec::new(), stays, bulk_bytes: 0 };
    survey.run(&order);
    let Survey { places, uses, stays, .. } = survey;
    let uses = Grouped::new(body.slots.len(), &uses);
    let splits = |slot: &Slot| !stays[slot.index()] && !uses[slot.index()].is_empty();
    if !body.slots.keys().any(|slot| splits(&slot)) {
        return false;
    }

    let slots: Vec<Slot> = body.slots.keys().collect();
    let mut replacements = Replacements::new(body);
    Builder::edit(module, body, |builder| {
        let layout = |slot: Slot| splits(&slot).then(|| Layout::new(builder, slot, &uses[slot.index()]));
        let splitter = Splitter { places, layouts: slots.into_iter().map(layout).collect() };
        edit::rewrite(builder, &order, |builder, inst| {
            builder.body.map_operands(inst, |operand| replacements.resolve(operand));
            !splitter.replace(builder, inst, &mut replacements)
        });
    });
    order.iter().for_each(|&block| map_terminator(body, block, |operand| replacements.resolve(operand)));
    replacements.resolve_phis(body, &order);
    true
}

struct Survey<'a> {
    module: &'a Module,
    body: &'a Body,
    selects: bool,
    places: Places,
    uses: Vec<(u32, Use)>,
    stays: Vec<bool>,
    bulk_bytes: u64,
}

impl Survey<'_> {
    fn run(&mut self, order: &[Block]) {
        let body = self.body;
        for &block in order {
            body.blocks[block].insts[body.phis(block).len()..].iter().for_each(|&inst| self.visit(inst));
            body.blocks[block].terminator.operand().into_iter().for_each(|value| self.escape(value));
        }
        // A phi may use a pointer that is defined after it.
        for &phi in order.iter().flat_map(|&block| body.phis(block)) {
            body.for_each_operand(phi, |value| self.escape(value));
        }
    }

    fn visit(&mut self, inst: Inst) {
        let Self { module, body, .. } = *self;
        let InstData { op, ty } = body.insts[inst];
        let constant = |value: Value| module.constants.bits(value.as_const()?);
        match op {
            Op::Load { pointer, .. } => self.access(pointer, ty),
            Op::Store { pointer, value, .. } => {
                self.access(pointer, body.type_of(&module.constants, value));
                self.escape(value);
            }
            Op::Copy { to, from, size, .. } if let Some(size) = constant(size) => {
                self.bulk(to, size);
                self.bulk(from, size);
            }
            Op::Fill { to, byte, size, .. } if let Some(size) = constant(byte).and(constant(size)) => {
                self.bulk(to, size);
            }
            _ => match self.derived(op, ty) {
                Some(place) => self.places.0[inst.index()] = Some(place),
                None => body.for_each_operand(inst, |value| self.escape(value)),
            },
        }
    }

    fn derived(&self, op: Op, ty: Type) -> Option<Place> {
        let (base, distance) = address::step(self.module, self.body, op, ty)?;
        let place = self.places.of(base)?;
        match (distance, op) {
            (Some(bytes), _) => Some(Place { offset: place.offset.wrapping_add(bytes), ..place }),
            (None, Op::Offset { index, .. } | Op::Element { index, .. }) if self.selects && place.index.is_none() => {
                let stride = self.module.types.size(self.module.types.as_pointer(ty)?.0).try_into().ok()?;
                (stride > 0).then_some(Place { index: Some((index, stride)), ..place })
            }
            _ => None,
        }
    }

    fn escape(&mut self, value: Value) {
        if let Some(place) = self.places.of(value) {
            self.stays[place.slot.index()] = true;
        }
    }

    fn access(&mut self, pointer: Value, ty: Type) {
        let Some(place) = self.places.of(pointer) else { return };
        let (types, size) = (&self.module.types, self.module.types.size(ty));
        let is_aggregate = types.is_aggregate(ty);
        let is_affordable = !is_aggregate || self.affords(size);
        let limit = match place.index {
            None => i64::from(is_affordable),
            Some(_) if is_aggregate => 0,
            Some((index, _)) if self.is_counter(index) => MAX_CHOICES_BY_COUNTER / i64::from(types.lanes(ty)),
            Some(_) => MAX_CHOICES / i64::from(types.lanes(ty)),
        };
        match place.choices(self.module, self.body, size).filter(|all| all.end().saturating_sub(*all.start()) < limit) {
            Some(all) => self.uses.extend(all.map(|it| (place.slot.index() as u32, Use::Typed(place.part(it, ty))))),
            None => self.escape(pointer),
        }
    }

    fn affords(&mut self, size: u64) -> bool {
        self.bulk_bytes += if size <= MAX_BULK_BYTES { size } else { 0 };
        size <= MAX_BULK_BYTES && self.bulk_bytes <= BULK_BUDGET
    }

    fn is_counter(&self, index: Value) -> bool {
        let source = |value: &Value| match self.body.op_of(*value)? {
            Op::Convert { arg, .. } => Some(arg),
            Op::Binary { lhs, rhs, .. } => rhs.as_const().map(|_| lhs),
            _ => None,
        };
        std::iter::successors(Some(index), source).take(4).any(|it| matches!(self.body.op_of(it), Some(Op::Phi { .. })))
    }

    fn bulk(&mut self, pointer: Value, size: u64) {
        let Some(place) = self.places.of(pointer) else { return };
        if place.index.is_some() || !self.affords(size) || place.choices(self.module, self.body, size).is_none() {
            return self.escape(pointer);
        }
        self.uses.push((place.slot.index() as u32, Use::Bulk { offset: place.offset as u64, size }));
    }
}

struct Splitter {
    places: Places,
    layouts: Vec<Option<Layout>>,
}

impl Splitter {
    fn find(&self, pointer: Value) -> Option<(&Layout, Place)> {
        let place = self.places.of(pointer)?;
        Some((self.layouts.get(place.slot.index())?.as_ref()?, place))
    }

    /// Returns whether `inst` accessed a slot that is split, and so was replaced.
    fn replace(&self, builder: &mut Builder, inst: Inst, replacements: &mut Replacements) -> bool {
        const CHECKED: &str = "the survey checked";
        let InstData { op, ty } = builder.body.insts[inst];
        let constant = |builder: &Builder, value: Value| {
            value.as_const().and_then(|it| builder.module.constants.bits(it)).expect(CHECKED)
        };
        let choices = |builder: &Builder, place: Place, ty| {
            place.choices(builder.module, &builder.body, builder.module.types.size(ty)).expect(CHECKED)
        };
        let is_chosen = |builder: &mut Builder, place: Place, choice: i64| {
            let index = replacements.resolve(place.index?.0);
            let choice = builder.constant(builder.type_of(index), choice as u64);
            Some(builder.compare(CompareOp::Eq, Flags::empty(), index, choice))
        };
        match op {
            Op::Load { pointer, .. } if let Some((layout, place)) = self.find(pointer) => {
                let mut result = None;
                for choice in choices(builder, place, ty) {
                    let value = layout.read(builder, place.part(choice, ty));
                    let test = result.and_then(|others| Some((is_chosen(builder, place, choice)?, others)));
                    result = Some(test.map_or(value, |(chosen, others)| builder.select(chosen, value, others)));
                }
                replacements.set(inst, result.expect(CHECKED));
            }
            Op::Store { pointer, value, .. } if let Some((layout, place)) = self.find(pointer) => {
                let ty = builder.type_of(value);
                for choice in choices(builder, place, ty) {
                    let new = is_chosen(builder, place, choice).map_or(value, |chosen| {
                        let old = layout.read(builder, place.part(choice, ty));
                        builder.select(chosen, value, old)
                    });
                    layout.write(builder, place.part(choice, ty), new);
                }
            }
            Op::Fill { to, byte, size, .. } if let Some((layout, place)) = self.find(to) => {
                let start = place.offset as u64;
                layout.fill(builder, start, start + constant(builder, size), constant(builder, byte) as u8);
            }
            Op::Copy { to, from, size, to_align, from_align, .. }
                if let Some((layout, place)) = self.find(to).or(self.find(from)) =>
            {
                let start = place.offset as u64;
                for Part { offset, ty } in layout.chunks(&builder.module.types, start, start + constant(builder, size))
                {
                    let distance = offset - start;
                    let value = match self.find(from) {
                        Some((source, place)) => {
                            source.read(builder, Part { offset: place.offset as u64 + distance, ty })
                        }
                        None => {
                            let pointer = byte_offset(builder, from, distance, ty);
                            builder.load(pointer, Access::new(from_align.at_offset(distance)))
                        }
                    };
                    if self.find(to).is_some() {
                        layout.write(builder, Part { offset, ty }, value);
                    } else {
                        let pointer = byte_offset(builder, to, distance, ty);
                        builder.store(pointer, value, Access::new(to_align.at_offset(distance)));
                    }
                }
            }
            _ => return false,
        }
        true
    }
}

/// A pointer to a `ty` that lies `distance` bytes past `base`.
fn byte_offset(builder: &mut Builder, base: Value, distance: u64, ty: Type) -> Value {
    let (_, space) = builder.pointee(base);
    let size = builder.module.types.size(ty);
    let (unit, count) = if distance.is_multiple_of(size) { (ty, distance / size) } else { (Type::I8, distance) };
    let [unit, ty] = [unit, ty].map(|pointee| builder.module.types.pointer(pointee, space));
    let (base, count) = (builder.bitcast(base, unit), builder.size(count));
    let pointer = builder.offset(base, count, true);
    builder.bitcast(pointer, ty)
}
