//! Flattens addresses, loads, stores, copies and fills.

use oxcl_base::AddressSpace;
use oxcl_ir::{self as ir, Align, Type, Value};
use rustc_hash::FxHashSet;

use super::{Flattener, Leaf};
use crate::flat::{Access, BinaryOp, Builder, CompareOp, Reg, Regs, Scalar, Space};

/// A copy or fill of more units than this is a loop.
const MAX_UNROLLED: u64 = 32;

/// An address, and how it is accessed.
pub(super) type Place = (Reg, Access);

impl Flattener<'_, '_> {
    pub(super) fn pointee(&self, pointer: Value) -> Type {
        self.module.types.as_pointer(self.type_of(pointer)).expect("the operand is a pointer").0
    }

    pub(super) fn space(&self, pointer: Value) -> Space {
        match self.module.types.as_pointer(self.type_of(pointer)).map(|(_, space)| space) {
            _ if self.in_place.contains(&pointer) => Space::Constant,
            Some(AddressSpace::Global) => Space::Global,
            Some(AddressSpace::Local) => Space::Local,
            Some(AddressSpace::Private) => Space::Private,
            Some(AddressSpace::Constant) => Space::Constant,
            _ => Space::Any,
        }
    }

    /// Whether the kernel only reads a struct that it takes by value. All work-items then share the argument itself, and
    /// what they read from it is uniform.
    pub(super) fn read_in_place(&mut self, param: usize) -> bool {
        let (body, mut pointers) = (self.body, FxHashSet::from_iter([Value::param(param)]));
        let insts: Vec<ir::Inst> =
            body.reverse_postorder().iter().flat_map(|&it| &body.blocks[it].insts).copied().collect();
        for &inst in &insts {
            use ir::{
                CastOp::{AddressSpace, Bitcast},
                Op::{Cast, Element, Field, Offset},
            };
            if let Field { base, .. }
            | Element { base, .. }
            | Offset { base, .. }
            | Cast { op: AddressSpace | Bitcast, arg: base } = body.insts[inst].op
                && pointers.contains(&base)
            {
                pointers.insert(inst.into());
            }
        }
        let mut is_only_read = true;
        for inst in insts.into_iter().filter(|&inst| !pointers.contains(&inst.into())) {
            match body.insts[inst].op {
                ir::Op::Load { .. } => {}
                ir::Op::Copy { to, .. } => is_only_read &= !pointers.contains(&to),
                _ => body.for_each_operand(inst, |operand| is_only_read &= !pointers.contains(&operand)),
            }
        }
        if is_only_read {
            self.in_place.extend(pointers);
        }
        is_only_read
    }

    /// `base` plus some bytes. Accesses near each other come to share one address register, by which the vectoriser
    /// knows them for neighbours.
    pub(super) fn displace(&mut self, base: Reg, bytes: i64) -> Reg {
        let (root, so_far) = self.displaced.get(&base).copied().unwrap_or((base, 0));
        let total = bytes.wrapping_add(so_far.into());
        let address = self.b.offset_by(root, total as u64);
        if total != 0 && total.unsigned_abs() < 1 << 30 {
            self.displaced.insert(address, (root, total as i32));
        }
        address
    }

    pub(super) fn index(&mut self, base: Value, index: Value, result: Type) -> Reg {
        let scale = self.module.types.size(self.module.types.as_pointer(result).expect("it gives a pointer").0);
        let (base, index) = (self.scalar(base), self.scalar(index));
        match self.b.f.known(index) {
            Some(bits) => self.displace(base, self.b.f.scalar(index).signed(bits).wrapping_mul(scale as i64)),
            None => self.b.offset(base, index, scale),
        }
    }

    fn place(&mut self, pointer: Value, volatile: bool) -> Place {
        let address = self.scalar(pointer);
        let (root, offset) = self.displaced.get(&address).copied().unwrap_or((address, 0));
        (root, Access { volatile, ..Access::new(self.space(pointer), offset) })
    }

    pub(super) fn load(&mut self, pointer: Value, access: ir::Access) -> Regs {
        let (address, whole) = self.place(pointer, access.volatile);
        let leaves = self.leaves(self.pointee(pointer));
        if self.keeps(self.module.types.lanes(self.pointee(pointer)).into()) {
            let vector = self.b.load(leaves[0].ty.times(leaves.len() as u32), address, whole);
            return self.unpack(vector);
        }
        leaves.into_iter().map(|leaf| self.b.load(leaf.ty, address, part(whole, access.align, leaf))).collect()
    }

    /// A store, a copy or a fill.
    pub(super) fn write(&mut self, op: ir::Op) {
        match op {
            ir::Op::Store { access, pointer, value } => {
                let (address, whole) = self.place(pointer, access.volatile);
                if self.keeps(self.module.types.lanes(self.type_of(value)).into()) {
                    let lanes = self.value(value);
                    let vector = self.pack(&lanes);
                    return self.b.store(address, vector, whole);
                }
                for (leaf, value) in self.leaves(self.type_of(value)).into_iter().zip(self.value(value)) {
                    self.b.store(address, value, part(whole, access.align, leaf));
                }
            }
            ir::Op::Copy { volatile, to_align, from_align, to, from, size } => {
                let (to, from, size) = (self.place(to, volatile), self.place(from, volatile), self.scalar(size));
                self.copy(to, from, size, to_align.min(from_align));
            }
            ir::Op::Fill { volatile, align, to, byte, size } => {
                let (to, byte, size) = (self.place(to, volatile), self.scalar(byte), self.scalar(size));
                let unit = self.unit(size, align);
                let byte = self.b.resize(byte, unit, false);
                let value = self.b.binary_with(BinaryOp::Mul, byte, u64::MAX / 255);
                self.each_unit([to], size, unit, |b, places| {
                    places.iter().for_each(|&[to]| b.store(to.0, value, to.1))
                });
            }
            _ => unreachable!("only writes come here"),
        }
    }

    pub(super) fn copy(&mut self, to: Place, from: Place, size: Reg, align: Align) {
        let unit = self.unit(size, align);
        self.each_unit([to, from], size, unit, |b, places| {
            let values: Vec<Reg> = places.iter().map(|[_, from]| b.load(unit, from.0, from.1)).collect();
            places.iter().zip(values).for_each(|([to, _], value)| b.store(to.0, value, to.1));
        });
    }

    /// At most a word, which is the size of most things that vectors hold.
    fn unit(&self, size: Reg, align: Align) -> Scalar {
        let align = align.at_offset(self.b.f.known(size).unwrap_or(1));
        Scalar::int(8 * align.bytes().min(4) as u32)
    }

    /// Visits the units of some ranges side by side: all at once, or one in each trip of a loop.
    fn each_unit<const N: usize>(
        &mut self,
        starts: [Place; N],
        size: Reg,
        unit: Scalar,
        visit: impl FnOnce(&mut Builder, &[[Place; N]]),
    ) {
        let step = unit.bytes() as usize;
        if let Some(size) = self.b.f.known(size).filter(|&size| size <= MAX_UNROLLED * step as u64) {
            let at = |bytes: i32| starts.map(|(base, it)| (base, Access { offset: it.offset + bytes, ..it }));
            return visit(&mut self.b, &(0..size as i32).step_by(step).map(at).collect::<Vec<_>>());
        }
        let size = self.b.resize(size, Scalar::I64, false);
        let is_some = self.b.compare_with(CompareOp::Ne, size, 0);
        self.b.when(is_some, |b| {
            b.count_up(size, step as u64, |b, bytes| {
                let places = starts.map(|(base, access)| (b.offset(base, bytes, 1), access));
                visit(b, &[places]);
            });
        });
    }
}

fn part(whole: Access, align: Align, leaf: Leaf) -> Access {
    let aligned = align.at_offset(leaf.offset).bytes() >= leaf.ty.bytes().into();
    Access { offset: whole.offset + leaf.offset as i32, aligned, ..whole }
}
