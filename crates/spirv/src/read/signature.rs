//! The exact types that each intrinsic takes and gives. Back ends trust them, and the IR's verifier checks only their
//! outline: no widths or address spaces, and nothing of images, pipes or enqueueing.

use oxcl_ir::{AccessMode, AddressSpace, Image, ImageDim, Intrinsic, Type, TypeKind, Types};

use crate::opcodes::{Class, GROUP_ARITHMETIC, atomic_opcode};

const I32: Type = Type::I32;
const BOOL: Type = Type::BOOL;
const VOID: Type = Type::VOID;

/// Whether `op` can take `args` and give `ty`.
pub fn suits(types: &Types, op: Intrinsic, args: &[Type], ty: Type) -> bool {
    let check = Check { types, op, args, ty };
    let families = [Check::math, Check::memory, Check::image, Check::collective, Check::pipe_or_enqueue];
    families.iter().find_map(|family| family(&check)).unwrap_or(false)
}

/// The lanes of a coordinate in OpenCL C.
pub fn coordinate_lanes(image: Image) -> u8 {
    match (image.dim, image.arrayed) {
        (ImageDim::D1 | ImageDim::Buffer, false) => 1,
        (ImageDim::D1 | ImageDim::Buffer, true) | (ImageDim::D2, false) => 2,
        _ => 4,
    }
}

/// Each family gives `None` for an intrinsic of another, and for a wrong number of operands.
struct Check<'a> {
    types: &'a Types,
    op: Intrinsic,
    args: &'a [Type],
    ty: Type,
}

impl Check<'_> {
    fn is_float(&self, ty: Type) -> bool {
        self.types.scalar(ty).is_float()
    }

    fn is_int(&self, ty: Type) -> bool {
        self.types.scalar(ty).is_int()
    }

    fn is_number(&self, ty: Type) -> bool {
        self.is_float(ty) || self.is_int(ty)
    }

    /// Whether `ty` is `lanes` of `scalar`.
    fn is(&self, ty: Type, scalar: Type, lanes: u8) -> bool {
        self.types.scalar(ty) == scalar && self.types.lanes(ty) == lanes
    }

    /// Whether `ty` has a `scalar` for each lane of `shape`.
    fn is_like(&self, ty: Type, scalar: Type, shape: Type) -> bool {
        self.is(ty, scalar, self.types.lanes(shape))
    }

    /// The integer as wide as a lane of the number `ty`.
    fn bits_of(&self, ty: Type) -> Type {
        self.types.scalar(ty).bits().filter(|&bits| bits > 1).map_or(VOID, Type::int)
    }

    fn pointee(&self, pointer: Type) -> Type {
        self.types.as_pointer(pointer).map_or(VOID, |(pointee, _)| pointee)
    }

    fn space(&self, pointer: Type) -> Option<AddressSpace> {
        self.types.as_pointer(pointer).map(|(_, space)| space)
    }

    /// Whether there are `count` operands, all of the result's type.
    fn all_same(&self, count: usize) -> bool {
        self.args.len() == count && self.args.iter().all(|&arg| arg == self.ty)
    }

    #[rustfmt::skip] // Lists of names.
    fn math(&self) -> Option<bool> {
        use Intrinsic::*;
        let (ty, scalar, lanes) = (self.ty, self.types.scalar(self.ty), self.types.lanes(self.ty));
        let (float, int, single) = (scalar.is_float(), scalar.is_int(), scalar == Type::F32);
        let is_geometric = |it| self.is_float(it) && self.types.lanes(it) <= 4;
        Some(match (self.op, self.args) {
            (Acos | Acosh | Acospi | Asin | Asinh | Asinpi | Atan | Atanh | Atanpi | Cbrt | Ceil | Cos | Cosh | Cospi
            | Erfc | Erf | Exp | Exp2 | Exp10 | Expm1 | Fabs | Floor | Lgamma | Log | Log2 | Log10 | Log1p | Logb | Rint
            | Round | Rsqrt | Sin | Sinh | Sinpi | Sqrt | Tan | Tanh | Tanpi | Tgamma | Trunc | Degrees | Radians
            | Sign, _) => float && self.all_same(1),
            (Atan2 | Atan2pi | Copysign | Fdim | Fmax | Fmin | Fmod | Hypot | Maxmag | Minmag | Nextafter | Pow | Powr
            | Remainder | FmaxCommon | FminCommon | Step, _) => float && self.all_same(2),
            (Fma | Fclamp | Mix | Smoothstep, _) => float && self.all_same(3),
            (HalfCos | HalfExp | HalfExp2 | HalfExp10 | HalfLog | HalfLog2 | HalfLog10 | HalfRecip | HalfRsqrt | HalfSin
            | HalfSqrt | HalfTan | NativeCos | NativeExp | NativeExp2 | NativeExp10 | NativeLog | NativeLog2
            | NativeLog10 | NativeRecip | NativeRsqrt | NativeSin | NativeSqrt | NativeTan, _) => {
                single && self.all_same(1)
            }
            (HalfDivide | HalfPowr | NativeDivide | NativePowr, _) => single && self.all_same(2),
            (Ilogb, &[x]) => self.is_float(x) && self.is_like(ty, I32, x),
            (Nan, &[code]) => float && self.is_like(code, self.bits_of(ty), ty),
            (Ldexp | Pown | Rootn, &[x, n]) => float && x == ty && self.is_like(n, I32, ty),
            (Fract | Modf | Sincos, &[x, out]) => float && x == ty && self.pointee(out) == ty,
            (Frexp | LgammaR, &[x, out]) => float && x == ty && self.is_like(self.pointee(out), I32, ty),
            (Remquo, &[x, y, out]) => float && [x, y] == [ty; 2] && self.is_like(self.pointee(out), I32, ty),
            (Cross, _) => float && matches!(lanes, 3 | 4) && self.all_same(2),
            (Normalize | FastNormalize, _) => is_geometric(ty) && self.all_same(1),
            (Length | FastLength, &[x]) => is_geometric(x) && self.types.scalar(x) == ty,
            (Dot | Distance | FastDistance, &[x, y]) => is_geometric(x) && x == y && self.types.scalar(x) == ty,

            (SAbs | UAbs | Clz | Ctz | Popcount | BitReverse, _) => int && self.all_same(1),
            (SAbsDiff | UAbsDiff | SAddSat | UAddSat | SSubSat | USubSat | SHadd | UHadd | SRhadd | URhadd | SMax | UMax
            | SMin | UMin | SMulHi | UMulHi | Rotate, _) => int && self.all_same(2),
            (SClamp | UClamp | SMadHi | UMadHi | SMadSat | UMadSat, _) => int && self.all_same(3),
            (SMul24 | UMul24, _) => scalar == I32 && self.all_same(2),
            (SMad24 | UMad24, _) => scalar == I32 && self.all_same(3),
            (SUpsample | UUpsample, &[high, low]) => {
                let half = scalar.bits().filter(|&bits| int && bits > 8).map(|bits| Type::int(bits / 2));
                high == low && half.is_some_and(|half| self.is_like(low, half, ty))
            }
            (BitfieldInsert, &[base, field, I32, I32]) => int && [base, field] == [ty; 2],
            (SBitfieldExtract | UBitfieldExtract, &[base, I32, I32]) => int && base == ty,
            (SDot | UDot | SuDot, &[a, b]) | (SDotAccSat | UDotAccSat | SuDotAccSat, &[a, b, I32]) => {
                ty == I32 && a == b && (a == I32 || self.is(a, Type::I8, 4))
            }

            (Isfinite | Isinf | Isnan | Isnormal | Signbit, &[x]) => self.is_float(x) && self.is_like(ty, BOOL, x),
            (Any | All, &[x]) => ty == BOOL && self.types.scalar(x) == BOOL,
            (Bitselect, _) => (float || int) && self.all_same(3),
            (Select, &[a, b, mask]) => (float || int) && [a, b] == [ty; 2] && self.is_like(mask, self.bits_of(ty), ty),
            (Shuffle, &[x @ y, mask]) | (Shuffle2, &[x, y, mask]) => {
                let is_even = |it| self.types.lanes(it).is_multiple_of(2);
                (float || int) && x == y && self.types.scalar(x) == scalar && is_even(x) && is_even(ty)
                    && self.is_like(mask, self.bits_of(ty), ty)
            }
            _ => return None,
        })
    }

    /// Loads, stores, atomics, and what is left of the functions that one work-item calls alone.
    fn memory(&self) -> Option<bool> {
        use AddressSpace::{Constant, Generic, Global, Local, Private};
        use Intrinsic::*;
        let (ty, size) = (self.ty, self.types.size_type());
        let is_vector = |it| self.is_number(it) && self.types.is_vector(it);
        let is_real = |it| [Type::F32, Type::F64].contains(&self.types.scalar(it));
        let is_atomic = |it: Type| it.is_float() || [I32, Type::I64].contains(&it);
        let casts_to = |pointer, space| self.space(pointer) == Some(Generic) && self.space(ty) == Some(space);
        Some(match (self.op, self.args) {
            (Vload, _) => is_vector(ty),
            (VloadHalf | VloadaHalf, _) => self.types.scalar(ty) == Type::F32,
            (Vstore, &[data, ..]) => is_vector(data) && ty == VOID,
            (VstoreHalf | VstoreaHalf, &[data, ..]) => is_real(data) && ty == VOID,
            (Prefetch, &[pointer, count]) => self.space(pointer).is_some() && count == size && ty == VOID,
            (AsyncCopy, &[to, from, _, event]) | (AsyncStridedCopy, &[to, from, _, _, event]) => {
                matches!([self.space(to), self.space(from)], [Some(Local), Some(Global)] | [Some(Global), Some(Local)])
                    && self.pointee(to) == self.pointee(from)
                    && self.is_number(self.pointee(to))
                    && event == ty
                    && self.types[ty] == TypeKind::Event
            }
            (WaitGroupEvents, &[I32, _]) | (Assume, &[BOOL]) | (Fence, _) => true,
            (WorkGroupBarrier | SubGroupBarrier | WorkGroupBarrierArrive | WorkGroupBarrierWait, _) => true,

            (AtomicLoad, _) => is_atomic(ty),
            (AtomicStore, &[_, value, ..]) => is_atomic(value) && ty == VOID,
            (AtomicCompareExchange, &[_, old, new, ..]) => is_atomic(ty) && ty.is_int() && [old, new] == [ty; 2],
            (op, &[_, value, ..]) if atomic_opcode(op).is_some() => {
                let takes_either = matches!(op, AtomicExchange | AtomicAdd | AtomicSub);
                is_atomic(ty) && value == ty && (takes_either || ty.is_float() == matches!(op, AtomicFmin | AtomicFmax))
            }

            (GlobalId | GlobalSize | GlobalOffset | LocalId | LocalSize | EnqueuedLocalSize, &[_]) => true,
            (GroupId | NumGroups, &[_]) => true,
            (GlobalLinearId | LocalLinearId, []) => ty == size,
            (WorkDim | SubGroupSize | MaxSubGroupSize | NumSubGroups | EnqueuedNumSubGroups, []) => ty == I32,
            (SubGroupId | SubGroupLocalId, []) => ty == I32,
            (SubGroupEqMask | SubGroupGeMask | SubGroupGtMask | SubGroupLeMask | SubGroupLtMask, []) => {
                self.is(ty, I32, 4)
            }
            (ToGlobal, &[pointer]) => casts_to(pointer, Global),
            (ToLocal, &[pointer]) => casts_to(pointer, Local),
            (ToPrivate, &[pointer]) => casts_to(pointer, Private),
            (GetFence, &[pointer]) => self.space(pointer) == Some(Generic),
            (Printf, &[format, ref rest @ ..]) => {
                let is_printable = |&arg: &Type| self.is_number(arg) || self.space(arg).is_some();
                ty == I32 && self.space(format) == Some(Constant) && rest.iter().all(is_printable)
            }
            (ReadClock, _) => ty == Type::I64 || self.is(ty, I32, 2),
            _ => return None,
        })
    }

    fn image(&self) -> Option<bool> {
        use Intrinsic::*;
        let (&first, rest) = self.args.split_first()?;
        let TypeKind::Image(image) = self.types[first] else { return None };
        let is_coordinate = |it, scalar| self.is(it, scalar, coordinate_lanes(image));
        let is_texel = |it| {
            let scalars: &[Type] = match self.op {
                _ if image.depth => return it == Type::F32,
                ReadImageF | WriteImageF => &[Type::F32, Type::F16],
                _ => &[I32],
            };
            scalars.iter().any(|&scalar| self.is(it, scalar, 4))
        };
        let reads = image.access != AccessMode::WriteOnly && is_texel(self.ty);
        Some(match (self.op, rest) {
            (ReadImageF | ReadImageS | ReadImageU, &[sampler, at, ref levels @ ..])
                if self.types[sampler] == TypeKind::Sampler =>
            {
                let is_sampled = !image.multisampled && image.dim != oxcl_ir::ImageDim::Buffer;
                let are_levels = levels.len() <= 2 && levels.iter().all(|&it| self.types.scalar(it) == Type::F32);
                let is_whole = is_coordinate(at, I32) && levels.is_empty();
                reads && is_sampled && (is_whole || is_coordinate(at, Type::F32) && are_levels)
            }
            (ReadImageF | ReadImageS | ReadImageU, &[at] | &[at, I32]) => {
                reads && is_coordinate(at, I32) && image.multisampled == (rest.len() == 2)
            }
            (WriteImageF | WriteImageS | WriteImageU, &[at, texel] | &[at, I32, texel]) => {
                image.access != AccessMode::ReadOnly && !image.multisampled && is_coordinate(at, I32) && is_texel(texel)
            }
            (ImageWidth | ImageHeight | ImageDepth | ImageArraySize, []) => true,
            (ImageChannelDataType | ImageChannelOrder | ImageNumSamples | ImageNumMipLevels, []) => self.ty == I32,
            (IntelSubGroupBlockRead, &[at]) => self.is(at, I32, 2) && self.is_int(self.ty),
            (IntelSubGroupBlockWrite, &[at, data]) => self.is(at, I32, 2) && self.is_int(data),
            _ => return None,
        })
    }

    fn collective(&self) -> Option<bool> {
        use Intrinsic::*;
        let ty = self.ty;
        let (is_ballot, is_moved) = (|it| self.is(it, I32, 4), |it| it == ty && self.is_number(ty));
        let is_block = |pointer, data| self.is_int(data) && self.pointee(pointer) == self.types.scalar(data);
        Some(match (self.op, self.args) {
            (GroupAll | GroupAny, &[_, BOOL]) | (SubGroupElect, []) => ty == BOOL,
            (GroupAllEqual, &[_, value]) => value.bits().is_some() && ty == BOOL,
            (GroupBroadcast, &[_, value, ref ids @ ..]) => {
                is_moved(value) && ids.len() <= 3 && ids.iter().all(|id| id.is_int())
            }
            (SubGroupBallot, &[BOOL]) => is_ballot(ty),
            (SubGroupInverseBallot, &[ballot]) | (SubGroupBallotBitExtract, &[ballot, I32]) => {
                is_ballot(ballot) && ty == BOOL
            }
            (SubGroupBallotBitCount | SubGroupBallotInclusiveScan | SubGroupBallotExclusiveScan, &[ballot])
            | (SubGroupBallotFindLsb | SubGroupBallotFindMsb, &[ballot]) => is_ballot(ballot) && ty == I32,
            (SubGroupBroadcastFirst, &[value])
            | (SubGroupShuffle | SubGroupShuffleXor | SubGroupShuffleUp | SubGroupShuffleDown, &[value, I32])
            | (SubGroupRotate | IntelSubGroupShuffle | IntelSubGroupShuffleXor, &[value, I32])
            | (SubGroupClusteredRotate, &[value, I32, I32]) => is_moved(value),
            (IntelSubGroupShuffleUp | IntelSubGroupShuffleDown, &[a, b, I32]) => is_moved(a) && a == b,
            (IntelSubGroupBlockRead, &[pointer]) => is_block(pointer, ty),
            (IntelSubGroupBlockWrite, &[pointer, data]) => is_block(pointer, data),
            (op, &[_, _, value, ..]) if GROUP_ARITHMETIC.iter().any(|row| (row.0, row.1) == (op, Class::of(ty))) => {
                value == ty && ty.bits().is_some()
            }
            _ => return None,
        })
    }

    fn pipe_or_enqueue(&self) -> Option<bool> {
        use Intrinsic::*;
        use TypeKind::{Bool, ClkEvent, Int, Pipe, Pointer, Queue, ReserveId, Void};
        const INT: TypeKind = Int(32);
        let kinds: Vec<TypeKind> = self.args.iter().map(|&arg| self.types[arg]).collect();
        let gives = match (self.op, &kinds[..]) {
            (ReadPipe | WritePipe, [Pipe(_), Pointer { .. }, INT, INT])
            | (ReadPipe | WritePipe, [Pipe(_), ReserveId, INT, Pointer { .. }, INT, INT])
            | (PipeNumPackets | PipeMaxPackets, [Pipe(_), INT, INT]) => INT,
            (ReserveReadPipe | ReserveWritePipe, [Pipe(_), INT, INT, INT])
            | (GroupReserveReadPipe | GroupReserveWritePipe, [_, Pipe(_), INT, INT, INT]) => ReserveId,
            (CommitReadPipe | CommitWritePipe, [Pipe(_), ReserveId, INT, INT])
            | (GroupCommitReadPipe | GroupCommitWritePipe, [_, Pipe(_), ReserveId, INT, INT]) => Void,
            (IsValidReserveId, [ReserveId]) | (IsValidEvent, [ClkEvent]) => Bool,

            (EnqueueKernel, [Queue, INT, _, INT, Pointer { .. }, Pointer { .. }, _, _, _, _, sizes @ ..])
                if sizes.iter().all(|size| matches!(size, Int(_))) =>
            {
                INT
            }
            (KernelWorkGroupSize | KernelPreferredWorkGroupSizeMultiple, _)
            | (KernelSubGroupCount | KernelMaxSubGroupSize, _)
            | (EnqueueMarker, [Queue, INT, Pointer { .. }, Pointer { .. }]) => INT,
            (RetainEvent | ReleaseEvent, [ClkEvent])
            | (SetUserEventStatus, [ClkEvent, INT])
            | (CaptureEventProfilingInfo, [ClkEvent, INT, Pointer { .. }]) => Void,
            (CreateUserEvent, []) => ClkEvent,
            (DefaultQueue, []) => Queue,
            (Ndrange1d | Ndrange2d | Ndrange3d, _) => {
                let are_sizes = self.op != Ndrange1d || self.args == [self.types.size_type(); 3];
                return Some(are_sizes && self.types.as_struct(self.ty).is_some() && self.types.has_size(self.ty));
            }
            _ => return None,
        };
        Some(self.types[self.ty] == gives)
    }
}
