//! The operands and result of each intrinsic, as `oxcl_base::intrinsic` describes them.
//!
//! A signature is a letter for the result, then one for each operand in brackets. A `+` at the end allows more.
//!
//! | Letter | Type |
//! |---|---|
//! | `F`, `I`, `T` | The generic type, the same at each use: of floats, of integers, or any |
//! | `i`, `b` | Integers or `bool`s, with as many lanes as the generic type |
//! | `s` | The generic type's scalar |
//! | `w`, `n`, `t` | An `i32`, any integer scalar, one `bool` |
//! | `P`, `p` | A pointer to the generic type, any pointer |
//! | `_`, `v` | Anything, `void` |

use super::{Check, require};
use crate::{Intrinsic, Type, Types};

/// `None` for those whose forms only a back end tells apart: images, pipes, enqueueing and vendors' functions.
#[rustfmt::skip]
fn signature(op: Intrinsic) -> Option<&'static str> {
    use Intrinsic::*;
    Some(match op {
        Acos | Acosh | Acospi | Asin | Asinh | Asinpi | Atan | Atanh | Atanpi | Cbrt | Ceil | Cos | Cosh | Cospi | Erfc
        | Erf | Exp | Exp2 | Exp10 | Expm1 | Fabs | Floor | Lgamma | Log | Log2 | Log10 | Log1p | Logb | Rint | Round
        | Rsqrt | Sin | Sinh | Sinpi | Sqrt | Tan | Tanh | Tanpi | Tgamma | Trunc | HalfCos | HalfExp | HalfExp2
        | HalfExp10 | HalfLog | HalfLog2 | HalfLog10 | HalfRecip | HalfRsqrt | HalfSin | HalfSqrt | HalfTan
        | NativeCos | NativeExp | NativeExp2 | NativeExp10 | NativeLog | NativeLog2 | NativeLog10 | NativeRecip
        | NativeRsqrt | NativeSin | NativeSqrt | NativeTan | Degrees | Radians | Sign | Normalize
        | FastNormalize => "F(F)",
        Atan2 | Atan2pi | Copysign | Fdim | Fmax | Fmin | Fmod | Hypot | Maxmag | Minmag | Nextafter | Pow | Powr
        | Remainder | HalfDivide | HalfPowr | NativeDivide | NativePowr | FmaxCommon | FminCommon | Step
        | Cross => "F(FF)",
        Fma | Mad | Fclamp | Mix | Smoothstep => "F(FFF)",
        Ilogb => "i(F)",
        Nan => "F(i)",
        Ldexp | Pown | Rootn => "F(Fi)",
        Length | FastLength => "s(F)",
        Dot | Distance | FastDistance => "s(FF)",
        Fract | Modf | Sincos => "F(FP)",
        Frexp | LgammaR => "F(Fp)",
        Remquo => "F(FFp)",

        SAbs | UAbs | Clz | Ctz | Popcount | BitReverse => "I(I)",
        SAbsDiff | UAbsDiff | SAddSat | UAddSat | SSubSat | USubSat | SHadd | UHadd | SRhadd | URhadd | SMax | UMax
        | SMin | UMin | SMulHi | UMulHi | SMul24 | UMul24 | Rotate => "I(II)",
        SClamp | UClamp | SMadHi | UMadHi | SMadSat | UMadSat | SMad24 | UMad24 => "I(III)",
        SUpsample | UUpsample => "i(II)",
        BitfieldInsert => "I(IIww)",
        SBitfieldExtract | UBitfieldExtract => "I(Iww)",
        SDot | UDot | SuDot => "n(II)",
        SDotAccSat | UDotAccSat | SuDotAccSat => "n(IIn)",

        Isfinite | Isinf | Isnan | Isnormal | Signbit => "b(F)",
        Any | All => "t(_)",
        Bitselect => "T(TTT)",
        Select => "T(TTi)",
        Shuffle => "T(_i)",
        Shuffle2 => "T(__i)",
        Vload | VloadHalf | VloadaHalf => "T(np)",
        Vstore => "v(Tnp)",
        VstoreHalf | VstoreaHalf => "v(Fnp+)",

        GlobalId | GlobalSize | GlobalOffset | LocalId | LocalSize | EnqueuedLocalSize | GroupId | NumGroups => "n(w)",
        GlobalLinearId | LocalLinearId => "n()",
        WorkDim | SubGroupSize | MaxSubGroupSize | NumSubGroups | EnqueuedNumSubGroups | SubGroupId
        | SubGroupLocalId => "w()",
        SubGroupEqMask | SubGroupGeMask | SubGroupGtMask | SubGroupLeMask | SubGroupLtMask => "I()",

        WorkGroupBarrier | SubGroupBarrier | WorkGroupBarrierArrive | WorkGroupBarrierWait => "v(ww)",
        Fence => "v(www)",
        AtomicLoad => "T(Pww)",
        AtomicStore => "v(PTww)",
        AtomicExchange | AtomicAdd | AtomicSub => "T(PTww)",
        AtomicAnd | AtomicOr | AtomicXor | AtomicSMin | AtomicUMin | AtomicSMax | AtomicUMax => "I(PIww)",
        AtomicFmin | AtomicFmax => "F(PFww)",
        AtomicCompareExchange => "I(PIIwww)",
        AsyncCopy => "T(ppnT)",
        AsyncStridedCopy => "T(ppnnT)",
        WaitGroupEvents => "v(np)",
        Prefetch => "v(pn)",

        GroupAll | GroupAny => "t(wt)",
        GroupAllEqual => "t(wT)",
        GroupBroadcast => "T(wTn+)",
        GroupAdd | GroupMul | GroupAnd | GroupOr | GroupXor => "T(wwT+)",
        GroupSMin | GroupUMin | GroupSMax | GroupUMax => "I(wwI+)",
        GroupFmin | GroupFmax => "F(wwF+)",
        SubGroupElect => "t()",
        SubGroupBroadcastFirst => "T(T)",
        SubGroupBallot => "I(t)",
        SubGroupInverseBallot => "t(I)",
        SubGroupBallotBitExtract => "t(Iw)",
        SubGroupBallotBitCount | SubGroupBallotInclusiveScan | SubGroupBallotExclusiveScan | SubGroupBallotFindLsb
        | SubGroupBallotFindMsb => "w(I)",
        SubGroupShuffle | SubGroupShuffleXor | SubGroupShuffleUp | SubGroupShuffleDown | SubGroupRotate
        | IntelSubGroupShuffle | IntelSubGroupShuffleXor => "T(Tw)",
        SubGroupClusteredRotate => "T(Tww)",
        IntelSubGroupShuffleUp | IntelSubGroupShuffleDown => "T(TTw)",

        ToGlobal | ToLocal | ToPrivate => "p(p)",
        GetFence => "w(p)",
        Printf => "w(p+)",
        ReadClock => "I(w)",
        Assume => "v(t)",
        Expect => "T(TT)",
        _ => return None,
    })
}

pub(super) fn check(types: &Types, op: Intrinsic, result: Type, args: &[Type]) -> Check {
    let Some(signature) = signature(op) else { return Ok(()) };
    let letters = signature.bytes().filter(|letter| !b"(+)".contains(letter));
    let wanted = letters.clone().count() - 1;
    let count_fits = args.len() == wanted || (args.len() > wanted && signature.contains('+'));
    require(count_fits, "the intrinsic takes another number of operands")?;

    let mut pairs = letters.zip(std::iter::once(&result).chain(args).copied());
    let generic = pairs.clone().find(|(letter, _)| b"FIT".contains(letter)).map_or(Type::VOID, |(_, ty)| ty);
    let all_fit = pairs.all(|(letter, ty)| {
        let (scalar, same_lanes) = (types.scalar(ty), types.lanes(ty) == types.lanes(generic));
        match letter {
            b'F' => ty == generic && scalar.is_float(),
            b'I' => ty == generic && scalar.is_int(),
            b'T' => ty == generic && ty != Type::VOID && (scalar != ty || types.member_count(ty).is_none()),
            b'i' => same_lanes && scalar.is_int(),
            b'b' => same_lanes && scalar == Type::BOOL,
            b's' => ty == types.scalar(generic),
            b'w' => ty == Type::I32,
            b'n' => ty.is_int(),
            b't' => ty == Type::BOOL,
            b'P' => types.as_pointer(ty).is_some_and(|(pointee, _)| pointee == generic),
            b'p' => types.as_pointer(ty).is_some(),
            b'v' => ty == Type::VOID,
            _ => true,
        }
    });
    require(all_fit, "the intrinsic takes or gives other types")
}
