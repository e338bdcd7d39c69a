//! Which SPIR-V instruction stands for which operation of the IR. The writer reads these tables from left to right,
//! and the reader from right to left.

use oxcl_ir::{BinaryOp, CompareOp, Flags, FunctionFlags, Intrinsic, Intrinsic as I, ParamFlags, Type, memory};
use spirv::{
    BuiltIn, Capability, Capability as C, FPFastMathMode, FunctionControl, FunctionParameterAttribute, GroupOperation,
    Op, OpenclStd100Op as Std, Scope,
};

/// Declares a function for each direction of a table.
macro_rules! two_way {
    ($(#[$doc:meta])* $to:ident, $from:ident: $left:ident => $right:ident { $($ours:ident => $theirs:ident,)* }) => {
        $(#[$doc])*
        #[inline]
        pub fn $to(ours: $left) -> Option<$right> {
            #[allow(unreachable_patterns)] // Some tables are complete.
            match ours {
                $($left::$ours => Some($right::$theirs),)*
                _ => None,
            }
        }

        #[inline]
        pub fn $from(theirs: $right) -> Option<$left> {
            match theirs {
                $($right::$theirs => Some($left::$ours),)*
                _ => None,
            }
        }
    };
}

two_way! {
    /// On numbers. SPIR-V has other instructions for `bool`.
    binary_opcode, binary_op: BinaryOp => Op {
        Add => IAdd, Sub => ISub, Mul => IMul, SDiv => SDiv, UDiv => UDiv, SRem => SRem, URem => UMod,
        And => BitwiseAnd, Or => BitwiseOr, Xor => BitwiseXor, Shl => ShiftLeftLogical, LShr => ShiftRightLogical,
        AShr => ShiftRightArithmetic, FAdd => FAdd, FSub => FSub, FMul => FMul, FDiv => FDiv,
    }
}

two_way! {
    /// On numbers. SPIR-V has other instructions for `bool`.
    compare_opcode, compare_op: CompareOp => Op {
        Eq => IEqual, Ne => INotEqual, SLt => SLessThan, SLe => SLessThanEqual, SGt => SGreaterThan,
        SGe => SGreaterThanEqual, ULt => ULessThan, ULe => ULessThanEqual, UGt => UGreaterThan,
        UGe => UGreaterThanEqual, FEq => FOrdEqual, FNe => FUnordNotEqual, FLt => FOrdLessThan,
        FLe => FOrdLessThanEqual, FGt => FOrdGreaterThan, FGe => FOrdGreaterThanEqual, FLessGreater => FOrdNotEqual,
        FOrdered => Ordered, FUnordered => Unordered,
    }
}

two_way! {
    /// The instruction of the OpenCL extended set that takes the same operands.
    extended_instruction, extended_intrinsic: Intrinsic => Std {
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

two_way! {
    /// The variable that a work-item query reads.
    builtin_variable, builtin_query: Intrinsic => BuiltIn {
        GlobalId => GlobalInvocationId, GlobalSize => GlobalSize, GlobalOffset => GlobalOffset,
        LocalId => LocalInvocationId, LocalSize => WorkgroupSize, EnqueuedLocalSize => EnqueuedWorkgroupSize,
        GroupId => WorkgroupId, NumGroups => NumWorkgroups, WorkDim => WorkDim, GlobalLinearId => GlobalLinearId,
        LocalLinearId => LocalInvocationIndex, SubGroupSize => SubgroupSize, MaxSubGroupSize => SubgroupMaxSize,
        NumSubGroups => NumSubgroups, EnqueuedNumSubGroups => NumEnqueuedSubgroups, SubGroupId => SubgroupId,
        SubGroupLocalId => SubgroupLocalInvocationId, SubGroupEqMask => SubgroupEqMask,
        SubGroupGeMask => SubgroupGeMask, SubGroupGtMask => SubgroupGtMask, SubGroupLeMask => SubgroupLeMask,
        SubGroupLtMask => SubgroupLtMask,
    }
}

two_way! {
    /// The atomics that take a value and give the old one. Adding floats has an instruction of its own.
    atomic_opcode, atomic_intrinsic: Intrinsic => Op {
        AtomicExchange => AtomicExchange, AtomicAdd => AtomicIAdd, AtomicSub => AtomicISub, AtomicAnd => AtomicAnd,
        AtomicOr => AtomicOr, AtomicXor => AtomicXor, AtomicSMin => AtomicSMin, AtomicUMin => AtomicUMin,
        AtomicFmin => AtomicFMinEXT, AtomicSMax => AtomicSMax, AtomicUMax => AtomicUMax, AtomicFmax => AtomicFMaxEXT,
    }
}

two_way! {
    integer_dot_opcode, integer_dot_intrinsic: Intrinsic => Op {
        SDot => SDot, UDot => UDot, SuDot => SUDot, SDotAccSat => SDotAccSat, UDotAccSat => UDotAccSat,
        SuDotAccSat => SUDotAccSat,
    }
}

/// The instructions that take the same operands as their intrinsics. An intrinsic with two forms is here twice, with
/// the number of its operands.
pub const DIRECT: &[(Intrinsic, usize, Op, Capability)] = &[
    (I::Dot, 2, Op::Dot, C::Kernel),
    (I::Isfinite, 1, Op::IsFinite, C::Kernel),
    (I::Isinf, 1, Op::IsInf, C::Kernel),
    (I::Isnan, 1, Op::IsNan, C::Kernel),
    (I::Isnormal, 1, Op::IsNormal, C::Kernel),
    (I::Signbit, 1, Op::SignBitSet, C::Kernel),
    (I::Any, 1, Op::Any, C::Kernel),
    (I::All, 1, Op::All, C::Kernel),
    (I::BitfieldInsert, 4, Op::BitFieldInsert, C::BitInstructions),
    (I::SBitfieldExtract, 3, Op::BitFieldSExtract, C::BitInstructions),
    (I::UBitfieldExtract, 3, Op::BitFieldUExtract, C::BitInstructions),
    (I::BitReverse, 1, Op::BitReverse, C::BitInstructions),
    (I::ImageNumSamples, 1, Op::ImageQuerySamples, C::ImageBasic),
    (I::ImageNumMipLevels, 1, Op::ImageQueryLevels, C::ImageBasic),
    (I::IntelSubGroupShuffle, 2, Op::SubgroupShuffleINTEL, C::SubgroupShuffleINTEL),
    (I::IntelSubGroupShuffleXor, 2, Op::SubgroupShuffleXorINTEL, C::SubgroupShuffleINTEL),
    (I::IntelSubGroupShuffleUp, 3, Op::SubgroupShuffleUpINTEL, C::SubgroupShuffleINTEL),
    (I::IntelSubGroupShuffleDown, 3, Op::SubgroupShuffleDownINTEL, C::SubgroupShuffleINTEL),
    (I::IntelSubGroupBlockRead, 1, Op::SubgroupBlockReadINTEL, C::SubgroupBufferBlockIOINTEL),
    (I::IntelSubGroupBlockRead, 2, Op::SubgroupImageBlockReadINTEL, C::SubgroupImageBlockIOINTEL),
    (I::IntelSubGroupBlockWrite, 2, Op::SubgroupBlockWriteINTEL, C::SubgroupBufferBlockIOINTEL),
    (I::IntelSubGroupBlockWrite, 3, Op::SubgroupImageBlockWriteINTEL, C::SubgroupImageBlockIOINTEL),
    (I::ReadPipe, 4, Op::ReadPipe, C::Pipes),
    (I::WritePipe, 4, Op::WritePipe, C::Pipes),
    (I::ReadPipe, 6, Op::ReservedReadPipe, C::Pipes),
    (I::WritePipe, 6, Op::ReservedWritePipe, C::Pipes),
    (I::ReserveReadPipe, 4, Op::ReserveReadPipePackets, C::Pipes),
    (I::ReserveWritePipe, 4, Op::ReserveWritePipePackets, C::Pipes),
    (I::CommitReadPipe, 4, Op::CommitReadPipe, C::Pipes),
    (I::CommitWritePipe, 4, Op::CommitWritePipe, C::Pipes),
    (I::PipeNumPackets, 3, Op::GetNumPipePackets, C::Pipes),
    (I::PipeMaxPackets, 3, Op::GetMaxPipePackets, C::Pipes),
    (I::IsValidReserveId, 1, Op::IsValidReserveId, C::Pipes),
    (I::KernelWorkGroupSize, 4, Op::GetKernelWorkGroupSize, C::DeviceEnqueue),
    (I::KernelPreferredWorkGroupSizeMultiple, 4, Op::GetKernelPreferredWorkGroupSizeMultiple, C::DeviceEnqueue),
    (I::KernelSubGroupCount, 5, Op::GetKernelNDrangeSubGroupCount, C::DeviceEnqueue),
    (I::KernelMaxSubGroupSize, 5, Op::GetKernelNDrangeMaxSubGroupSize, C::DeviceEnqueue),
    (I::EnqueueMarker, 4, Op::EnqueueMarker, C::DeviceEnqueue),
    (I::RetainEvent, 1, Op::RetainEvent, C::DeviceEnqueue),
    (I::ReleaseEvent, 1, Op::ReleaseEvent, C::DeviceEnqueue),
    (I::CreateUserEvent, 0, Op::CreateUserEvent, C::DeviceEnqueue),
    (I::SetUserEventStatus, 2, Op::SetUserEventStatus, C::DeviceEnqueue),
    (I::CaptureEventProfilingInfo, 3, Op::CaptureEventProfilingInfo, C::DeviceEnqueue),
    (I::IsValidEvent, 1, Op::IsValidEvent, C::DeviceEnqueue),
    (I::DefaultQueue, 0, Op::GetDefaultQueue, C::DeviceEnqueue),
];

two_way! {
    /// These take a scope in place of the group.
    group_pipe_opcode, group_pipe_intrinsic: Intrinsic => Op {
        GroupReserveReadPipe => GroupReserveReadPipePackets, GroupReserveWritePipe => GroupReserveWritePipePackets,
        GroupCommitReadPipe => GroupCommitReadPipe, GroupCommitWritePipe => GroupCommitWritePipe,
    }
}

/// The sub-group functions whose operands are those of OpenCL C after a scope, and for some an operation.
#[rustfmt::skip]
pub const SUB_GROUP: &[(Intrinsic, Op, Option<GroupOperation>, Capability)] = {
    use Capability::{GroupNonUniformBallot as Ballot, GroupNonUniformShuffleRelative as Relative};
    use GroupOperation::{ExclusiveScan, InclusiveScan, Reduce};
    &[
        (I::SubGroupElect, Op::GroupNonUniformElect, None, C::GroupNonUniform),
        (I::SubGroupBroadcastFirst, Op::GroupNonUniformBroadcastFirst, None, Ballot),
        (I::SubGroupBallot, Op::GroupNonUniformBallot, None, Ballot),
        (I::SubGroupInverseBallot, Op::GroupNonUniformInverseBallot, None, Ballot),
        (I::SubGroupBallotBitExtract, Op::GroupNonUniformBallotBitExtract, None, Ballot),
        (I::SubGroupBallotBitCount, Op::GroupNonUniformBallotBitCount, Some(Reduce), Ballot),
        (I::SubGroupBallotInclusiveScan, Op::GroupNonUniformBallotBitCount, Some(InclusiveScan), Ballot),
        (I::SubGroupBallotExclusiveScan, Op::GroupNonUniformBallotBitCount, Some(ExclusiveScan), Ballot),
        (I::SubGroupBallotFindLsb, Op::GroupNonUniformBallotFindLSB, None, Ballot),
        (I::SubGroupBallotFindMsb, Op::GroupNonUniformBallotFindMSB, None, Ballot),
        (I::SubGroupShuffle, Op::GroupNonUniformShuffle, None, C::GroupNonUniformShuffle),
        (I::SubGroupShuffleXor, Op::GroupNonUniformShuffleXor, None, C::GroupNonUniformShuffle),
        (I::SubGroupShuffleUp, Op::GroupNonUniformShuffleUp, None, Relative),
        (I::SubGroupShuffleDown, Op::GroupNonUniformShuffleDown, None, Relative),
        (I::SubGroupRotate, Op::GroupNonUniformRotateKHR, None, C::GroupNonUniformRotateKHR),
        (I::SubGroupClusteredRotate, Op::GroupNonUniformRotateKHR, None, C::GroupNonUniformRotateKHR),
    ]
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Bool,
    Int,
    Float,
}

impl Class {
    pub fn of(scalar: Type) -> Self {
        match scalar {
            Type::BOOL => Self::Bool,
            _ if scalar.is_float() => Self::Float,
            _ => Self::Int,
        }
    }
}

/// Reductions and scans: the instruction over a whole group, and the one over its active work-items.
pub const GROUP_ARITHMETIC: &[(Intrinsic, Class, Op, Op)] = &[
    (I::GroupAdd, Class::Int, Op::GroupIAdd, Op::GroupNonUniformIAdd),
    (I::GroupAdd, Class::Float, Op::GroupFAdd, Op::GroupNonUniformFAdd),
    (I::GroupMul, Class::Int, Op::GroupIMulKHR, Op::GroupNonUniformIMul),
    (I::GroupMul, Class::Float, Op::GroupFMulKHR, Op::GroupNonUniformFMul),
    (I::GroupSMin, Class::Int, Op::GroupSMin, Op::GroupNonUniformSMin),
    (I::GroupUMin, Class::Int, Op::GroupUMin, Op::GroupNonUniformUMin),
    (I::GroupFmin, Class::Float, Op::GroupFMin, Op::GroupNonUniformFMin),
    (I::GroupSMax, Class::Int, Op::GroupSMax, Op::GroupNonUniformSMax),
    (I::GroupUMax, Class::Int, Op::GroupUMax, Op::GroupNonUniformUMax),
    (I::GroupFmax, Class::Float, Op::GroupFMax, Op::GroupNonUniformFMax),
    (I::GroupAnd, Class::Bool, Op::GroupLogicalAndKHR, Op::GroupNonUniformLogicalAnd),
    (I::GroupOr, Class::Bool, Op::GroupLogicalOrKHR, Op::GroupNonUniformLogicalOr),
    (I::GroupXor, Class::Bool, Op::GroupLogicalXorKHR, Op::GroupNonUniformLogicalXor),
    (I::GroupAnd, Class::Int, Op::GroupBitwiseAndKHR, Op::GroupNonUniformBitwiseAnd),
    (I::GroupOr, Class::Int, Op::GroupBitwiseOrKHR, Op::GroupNonUniformBitwiseOr),
    (I::GroupXor, Class::Int, Op::GroupBitwiseXorKHR, Op::GroupNonUniformBitwiseXor),
];

/// Votes: the instruction over a whole group, if there is one, and the one over its active work-items.
pub const VOTES: [(Intrinsic, Option<Op>, Op); 3] = [
    (I::GroupAll, Some(Op::GroupAll), Op::GroupNonUniformAll),
    (I::GroupAny, Some(Op::GroupAny), Op::GroupNonUniformAny),
    (I::GroupAllEqual, None, Op::GroupNonUniformAllEqual),
];

pub const MEMORY_SCOPES: [(u32, u32); 5] = [
    (memory::WORK_ITEM, Scope::Invocation as u32),
    (memory::SUB_GROUP, Scope::Subgroup as u32),
    (memory::WORK_GROUP, Scope::Workgroup as u32),
    (memory::DEVICE, Scope::Device as u32),
    (memory::ALL_DEVICES, Scope::CrossDevice as u32),
];

pub const PARAMETER_ATTRIBUTES: [(ParamFlags, FunctionParameterAttribute); 6] = [
    (ParamFlags::ZERO_EXTEND, FunctionParameterAttribute::Zext),
    (ParamFlags::SIGN_EXTEND, FunctionParameterAttribute::Sext),
    (ParamFlags::BY_VALUE, FunctionParameterAttribute::ByVal),
    (ParamFlags::STRUCT_RETURN, FunctionParameterAttribute::Sret),
    (ParamFlags::NO_ALIAS, FunctionParameterAttribute::NoAlias),
    (ParamFlags::READ_ONLY, FunctionParameterAttribute::NoWrite),
];

/// `Fast` is apart, as it implies all of these.
pub const FAST_MATH_MODES: [(Flags, FPFastMathMode); 4] = [
    (Flags::NO_NAN, FPFastMathMode::NOT_NAN),
    (Flags::NO_INF, FPFastMathMode::NOT_INF),
    (Flags::NO_SIGNED_ZERO, FPFastMathMode::NSZ),
    (Flags::RECIPROCAL, FPFastMathMode::ALLOW_RECIP),
];

/// Drivers take `Inline` as a command, which the keyword `inline` is not.
pub const FUNCTION_CONTROLS: [(FunctionFlags, FunctionControl); 4] = [
    (FunctionFlags::ALWAYS_INLINE, FunctionControl::INLINE),
    (FunctionFlags::NO_INLINE, FunctionControl::DONT_INLINE),
    (FunctionFlags::PURE, FunctionControl::PURE),
    (FunctionFlags::CONST, FunctionControl::CONST),
];

/// The scalars of `VecTypeHint`, in the order of their numbers.
pub const HINT_SCALARS: [Type; 7] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];

/// `CLK_R` or `CLK_SNORM_INT8`. OpenCL counts the channel orders and data types from these, and SPIR-V from 0.
pub fn first_channel_constant(query: Op) -> u32 {
    if query == Op::ImageQueryOrder { 0x10b0 } else { 0x10d0 }
}
