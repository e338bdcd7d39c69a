//! Which addresses move through memory together, as those of `a[i - 1]` and `a[i + 1]` do. Only hints rest on the
//! answer, so overflow is ignored.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    num::Wrapping,
};

use rustc_hash::FxHashMap;

use crate::flat::{BinaryOp, Convert, Function, Inst, Op, Reg};

pub const CACHE_LINE: i64 = 64;

/// Addresses of one stream are less than a cache line apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stream {
    unknown: Wrapping<i64>,
    line: i64,
}

/// A value as a constant plus multiples of unknowns. Each unknown stands as a random number, so equal sums look equal.
#[derive(Clone, Copy)]
struct Sum {
    unknown: Wrapping<i64>,
    constant: Wrapping<i64>,
}

impl Sum {
    const ZERO: Self = Self { unknown: Wrapping(0), constant: Wrapping(0) };

    fn plus(self, other: Self, times: i64) -> Self {
        let times = Wrapping(times);
        Self { unknown: self.unknown + other.unknown * times, constant: self.constant + other.constant * times }
    }
}

pub struct Streams<'a> {
    function: &'a Function,
    sums: FxHashMap<Reg, Sum>,
}

impl<'a> Streams<'a> {
    /// `insts` has each value before its uses.
    pub fn new(function: &'a Function, insts: impl Iterator<Item = &'a Inst>) -> Self {
        let mut streams = Self { function, sums: FxHashMap::default() };
        for inst in insts {
            if let Some(sum) = streams.result(inst) {
                streams.sums.insert(inst.results[0], sum);
            }
        }
        streams
    }

    pub fn of(&self, address: Reg) -> Stream {
        let Sum { unknown, constant } = self.sum(address);
        Stream { unknown, line: constant.0.wrapping_add(CACHE_LINE / 2).div_euclid(CACHE_LINE) }
    }

    fn result(&self, inst: &Inst) -> Option<Sum> {
        let [left, right] = [0, 1].map(|index| move || self.sum(inst.args[index]));
        let factor = || self.constant(inst.args[1]);
        Some(match inst.op {
            Op::Copy | Op::Convert(Convert::ZeroExtend | Convert::SignExtend | Convert::Truncate) => left(),
            Op::Offset(scale) => left().plus(right(), scale as i64),
            Op::Binary(BinaryOp::Add) => left().plus(right(), 1),
            Op::Binary(BinaryOp::Sub) => left().plus(right(), -1),
            Op::Binary(BinaryOp::Mul) => Sum::ZERO.plus(left(), factor()?),
            Op::Binary(BinaryOp::Shl) => Sum::ZERO.plus(left(), 1_i64.wrapping_shl(factor()? as u32)),
            _ => return None,
        })
    }

    fn sum(&self, reg: Reg) -> Sum {
        if let Some(constant) = self.constant(reg) {
            return Sum { constant: Wrapping(constant), ..Sum::ZERO };
        }
        let random = || Wrapping(BuildHasherDefault::<DefaultHasher>::default().hash_one(reg) as i64);
        self.sums.get(&reg).copied().unwrap_or_else(|| Sum { unknown: random(), ..Sum::ZERO })
    }

    fn constant(&self, reg: Reg) -> Option<i64> {
        self.function.known(reg).map(|bits| self.function.scalar(reg).signed(bits))
    }
}
