//! Math, integer and vector-memory builtins, nearly all of which are instructions of the OpenCL extended set.

use oxcl_ir::{Intrinsic, Type, Value};
use spirv::{Capability, Op, OpenclStd100Op as Std, PackedVectorFormat};

use crate::{function::FunctionWriter, section::Id};

/// The extended instruction that takes the same operands as `intrinsic`.
pub fn extended_instruction(intrinsic: Intrinsic) -> Option<Std> {
    macro_rules! table {
        ($($ours:ident => $theirs:ident,)*) => {
            match intrinsic {
                $(Intrinsic::$ours => Some(Std::$theirs),)*
                _ => None,
            }
        };
    }
    table! {
        Acos => acos, Acosh => acosh, Acospi => acospi, Asin => asin, Asinh => asinh, Asinpi => asinpi, Atan => atan,
        Atan2 => atan2, Atanh => atanh, Atanpi => atanpi, Atan2pi => atan2pi, Cbrt => cbrt, Ceil => ceil,
        Copysign => copysign, Cos => cos, Cosh => cosh, Cospi => cospi, Erfc => erfc, Erf => erf, Exp => exp,
        Exp2 => exp2, Exp10 => exp10, Expm1 => expm1, Fabs => fabs, Fdim => fdim, Floor => floor, Fma => fma,
        Fmax => fmax, Fmin => fmin, Fmod => fmod, Fract => fract, Frexp => frexp, Hypot => hypot, Ilogb => ilogb,
        Ldexp => ldexp, Lgamma => lgamma, LgammaR => lgamma_r, Log => log, Log2 => log2, Log10 => log10, Log1p => log1p,
        Logb => logb, Mad => mad, Maxmag => maxmag, Minmag => minmag, Modf => modf, Nan => nan, Nextafter => nextafter,
        Pow => pow, Pown => pown, Powr => powr, Remainder => remainder, Remquo => remquo, Rint => rint, Rootn => rootn,
        Round => round, Rsqrt => rsqrt, Sin => sin, Sincos => sincos, Sinh => sinh, Sinpi => sinpi, Sqrt => sqrt,
        Tan => tan, Tanh => tanh, Tanpi => tanpi, Tgamma => tgamma, Trunc => trunc, HalfCos => half_cos,
        HalfDivide => half_divide, HalfExp => half_exp, HalfExp2 => half_exp2, HalfExp10 => half_exp10,
        HalfLog => half_log, HalfLog2 => half_log2, HalfLog10 => half_log10, HalfPowr => half_powr,
        HalfRecip => half_recip, HalfRsqrt => half_rsqrt, HalfSin => half_sin, HalfSqrt => half_sqrt,
        HalfTan => half_tan, NativeCos => native_cos, NativeDivide => native_divide, NativeExp => native_exp,
        NativeExp2 => native_exp2, NativeExp10 => native_exp10, NativeLog => native_log, NativeLog2 => native_log2,
        NativeLog10 => native_log10, NativePowr => native_powr, NativeRecip => native_recip,
        NativeRsqrt => native_rsqrt, NativeSin => native_sin, NativeSqrt => native_sqrt, NativeTan => native_tan,
        Fclamp => fclamp, Degrees => degrees, FmaxCommon => fmax_common, FminCommon => fmin_common, Mix => mix,
        Radians => radians, Step => step, Smoothstep => smoothstep, Sign => sign, Cross => cross, Distance => distance,
        Length => length, Normalize => normalize, FastDistance => fast_distance, FastLength => fast_length,
        FastNormalize => fast_normalize, SAbs => s_abs, UAbs => u_abs, SAbsDiff => s_abs_diff, UAbsDiff => u_abs_diff,
        SAddSat => s_add_sat, UAddSat => u_add_sat, SHadd => s_hadd, UHadd => u_hadd, SRhadd => s_rhadd,
        URhadd => u_rhadd, SClamp => s_clamp, UClamp => u_clamp, Clz => clz, Ctz => ctz, SMadHi => s_mad_hi,
        UMadHi => u_mad_hi, SMadSat => s_mad_sat, UMadSat => u_mad_sat, SMax => s_max, UMax => u_max, SMin => s_min,
        UMin => u_min, SMulHi => s_mul_hi, UMulHi => u_mul_hi, Rotate => rotate, SSubSat => s_sub_sat,
        USubSat => u_sub_sat, SUpsample => s_upsample, UUpsample => u_upsample, Popcount => popcount, SMad24 => s_mad24,
        UMad24 => u_mad24, SMul24 => s_mul24, UMul24 => u_mul24, Shuffle => shuffle, Shuffle2 => shuffle2,
        Bitselect => bitselect, Select => select, Printf => printf, Prefetch => prefetch,
    }
}

impl FunctionWriter<'_, '_> {
    pub(super) fn vector_load(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Id {
        let lanes = [self.writer.types.lanes(ty).into()];
        match intrinsic {
            Intrinsic::Vload => self.extended(Std::vloadn, ty, args, &lanes),
            _ if lanes == [1] => self.extended(Std::vload_half, ty, args, &[]),
            Intrinsic::VloadHalf => self.extended(Std::vload_halfn, ty, args, &lanes),
            _ => self.extended(Std::vloada_halfn, ty, args, &lanes),
        }
    }

    pub(super) fn vector_store(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Id {
        let (plain, rounded) = match intrinsic {
            Intrinsic::Vstore => (Std::vstoren, Std::vstoren),
            _ if !self.writer.types.is_vector(self.type_of(args[0])) => (Std::vstore_half, Std::vstore_half_r),
            Intrinsic::VstoreHalf => (Std::vstore_halfn, Std::vstore_halfn_r),
            _ => (Std::vstorea_halfn, Std::vstorea_halfn_r),
        };
        match args.get(3).and_then(|&rounding| self.bits(rounding)) {
            // The IR numbers the modes as SPIR-V does.
            Some(rounding) => self.extended(rounded, Type::VOID, &args[..3], &[rounding as u32]),
            None => self.extended(plain, Type::VOID, args, &[]),
        }
    }

    pub(super) fn bit_instruction(&mut self, op: Op, ty: Type, args: &[Value]) -> Id {
        self.writer.require(Capability::BitInstructions);
        self.emit_on(op, ty, args)
    }

    pub(super) fn integer_dot(&mut self, op: Op, ty: Type, args: &[Value]) -> Id {
        let input = self.type_of(args[0]);
        let (capability, format): (_, &[u32]) = match (self.writer.types.scalar(input), self.writer.types.lanes(input))
        {
            (_, 1) => (Capability::DotProductInput4x8BitPacked, &[PackedVectorFormat::PackedVectorFormat4x8Bit as u32]),
            (Type::I8, 4) => (Capability::DotProductInput4x8Bit, &[]),
            _ => (Capability::DotProductInputAll, &[]),
        };
        self.writer.require(Capability::DotProduct);
        self.writer.require(capability);
        self.emit_with(op, ty, args, format)
    }
}
