//! Puts routines to use: spliced in, called at a vector's width, or called for each lane.

use oxcl_ir::{
    BinaryOp, Builder, CompareOp, Flags, FuncId, Function, FunctionFlags, InstData, Intrinsic, Linkage, Op, Param,
    Type, UnaryOp, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Unsupported, archive::Routine, code::shape};

pub type Values = SmallVec<[Value; 16]>;

/// A longer routine becomes a function, which a back end in a hurry compiles only once.
const LONGEST_SPLICE: usize = 20;

/// The functions made of routines so far.
#[derive(Default)]
pub struct Instances {
    by_name_and_lanes: FxHashMap<(&'static [u8], u8), FuncId>,
    pub undefined: Vec<(FuncId, Routine, u8)>,
    pub refusal: Option<Unsupported>,
}

pub struct Expander<'e, 'm> {
    pub b: Builder<'m>,
    pub instances: &'e mut Instances,
}

impl Expander<'_, '_> {
    /// `None` if the instruction can stay.
    pub fn replacement(&mut self, InstData { op, ty }: InstData) -> Option<Value> {
        let is_half = |value: Value| self.scalar_of(value) == Type::F16;
        Some(match op {
            Op::Intrinsic { op, flags, args } => {
                let args = Values::from_slice(&self.b.body.values[args]);
                return self.expand_builtin(op, flags, &args, ty);
            }
            Op::Convert { op, saturate, rounding, arg } => {
                return self.expand_conversion(op, saturate, rounding, arg, ty);
            }
            Op::Unary { op: UnaryOp::FNeg, arg, .. } if is_half(arg) => self.apply_lanewise("negate_f16", &[arg]),
            // A float has more than twice a half's digits, so rounding twice does no harm.
            Op::Binary { op, lhs, rhs, .. } if is_half(lhs) => {
                let [lhs, rhs] = [lhs, rhs].map(|half| self.promote(half));
                let exact = self.binary(op, lhs, rhs);
                self.demote(exact, ty)
            }
            Op::MulAdd { a, b, c, .. } if is_half(a) => self.builtin(Intrinsic::Fma, &[a, b, c], ty),
            Op::Compare { op, lhs, rhs, .. } if is_half(lhs) => {
                let [lhs, rhs] = [lhs, rhs].map(|half| self.promote(half));
                self.compare(op, lhs, rhs)
            }
            _ => return None,
        })
    }

    /// Applies a scalar routine to each of `lanes`, or with one lane any routine to its own types. A scalar among
    /// vectors stands for each lane.
    pub fn apply(&mut self, routine: Routine, lanes: u8, args: &[Value]) -> Value {
        let is_rare = routine.flags.contains(FunctionFlags::NO_INLINE);
        if lanes > 1 && (routine.shape != shape::LANEWISE || is_rare) {
            let results: Values = (0..lanes.into())
                .map(|lane| {
                    let args: Values = args.iter().map(|&arg| self.lane(arg, lane)).collect();
                    self.apply(routine, 1, &args)
                })
                .collect();
            return self.vector_of(&results);
        }
        let args: Values = args.iter().map(|&arg| self.widen(arg, lanes)).collect();
        if routine.shape != shape::BRANCHING && routine.length <= LONGEST_SPLICE && !is_rare {
            return self.splice(routine, lanes, &args);
        }
        let function = self.instance(routine, lanes);
        self.b.call(function, &args)
    }

    /// At the width of the first argument.
    pub fn apply_lanewise(&mut self, name: &str, args: &[Value]) -> Value {
        self.apply(Routine::named(name), self.lanes_of(args[0]), args)
    }

    fn instance(&mut self, routine: Routine, lanes: u8) -> FuncId {
        *self.instances.by_name_and_lanes.entry((routine.name, lanes)).or_insert_with(|| {
            let (mut signature, types) = (routine.rest, &mut self.b.module.types);
            let (result, params) = (signature.ty(types, lanes), signature.types(types, lanes));
            let name = format!("oxcl.{}.{lanes}", routine.name.escape_ascii());
            let mut function =
                Function::new(name, params.into_iter().map(Param::new).collect(), result, Linkage::Internal);
            function.flags = routine.flags - FunctionFlags::CONVERGENT;
            let id = self.b.module.add_function(function);
            self.instances.undefined.push((id, routine, lanes));
            id
        })
    }

    /// Notes why the module cannot run, and gives a value to go on with.
    pub fn refuse(&mut self, what: impl Into<String>, ty: Type) -> Value {
        self.instances.refusal.get_or_insert_with(|| Unsupported(format!("the CPU device lacks {}", what.into())));
        self.b.undef(ty)
    }

    /// The result of what has none.
    pub fn nothing(&mut self) -> Value {
        self.b.bool(false)
    }

    pub fn scalar_of(&self, value: Value) -> Type {
        self.b.module.types.scalar(self.b.type_of(value))
    }

    pub fn lanes_of(&self, value: Value) -> u8 {
        self.b.module.types.lanes(self.b.type_of(value))
    }

    /// `scalar`, with as many lanes as `value` has.
    pub fn shaped_like(&mut self, value: Value, scalar: Type) -> Type {
        let shape = self.b.type_of(value);
        self.b.module.types.with_scalar(shape, scalar)
    }

    pub fn constant_like(&mut self, value: Value, bits: u64) -> Value {
        let ty = self.b.type_of(value);
        self.b.constant(ty, bits)
    }

    /// The bits of a constant scalar, or of each lane of a constant vector.
    pub fn known_lanes(&mut self, value: Value) -> Option<SmallVec<[u64; 16]>> {
        let (constant, lanes) = (value.as_const()?, self.lanes_of(value));
        let module = &mut *self.b.module;
        let bits = |lane: u64| {
            let lane = module.constants.member(&module.types, constant, lane).unwrap_or(constant);
            module.constants.bits(lane)
        };
        (0..lanes.into()).map(bits).collect()
    }

    pub fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.b.binary(op, Flags::empty(), lhs, rhs)
    }

    pub fn compare(&mut self, op: CompareOp, lhs: Value, rhs: Value) -> Value {
        self.b.compare(op, Flags::empty(), lhs, rhs)
    }

    pub fn slot(&mut self, ty: Type) -> Value {
        self.b.slot(ty, self.b.module.types.align(ty))
    }

    /// One lane of a vector, or its address if `value` points to one. A scalar is in every lane.
    pub fn lane(&mut self, value: Value, lane: u32) -> Value {
        if self.b.module.types.as_pointer(self.b.type_of(value)).is_some() {
            let index = self.b.i32(lane);
            return self.b.element(value, index, true);
        }
        if self.lanes_of(value) == 1 { value } else { self.b.extract(value, lane) }
    }

    pub fn split_lanes(&mut self, value: Value) -> Values {
        (0..self.lanes_of(value).into()).map(|lane| self.lane(value, lane)).collect()
    }

    pub fn vector_of(&mut self, lanes: &[Value]) -> Value {
        let element = self.b.type_of(lanes[0]);
        let ty = self.b.module.types.vector(element, lanes.len() as u8);
        self.b.construct(ty, lanes)
    }

    fn widen(&mut self, value: Value, lanes: u8) -> Value {
        if lanes > 1 && self.b.type_of(value).bits().is_some() { self.b.splat(value, lanes) } else { value }
    }
}
