//! Decides what becomes of each intrinsic.

use std::fmt::Display;

use oxcl_ir::{AddressSpace, BinaryOp, Effect, Flags, Intrinsic, Type, Value};

use crate::{
    archive::Routine,
    expander::{Expander, Values},
};

/// Whether `op` on operands of type `scalar` is arithmetic that [`expand`](crate::expand) leaves to the back end.
pub fn is_primitive(op: Intrinsic, scalar: Type) -> bool {
    use Intrinsic::*;
    match op {
        Fma | Sqrt | Fabs | Copysign | Floor | Ceil | Trunc | Rint | Fmin | Fmax => scalar != Type::F16,
        Rsqrt => scalar == Type::F32,
        SMin | SMax | UMin | UMax | SAbs | Clz | Ctz | Popcount | Rotate | SMulHi | UMulHi => true,
        _ => false,
    }
}

/// The intrinsic that does the work of `op`.
fn equivalent(op: Intrinsic) -> Intrinsic {
    use Intrinsic::*;
    match op {
        HalfCos | NativeCos => Cos,
        HalfSin | NativeSin => Sin,
        HalfTan | NativeTan => Tan,
        HalfExp | NativeExp => Exp,
        HalfExp2 | NativeExp2 => Exp2,
        HalfExp10 | NativeExp10 => Exp10,
        HalfLog | NativeLog => Log,
        HalfLog2 | NativeLog2 => Log2,
        HalfLog10 | NativeLog10 => Log10,
        HalfSqrt | NativeSqrt => Sqrt,
        HalfRsqrt | NativeRsqrt => Rsqrt,
        HalfPowr => Powr,
        HalfDivide => NativeDivide,
        HalfRecip => NativeRecip,
        SMul24 => UMul24,
        SMad24 => UMad24,
        SUpsample => UUpsample,
        other => other,
    }
}

/// Math, common, geometric and integer functions, and classification: the part of [`Intrinsic`] that comes first.
fn is_arithmetic(op: Intrinsic) -> bool {
    op <= Intrinsic::Signbit
}

fn is_geometric(op: Intrinsic) -> bool {
    (Intrinsic::Cross..=Intrinsic::FastNormalize).contains(&op)
}

fn type_name(scalar: Type) -> String {
    format!("{}{}", if scalar.is_float() { 'f' } else { 'i' }, scalar.bits().unwrap_or(0))
}

impl Expander<'_, '_> {
    pub fn builtin(&mut self, op: Intrinsic, args: &[Value], ty: Type) -> Value {
        let flags = Flags::empty();
        self.expand_builtin(op, flags, args, ty).unwrap_or_else(|| self.b.intrinsic(op, flags, args, ty))
    }

    /// `None` for what the back end does itself.
    pub fn expand_builtin(&mut self, op: Intrinsic, flags: Flags, args: &[Value], ty: Type) -> Option<Value> {
        use Intrinsic::*;
        Some(match op {
            _ if equivalent(op) != op => self.builtin(equivalent(op), args, ty),
            SDot | UDot | SuDot | SDotAccSat | UDotAccSat | SuDotAccSat => self.integer_dot(op, args, ty),
            _ if is_arithmetic(op) => return self.arithmetic(op, flags, args, ty),
            _ if !self.has_opencl_types(op, args, ty) => self.refuse_types(op.name(), ty),
            Any => self.reduce(BinaryOp::Or, args[0]),
            All => self.reduce(BinaryOp::And, args[0]),
            Select => self.select(args[0], args[1], args[2]),
            Bitselect => self.bitselect(args[0], args[1], args[2]),
            Shuffle => self.shuffle(args[0], None, args[1]),
            Shuffle2 => self.shuffle(args[0], Some(args[1]), args[2]),
            Vload | VloadHalf | VloadaHalf => self.vload(op, args[0], args[1], ty),
            Vstore | VstoreHalf | VstoreaHalf => self.vstore(op, args),
            AsyncCopy | AsyncStridedCopy => self.async_copy(args),
            WaitGroupEvents => self.wait_for_copies(),
            Prefetch => self.nothing(),
            ReadImageF | ReadImageS | ReadImageU => self.read_image(op, args, ty),
            WriteImageF | WriteImageS | WriteImageU => self.write_image(op, args),
            ImageWidth | ImageHeight | ImageDepth | ImageDim | ImageArraySize | ImageNumSamples | ImageNumMipLevels => {
                self.query_image(op, args, ty)
            }
            _ => return None,
        })
    }

    fn refuse_types(&mut self, name: impl Display, ty: Type) -> Value {
        self.refuse(format!("'{name}' for these types"), ty)
    }

    /// The verifier leaves some types open, and SPIR-V can fill them with what OpenCL C would refuse.
    fn has_opencl_types(&self, op: Intrinsic, args: &[Value], ty: Type) -> bool {
        use Intrinsic::*;
        let types = &self.b.module.types;
        let (scalar, lanes) = (types.scalar(ty), types.lanes(ty));
        let is_number = |scalar: Type| scalar.is_int() || scalar.is_float();
        let is_texel = |scalar: Type, lanes: u8| {
            [1, 4].contains(&lanes) && is_number(scalar) && scalar.is_float() == matches!(op, ReadImageF | WriteImageF)
        };
        match (op, args) {
            (Any | All, &[truths]) => self.scalar_of(truths) == Type::BOOL,
            (Bitselect | Vload, _) => is_number(scalar),
            (Vstore, &[value, ..]) => is_number(self.scalar_of(value)),
            (VloadHalf | VloadaHalf, _) => scalar.is_float(),
            (Shuffle | Shuffle2, &[first, .., _]) => {
                let (width, last_source) = (self.lanes_of(first), self.b.type_of(args[args.len() - 2]));
                let is_like = self.scalar_of(first) == scalar && self.b.type_of(first) == last_source;
                is_like && lanes > 1 && width > 1 && width.is_power_of_two()
            }
            (ReadImageF | ReadImageS | ReadImageU, &[.., at]) => {
                is_texel(scalar, lanes) && is_number(self.scalar_of(at))
            }
            (WriteImageF | WriteImageS | WriteImageU, &[_, at, .., color]) => {
                self.scalar_of(at).is_int() && is_texel(self.scalar_of(color), self.lanes_of(color))
            }
            (ImageWidth | ImageHeight | ImageDepth | ImageArraySize, _) => ty.is_int(),
            (ImageDim, _) => scalar.is_int() && [2, 4].contains(&lanes),
            _ => true,
        }
    }

    fn arithmetic(&mut self, op: Intrinsic, flags: Flags, args: &[Value], ty: Type) -> Option<Value> {
        use Intrinsic::*;
        let x = args[0];
        let scalar = if op == Nan { self.b.module.types.scalar(ty) } else { self.scalar_of(x) };
        if is_primitive(op, scalar) {
            return None;
        }
        let lanes = self.lanes_of(x);
        let (name, lanes) = match lanes {
            2.. if is_geometric(op) => (format!("{}_v{lanes}{}", op.name(), type_name(scalar)), 1),
            _ => (format!("{}_{}", op.name(), type_name(scalar)), lanes),
        };
        Some(match (op, Routine::find(name.as_bytes())) {
            (_, None) if scalar == Type::F16 => self.through_float(op, args, ty),
            (Mad, _) => self.b.mul_add(flags, x, args[1], args[2]),
            (Dot, _) => self.dot(x, args[1]),
            (NativeDivide, _) => self.binary(BinaryOp::FDiv, x, args[1]),
            (NativeRecip, _) => {
                let one = self.float_like(x, 1.0);
                self.binary(BinaryOp::FDiv, one, x)
            }
            (Pow | Pown, _) if self.is_two(args[1]) => self.binary(BinaryOp::FMul, x, x),
            (_, Some(routine)) if op.effect() == Effect::Writes => self.with_second_result(routine, lanes, args, ty),
            (_, Some(routine)) if self.takes(routine, lanes, args, ty) => self.apply(routine, lanes, args),
            _ => self.refuse_types(op.name(), ty),
        })
    }

    /// Whether the routine has these types. SPIR-V allows some that OpenCL C does not, such as 64-bit exponents.
    fn takes(&mut self, routine: Routine, lanes: u8, args: &[Value], ty: Type) -> bool {
        let (mut signature, types) = (routine.rest, &mut self.b.module.types);
        let (result, params) = (signature.ty(types, lanes), signature.types(types, lanes));
        let fits =
            |(&param, &arg): (&Type, &Value)| [param, self.b.module.types.scalar(param)].contains(&self.b.type_of(arg));
        result == ty && params.len() == args.len() && params.iter().zip(args).all(fits)
    }

    fn is_two(&mut self, value: Value) -> bool {
        let two =
            if self.scalar_of(value).is_float() { self.float_like(value, 2.0) } else { self.constant_like(value, 2) };
        value == two
    }

    /// Routines store their second result in private memory.
    fn with_second_result(&mut self, routine: Routine, lanes: u8, args: &[Value], ty: Type) -> Value {
        let (&pointer, inputs) = args.split_last().expect("the last operand is the pointer");
        let (second, space) = self.b.pointee(pointer);
        let place =
            if space == AddressSpace::Private && pointer.as_slot().is_some() { pointer } else { self.slot(second) };
        let args: Values = inputs.iter().copied().chain([place]).collect();
        if !self.takes(routine, lanes, &args, ty) {
            return self.refuse_types(routine.name.escape_ascii(), ty);
        }
        let result = self.apply(routine, lanes, &args);
        if place != pointer {
            let second = self.b.load(place, self.b.natural_access(place));
            self.b.store(pointer, second, self.b.natural_access(pointer));
        }
        result
    }

    fn through_float(&mut self, op: Intrinsic, args: &[Value], ty: Type) -> Value {
        let as_float = |this: &mut Self, ty: Type| match this.b.module.types.scalar(ty) {
            Type::F16 => this.b.module.types.with_scalar(ty, Type::F32),
            _ => ty,
        };
        let mut promoted: Values = args.iter().map(|&arg| self.promote(arg)).collect();
        let last = args.len() - 1;
        let second = self.b.module.types.as_pointer(self.b.type_of(args[last])).map(|(second, _)| second);
        if let Some(second) = second {
            let wide = as_float(self, second);
            promoted[last] = self.slot(wide);
        }
        let wide = as_float(self, ty);
        let result = self.builtin(op, &promoted, wide);
        if let Some(second) = second {
            let value = self.b.load(promoted[last], self.b.natural_access(promoted[last]));
            let value = self.demote(value, second);
            self.b.store(args[last], value, self.b.natural_access(args[last]));
        }
        self.demote(result, ty)
    }
}
