//! Flattens the instructions that compute, or move leaves about.

use std::ops::Range;

use oxcl_ir::{self as ir, CastOp, Op as IrOp, Type, TypeKind, UnaryOp};
use smallvec::smallvec;

use super::Flattener;
use crate::flat::{BinaryOp, Builder, CompareOp, Math, Op, Reg, Regs, Scalar};

impl Flattener<'_, '_> {
    pub(super) fn inst(&mut self, inst: ir::Inst) -> Regs {
        let ir::InstData { op, ty } = self.body.insts[inst];
        match op {
            IrOp::Phi { .. } if self.keeps(self.module.types.lanes(ty).into()) => {
                let whole = self.b.f.add_reg(self.machine_type(ty).times(self.module.types.lanes(ty).into()));
                self.unpack(whole)
            }
            IrOp::Phi { .. } => self.new_regs(ty),
            IrOp::Unary { op, arg, .. } => self.lanewise([arg], |b, [a]| unary(b, op, a)),
            IrOp::Binary { op, lhs, rhs, .. } => self.lanewise([lhs, rhs], |b, [x, y]| binary(b, op, x, y)),
            IrOp::MulAdd { a, b, c, .. } if self.shared.setting.isa.has_fma() => {
                self.lanewise([a, b, c], |b, args| b.math(Math::Fma, &args))
            }
            IrOp::MulAdd { a, b, c, .. } => self.lanewise([a, b, c], |b, [x, y, z]| {
                let product = b.binary(BinaryOp::FMul, x, y);
                b.binary(BinaryOp::FAdd, product, z)
            }),
            IrOp::Compare { op, lhs, rhs, .. } => self.lanewise([lhs, rhs], |b, [x, y]| b.compare(op, x, y)),
            IrOp::Select { cond, if_true, if_false } => {
                self.lanewise([if_true, if_false, cond], |b, [x, y, cond]| b.select(cond, x, y))
            }
            IrOp::Convert { op, arg, .. } => self.convert(op, arg, ty),
            IrOp::Cast { op: CastOp::Bitcast, arg } => self.bitcast(arg, ty),
            IrOp::Cast { op: CastOp::AddressSpace, arg } => self.value(arg),
            IrOp::Cast { arg, .. } => {
                let to = self.machine_type(ty);
                self.lanewise([arg], |b, [a]| {
                    let bits = b.bits_of(a, Scalar::I64);
                    b.with_bits(bits, to)
                })
            }

            IrOp::Offset { base, index, .. } | IrOp::Element { base, index, .. } => {
                smallvec![self.index(base, index, ty)]
            }
            IrOp::Field { base, index } => {
                let offset = self.module.types.member_offset(self.pointee(base), index.into());
                let base = self.scalar(base);
                smallvec![self.displace(base, offset.expect("the field exists") as i64)]
            }
            IrOp::Load { access, pointer } => self.load(pointer, access),
            IrOp::Store { .. } | IrOp::Copy { .. } | IrOp::Fill { .. } => {
                self.write(op);
                Regs::new()
            }

            IrOp::Extract { whole, index } => self.value(whole)[self.leaf_range(self.type_of(whole), index)].into(),
            IrOp::Insert { whole, member, index } => {
                let mut leaves = self.value(whole);
                leaves[self.leaf_range(ty, index)].copy_from_slice(&self.value(member));
                leaves
            }
            IrOp::ExtractDynamic { vector, index } => {
                let (lanes, index) = (self.value(vector), self.scalar(index));
                smallvec![pick(&mut self.b, index, &lanes[1..], 1, lanes[0])]
            }
            IrOp::InsertDynamic { vector, lane, index } => {
                let (lanes, lane, index) = (self.value(vector), self.scalar(lane), self.scalar(index));
                lanes.into_iter().zip(0..).map(|(old, at)| pick(&mut self.b, index, &[lane], at, old)).collect()
            }
            IrOp::Shuffle { a, b, lanes } => {
                let mut both = self.value(a);
                both.extend(self.value(b));
                let undefined = self.b.like(both[0], 0);
                self.body.lanes[lanes].iter().map(|&lane| *both.get(usize::from(lane)).unwrap_or(&undefined)).collect()
            }
            IrOp::Construct { members } => self.body.values[members].iter().flat_map(|&it| self.value(it)).collect(),
            IrOp::Splat { arg } => smallvec![self.scalar(arg); self.module.types.lanes(ty).into()],

            IrOp::Call { callee, args } => {
                let mut regs = self.b.f.params[..4].to_vec();
                self.body.values[args].iter().for_each(|&arg| regs.extend(self.value(arg)));
                let results = self.new_regs(ty);
                self.b.push(Op::Call(self.shared.function_id(callee)), &regs, results.clone());
                results
            }
            IrOp::Intrinsic { op, args, .. } => self.intrinsic(op, &self.body.values[args], ty),
            // The program has only the empty statements that stand in an optimiser's way.
            IrOp::Asm { .. } => Regs::new(),
        }
    }

    fn new_regs(&mut self, ty: Type) -> Regs {
        self.leaves(ty).iter().map(|leaf| self.b.f.add_reg(leaf.ty)).collect()
    }

    /// Applies `each` to every leaf of the first operand. A later operand with one leaf serves them all.
    pub(super) fn lanewise<const N: usize>(
        &mut self,
        operands: [ir::Value; N],
        mut each: impl FnMut(&mut Builder, [Reg; N]) -> Reg,
    ) -> Regs {
        let is_whole = self.keeps(self.module.types.lanes(self.type_of(operands[0])).into());
        let operands = operands.map(|operand| self.value(operand));
        if is_whole {
            let vectors = operands.map(|lanes| if lanes.len() == 1 { lanes[0] } else { self.pack(&lanes) });
            let result = each(&mut self.b, vectors);
            return self.unpack(result);
        }
        let lane = |index: usize| operands.each_ref().map(|regs| regs[index.min(regs.len() - 1)]);
        (0..operands[0].len()).map(|index| each(&mut self.b, lane(index))).collect()
    }

    /// The leaves that make up one member.
    fn leaf_range(&self, whole: Type, index: u32) -> Range<usize> {
        let (index, count) = (index as usize, |ty: &Type| self.leaves(*ty).len());
        let (start, len) = match self.module.types[whole] {
            TypeKind::Struct(id) => {
                let fields = &self.module.types[id].fields;
                (fields[..index].iter().map(count).sum(), count(&fields[index]))
            }
            TypeKind::Array { element, .. } => (index * count(&element), count(&element)),
            _ => (index, 1),
        };
        start..start + len
    }
}

/// `choices[index - first]`, or else `otherwise`.
pub(super) fn pick(b: &mut Builder, index: Reg, choices: &[Reg], first: u64, otherwise: Reg) -> Reg {
    choices.iter().zip(first..).fold(otherwise, |result, (&choice, at)| {
        let is_here = b.compare_with(CompareOp::Eq, index, at);
        b.select(is_here, choice, result)
    })
}

fn unary(b: &mut Builder, op: UnaryOp, arg: Reg) -> Reg {
    match op {
        UnaryOp::Not => b.not(arg),
        UnaryOp::FNeg => b.math(Math::Negate, &[arg]),
        UnaryOp::Neg => {
            let zero = b.like(arg, 0);
            b.binary(BinaryOp::Sub, zero, arg)
        }
    }
}

/// A shift takes its count modulo the width. A division that would trap divides by 1 instead.
fn binary(b: &mut Builder, op: BinaryOp, x: Reg, y: Reg) -> Reg {
    use BinaryOp::*;
    let ty = b.f.scalar(x);
    let y = match op {
        Shl | LShr | AShr => b.binary_with(And, y, (ty.bits() - 1).into()),
        UDiv | URem | SDiv | SRem => {
            let mut traps = b.compare_with(CompareOp::Eq, y, 0);
            if matches!(op, SDiv | SRem) && b.f.regs[x].bound > ty.ones() >> 1 {
                let is_lowest = b.compare_with(CompareOp::Eq, x, 1 << (ty.bits() - 1));
                let negates = b.compare_with(CompareOp::Eq, y, u64::MAX);
                let overflows = b.binary(And, is_lowest, negates);
                traps = b.binary(Or, traps, overflows);
            }
            let one = b.like(y, 1);
            b.select(traps, one, y)
        }
        _ => y,
    };
    let fits_a_word = |reg: Reg| b.f.regs[reg].bound <= i32::MAX as u64;
    if matches!(op, UDiv | URem | SDiv | SRem) && ty == Scalar::I64 && fits_a_word(x) && fits_a_word(y) {
        let [x, y] = [x, y].map(|reg| b.resize(reg, Scalar::I32, false));
        let result = b.binary(if matches!(op, UDiv | SDiv) { UDiv } else { URem }, x, y);
        return b.resize(result, ty, false);
    }
    b.binary(op, x, y)
}
