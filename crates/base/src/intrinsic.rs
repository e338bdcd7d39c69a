//! The builtin operations that stay unexpanded until a back end meets them.
//!
//! The builtin definition files name them, the IR carries them, and its text form prints them, so no stage matches
//! on the name of an OpenCL C function. An intrinsic takes the operands of its OpenCL C function in the same order
//! and gives the same result, unless its comment below says otherwise. These rules hold throughout:
//!
//! - The IR's integers have no sign, so the sign is in the name: `s_max`, `u_max`, `fmax`.
//! - Where OpenCL C lets a scalar stand for a vector (`fmax(v, 0.0f)`, `ldexp(v, 2)`, `mix`, `step`, `clamp`),
//!   lowering widens it first.
//! - OpenCL C's `bool` is the IR's `bool`; enumerations and flags are `i32`.
//! - Comparisons, `convert_*` and `as_*` are instructions, not intrinsics.

/// What an intrinsic does beside giving its result. Each level allows what those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Within one work-item, the result depends on the operands alone.
    Pure,
    /// It reads memory, and may be dropped if the result is unused.
    Reads,
    Writes,
    /// Work-items meet in it, so the set of those that reach it together must not change.
    Convergent,
}

/// The values of OpenCL C's memory enumerations, which atomics, fences and barriers take as `i32` operands. They
/// need not be constant.
pub mod memory {
    pub const LOCAL_FENCE: u32 = 1;
    pub const GLOBAL_FENCE: u32 = 2;
    pub const IMAGE_FENCE: u32 = 4;

    pub const RELAXED: u32 = 0;
    pub const ACQUIRE: u32 = 2;
    pub const RELEASE: u32 = 3;
    pub const ACQ_REL: u32 = 4;
    pub const SEQ_CST: u32 = 5;

    pub const WORK_ITEM: u32 = 0;
    pub const WORK_GROUP: u32 = 1;
    pub const DEVICE: u32 = 2;
    pub const ALL_DEVICES: u32 = 3;
    pub const SUB_GROUP: u32 = 4;
}

/// Declares an enumeration that intrinsics take as a constant `i32`.
macro_rules! operand {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $value:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant = $value,)*
        }

        impl $name {
            pub fn from_operand(value: u64) -> Option<Self> {
                match value {
                    $($value => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

operand! {
    /// The work-items that take part in a collective.
    Group {
        WorkGroup = 0,
        SubGroup = 1,
        /// Those of the sub-group that are active: the `non_uniform` and `clustered` functions.
        Active = 2,
    }
}

operand! {
    GroupMode {
        Reduce = 0,
        InclusiveScan = 1,
        ExclusiveScan = 2,
        ClusteredReduce = 3,
    }
}

operand! {
    /// The suffixes `_rte`, `_rtz`, `_rtp` and `_rtn`.
    Rounding {
        NearestEven = 0,
        TowardZero = 1,
        Up = 2,
        Down = 3,
    }
}

macro_rules! intrinsics {
    ($($effect:ident { $($variant:ident = $name:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum Intrinsic {
            $($($variant,)*)*
        }

        impl Intrinsic {
            /// `ALL[intrinsic as usize]` is `intrinsic`.
            pub const ALL: &[Intrinsic] = &[$($(Self::$variant,)*)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($($name => Some(Self::$variant),)*)*
                    _ => None,
                }
            }

            pub fn effect(self) -> Effect {
                match self {
                    $($(Self::$variant)|* => Effect::$effect,)*
                }
            }
        }
    };
}

intrinsics! {
    // Math, common and geometric functions, as in OpenCL C. `fclamp`, `fmax_common` and `fmin_common` are `clamp`,
    // `max` and `min` on floats. `dot` takes scalars too.
    Pure {
        Acos = "acos", Acosh = "acosh", Acospi = "acospi", Asin = "asin", Asinh = "asinh", Asinpi = "asinpi",
        Atan = "atan", Atan2 = "atan2", Atanh = "atanh", Atanpi = "atanpi", Atan2pi = "atan2pi", Cbrt = "cbrt",
        Ceil = "ceil", Copysign = "copysign", Cos = "cos", Cosh = "cosh", Cospi = "cospi", Erfc = "erfc", Erf = "erf",
        Exp = "exp", Exp2 = "exp2", Exp10 = "exp10", Expm1 = "expm1", Fabs = "fabs", Fdim = "fdim", Floor = "floor",
        Fma = "fma", Fmax = "fmax", Fmin = "fmin", Fmod = "fmod", Hypot = "hypot", Ilogb = "ilogb", Ldexp = "ldexp",
        Lgamma = "lgamma", Log = "log", Log2 = "log2", Log10 = "log10", Log1p = "log1p", Logb = "logb", Mad = "mad",
        Maxmag = "maxmag", Minmag = "minmag", Nan = "nan", Nextafter = "nextafter", Pow = "pow", Pown = "pown",
        Powr = "powr", Remainder = "remainder", Rint = "rint", Rootn = "rootn", Round = "round", Rsqrt = "rsqrt",
        Sin = "sin", Sinh = "sinh", Sinpi = "sinpi", Sqrt = "sqrt", Tan = "tan", Tanh = "tanh", Tanpi = "tanpi",
        Tgamma = "tgamma", Trunc = "trunc", HalfCos = "half_cos", HalfDivide = "half_divide", HalfExp = "half_exp",
        HalfExp2 = "half_exp2", HalfExp10 = "half_exp10", HalfLog = "half_log", HalfLog2 = "half_log2",
        HalfLog10 = "half_log10", HalfPowr = "half_powr", HalfRecip = "half_recip", HalfRsqrt = "half_rsqrt",
        HalfSin = "half_sin", HalfSqrt = "half_sqrt", HalfTan = "half_tan", NativeCos = "native_cos",
        NativeDivide = "native_divide", NativeExp = "native_exp", NativeExp2 = "native_exp2",
        NativeExp10 = "native_exp10", NativeLog = "native_log", NativeLog2 = "native_log2",
        NativeLog10 = "native_log10", NativePowr = "native_powr", NativeRecip = "native_recip",
        NativeRsqrt = "native_rsqrt", NativeSin = "native_sin", NativeSqrt = "native_sqrt", NativeTan = "native_tan",
        Fclamp = "fclamp", Degrees = "degrees", FmaxCommon = "fmax_common", FminCommon = "fmin_common", Mix = "mix",
        Radians = "radians", Step = "step", Smoothstep = "smoothstep", Sign = "sign", Cross = "cross", Dot = "dot",
        Distance = "distance", Length = "length", Normalize = "normalize", FastDistance = "fast_distance",
        FastLength = "fast_length", FastNormalize = "fast_normalize",
    }

    // Math with a second result, stored through the last operand.
    Writes {
        Fract = "fract", Frexp = "frexp", LgammaR = "lgamma_r", Modf = "modf", Remquo = "remquo", Sincos = "sincos",
    }

    // Integer functions, as in OpenCL C. `upsample` has the signedness of its result. The offset and count of a bit field
    // are `i32` scalars.
    Pure {
        SAbs = "s_abs", UAbs = "u_abs", SAbsDiff = "s_abs_diff", UAbsDiff = "u_abs_diff", SAddSat = "s_add_sat",
        UAddSat = "u_add_sat", SSubSat = "s_sub_sat", USubSat = "u_sub_sat", SHadd = "s_hadd", UHadd = "u_hadd",
        SRhadd = "s_rhadd", URhadd = "u_rhadd", SClamp = "s_clamp", UClamp = "u_clamp", SMax = "s_max", UMax = "u_max",
        SMin = "s_min", UMin = "u_min", SMulHi = "s_mul_hi", UMulHi = "u_mul_hi", SMadHi = "s_mad_hi",
        UMadHi = "u_mad_hi", SMadSat = "s_mad_sat", UMadSat = "u_mad_sat", SMul24 = "s_mul24", UMul24 = "u_mul24",
        SMad24 = "s_mad24", UMad24 = "u_mad24", SUpsample = "s_upsample", UUpsample = "u_upsample", Clz = "clz",
        Ctz = "ctz", Popcount = "popcount", Rotate = "rotate", BitfieldInsert = "bitfield_insert",
        SBitfieldExtract = "s_bitfield_extract", UBitfieldExtract = "u_bitfield_extract", BitReverse = "bit_reverse",
    }

    // Integer dot products: `(a, b)`, or `(a, b, accumulator)` with saturation, giving an integer scalar. `a` and `b` are
    // vectors, or `i32` scalars that pack four bytes. `su` takes a signed `a` and an unsigned `b`: swap them for `us`.
    Pure {
        SDot = "s_dot", UDot = "u_dot", SuDot = "su_dot", SDotAccSat = "s_dot_acc_sat", UDotAccSat = "u_dot_acc_sat",
        SuDotAccSat = "su_dot_acc_sat",
    }

    // Classification gives a `bool` for each lane; `any` and `all` reduce a vector of `bool` to one. Lowering converts
    // from and to OpenCL C's integers. The other relational functions are plain comparisons.
    Pure {
        Isfinite = "isfinite", Isinf = "isinf", Isnan = "isnan", Isnormal = "isnormal", Signbit = "signbit",
        Any = "any", All = "all",
    }

    // As in OpenCL C: `select` and the shuffles take integer masks.
    Pure {
        Bitselect = "bitselect", Select = "select", Shuffle = "shuffle", Shuffle2 = "shuffle2",
    }

    // `(offset, pointer)`; the result type gives the width. `vload_half` serves scalars too.
    Reads {
        Vload = "vload", VloadHalf = "vload_half", VloadaHalf = "vloada_half",
    }

    // `(data, offset, pointer)`. The `half` forms take a [`Rounding`] as an optional last constant.
    Writes {
        Vstore = "vstore", VstoreHalf = "vstore_half", VstoreaHalf = "vstorea_half",
    }

    // Work-item queries with an `i32` dimension, which may be variable or out of range. They give a `size_t`.
    Pure {
        GlobalId = "global_id", GlobalSize = "global_size", GlobalOffset = "global_offset", LocalId = "local_id",
        LocalSize = "local_size", EnqueuedLocalSize = "enqueued_local_size", GroupId = "group_id",
        NumGroups = "num_groups",
    }

    // Work-item queries without operands. The linear ids are `size_t`, the masks `<4 x i32>` and the rest `i32`.
    Pure {
        WorkDim = "work_dim", GlobalLinearId = "global_linear_id", LocalLinearId = "local_linear_id",
        SubGroupSize = "sub_group_size", MaxSubGroupSize = "max_sub_group_size", NumSubGroups = "num_sub_groups",
        EnqueuedNumSubGroups = "enqueued_num_sub_groups", SubGroupId = "sub_group_id",
        SubGroupLocalId = "sub_group_local_id", SubGroupEqMask = "sub_group_eq_mask",
        SubGroupGeMask = "sub_group_ge_mask", SubGroupGtMask = "sub_group_gt_mask",
        SubGroupLeMask = "sub_group_le_mask", SubGroupLtMask = "sub_group_lt_mask",
    }

    // `(flags, scope)`: see [`memory`]. `barrier(flags)` has work-group scope.
    Convergent {
        WorkGroupBarrier = "work_group_barrier", SubGroupBarrier = "sub_group_barrier",
        WorkGroupBarrierArrive = "work_group_barrier_arrive", WorkGroupBarrierWait = "work_group_barrier_wait",
    }

    // `(flags, order, scope)`. `mem_fence` is acquire-release, `read_mem_fence` acquire and `write_mem_fence` release,
    // all with work-group scope.
    Writes {
        Fence = "fence",
    }

    // Atomics on integers, and where it makes sense on floats: `(pointer, order, scope)` for a load, and
    // `(pointer, value, order, scope)` for the others, which but for the store give the old value. The functions of
    // OpenCL 1.x are relaxed with device scope; `atomic_inc` adds 1, and an `atomic_flag` is an `i32` that holds 0 or 1.
    // `atomic_compare_exchange` is `(pointer, expected, desired, success order, failure order, scope)` on integers; it
    // takes `expected` by value, is strong, and gives the old value.
    Writes {
        AtomicLoad = "atomic_load", AtomicStore = "atomic_store", AtomicExchange = "atomic_exchange",
        AtomicCompareExchange = "atomic_compare_exchange", AtomicAdd = "atomic_add", AtomicSub = "atomic_sub",
        AtomicAnd = "atomic_and", AtomicOr = "atomic_or", AtomicXor = "atomic_xor", AtomicSMin = "atomic_s_min",
        AtomicUMin = "atomic_u_min", AtomicFmin = "atomic_fmin", AtomicSMax = "atomic_s_max",
        AtomicUMax = "atomic_u_max", AtomicFmax = "atomic_fmax",
    }

    // As in OpenCL C: `(image, [sampler], coordinate, [sample | level | x gradient, y gradient])`. The suffix tells
    // whether the channels are floats (of any width), signed or unsigned.
    Reads {
        ReadImageF = "read_image_f", ReadImageS = "read_image_s", ReadImageU = "read_image_u",
    }

    // `(image, coordinate, [level], colour)`.
    Writes {
        WriteImageF = "write_image_f", WriteImageS = "write_image_s", WriteImageU = "write_image_u",
    }

    // `(image)`, with the result of the `get_image_*` function, `CLK_*` numbering included.
    Pure {
        ImageWidth = "image_width", ImageHeight = "image_height", ImageDepth = "image_depth", ImageDim = "image_dim",
        ImageArraySize = "image_array_size", ImageChannelDataType = "image_channel_data_type",
        ImageChannelOrder = "image_channel_order", ImageNumSamples = "image_num_samples",
        ImageNumMipLevels = "image_num_mip_levels",
    }

    // As `async_work_group_copy`, its strided form, and `wait_group_events`.
    Convergent {
        AsyncCopy = "async_copy", AsyncStridedCopy = "async_strided_copy", WaitGroupEvents = "wait_group_events",
    }

    // `(pointer, count)`.
    Writes {
        Prefetch = "prefetch",
    }

    // Collectives. The first operand is a constant [`Group`]. `(group, bool)` gives a `bool` for `group_all` and
    // `group_any`, and `(group, value)` for `group_all_equal`. `group_broadcast` is `(group, value, id...)`, with one
    // to three ids of any integer type.
    Convergent {
        GroupAll = "group_all", GroupAny = "group_any", GroupAllEqual = "group_all_equal",
        GroupBroadcast = "group_broadcast",
    }

    // Reductions and scans: `(group, mode, value, [cluster size])` with a constant [`Group`] and [`GroupMode`]. Add and
    // multiply serve integers and floats; `and`, `or` and `xor` serve integers, and `bool` for the logical forms.
    Convergent {
        GroupAdd = "group_add", GroupMul = "group_mul", GroupSMin = "group_s_min", GroupUMin = "group_u_min",
        GroupFmin = "group_fmin", GroupSMax = "group_s_max", GroupUMax = "group_u_max", GroupFmax = "group_fmax",
        GroupAnd = "group_and", GroupOr = "group_or", GroupXor = "group_xor",
    }

    // The functions of the same names in `cl_khr_subgroup_*` and `cl_intel_subgroups`. Predicates and truth values are
    // `bool`. The Intel block functions take a pointer, or an image and a coordinate; the type gives the width.
    Convergent {
        SubGroupElect = "sub_group_elect", SubGroupBroadcastFirst = "sub_group_broadcast_first",
        SubGroupBallot = "sub_group_ballot", SubGroupInverseBallot = "sub_group_inverse_ballot",
        SubGroupBallotBitExtract = "sub_group_ballot_bit_extract",
        SubGroupBallotBitCount = "sub_group_ballot_bit_count",
        SubGroupBallotInclusiveScan = "sub_group_ballot_inclusive_scan",
        SubGroupBallotExclusiveScan = "sub_group_ballot_exclusive_scan",
        SubGroupBallotFindLsb = "sub_group_ballot_find_lsb", SubGroupBallotFindMsb = "sub_group_ballot_find_msb",
        SubGroupShuffle = "sub_group_shuffle", SubGroupShuffleXor = "sub_group_shuffle_xor",
        SubGroupShuffleUp = "sub_group_shuffle_up", SubGroupShuffleDown = "sub_group_shuffle_down",
        SubGroupRotate = "sub_group_rotate", SubGroupClusteredRotate = "sub_group_clustered_rotate",
        IntelSubGroupShuffle = "intel_sub_group_shuffle", IntelSubGroupShuffleXor = "intel_sub_group_shuffle_xor",
        IntelSubGroupShuffleUp = "intel_sub_group_shuffle_up",
        IntelSubGroupShuffleDown = "intel_sub_group_shuffle_down",
        IntelSubGroupBlockRead = "intel_sub_group_block_read", IntelSubGroupBlockWrite = "intel_sub_group_block_write",
    }

    // Pipes: the operands of OpenCL C, then the packet's size and alignment as `i32` constants. `read_pipe` and
    // `write_pipe` serve both their forms.
    Writes {
        ReadPipe = "read_pipe", WritePipe = "write_pipe", ReserveReadPipe = "reserve_read_pipe",
        ReserveWritePipe = "reserve_write_pipe", CommitReadPipe = "commit_read_pipe",
        CommitWritePipe = "commit_write_pipe", PipeNumPackets = "pipe_num_packets", PipeMaxPackets = "pipe_max_packets",
    }

    // The same, after a constant [`Group`].
    Convergent {
        GroupReserveReadPipe = "group_reserve_read_pipe", GroupReserveWritePipe = "group_reserve_write_pipe",
        GroupCommitReadPipe = "group_commit_read_pipe", GroupCommitWritePipe = "group_commit_write_pipe",
    }

    // Device-side enqueue. A *block* is four operands: a reference to its kernel, a generic pointer to its literal, and
    // the literal's size and alignment as `i32` constants. The kernel takes a generic `i8` pointer to the literal, then
    // a local `i8` pointer for each size. A *range* is a private pointer to an `ndrange_t`.
    // - `enqueue_kernel(queue, flags, range, event count, wait list, returned event, block, local sizes...)`; both event
    //   pointers are generic, and null in the forms that lack them.
    // - `kernel_work_group_size(block)` and `kernel_preferred_work_group_size_multiple(block)`.
    // - `kernel_sub_group_count(range, block)` and `kernel_max_sub_group_size(range, block)`.
    Writes {
        EnqueueKernel = "enqueue_kernel", KernelWorkGroupSize = "kernel_work_group_size",
        KernelPreferredWorkGroupSizeMultiple = "kernel_preferred_work_group_size_multiple",
        KernelSubGroupCount = "kernel_sub_group_count", KernelMaxSubGroupSize = "kernel_max_sub_group_size",
    }

    // As in OpenCL C. The result is a value of `ndrange_t`: a struct of an `i32` and three arrays of three `size_t`.
    Reads {
        Ndrange1d = "ndrange_1d", Ndrange2d = "ndrange_2d", Ndrange3d = "ndrange_3d",
    }

    // As in OpenCL C.
    Writes {
        EnqueueMarker = "enqueue_marker", RetainEvent = "retain_event", ReleaseEvent = "release_event",
        CreateUserEvent = "create_user_event", SetUserEventStatus = "set_user_event_status",
        CaptureEventProfilingInfo = "capture_event_profiling_info", IsValidEvent = "is_valid_event",
    }

    // As in OpenCL C. `to_*` and `get_fence` take a generic pointer.
    Pure {
        DefaultQueue = "default_queue", IsValidReserveId = "is_valid_reserve_id", ToGlobal = "to_global",
        ToLocal = "to_local", ToPrivate = "to_private", GetFence = "get_fence",
    }

    // `(format, arguments...)`, the format in constant memory and the arguments promoted. It gives an `i32`.
    Writes {
        Printf = "printf",
    }

    // `cl_khr_kernel_clock`: `(scope)`, a constant from [`memory`], giving an `i64` or a `<2 x i32>`.
    Writes {
        ReadClock = "read_clock",
    }

    // `(bool)`: a promise that the operand is true.
    Writes {
        Assume = "assume",
    }

    // `(value, likely value)`, giving the first.
    Pure {
        Expect = "expect",
    }
}
