//! Common builtins for AMD GPUs, on top of ROCm's `ocml` and `ockl`.
//!
//! ROCm's `opencl.bc` holds 12,000 thin functions, and merely opening it takes longer than compiling a small kernel.
//! So the usual ones are defined here, under the same names, and that library is opened only for the rest.

use oxcl_base::AddressSpace;
use oxcl_ir::{Intrinsic, Rounding, Type, Value, memory};

use super::function::{FunctionWriter, Operand};

impl FunctionWriter<'_, '_> {
    /// `Ok(None)` leaves an intrinsic to the spelling that all targets share, and `Err` leaves it to the library.
    pub(super) fn library_intrinsic(
        &mut self,
        op: Intrinsic,
        values: &[Value],
        args: &[&Operand],
        ty: Type,
    ) -> Result<Option<String>, String> {
        use Intrinsic::*;
        Ok(Some(match (op, args) {
            (
                Acos | Acosh | Acospi | Asin | Asinh | Asinpi | Atan | Atan2 | Atanh | Atanpi | Atan2pi | Cbrt | Cos
                | Cosh | Cospi | Erfc | Erf | Exp | Exp2 | Exp10 | Expm1 | Fdim | Fmod | Hypot | Ilogb | Ldexp | Lgamma
                | Log | Log2 | Log10 | Log1p | Logb | Maxmag | Minmag | Nextafter | Pow | Pown | Powr | Remainder
                | Rootn | Round | Rsqrt | Sin | Sinh | Sinpi | Sqrt | Tan | Tanh | Tanpi | Tgamma | NativeCos
                | NativeExp | NativeExp2 | NativeExp10 | NativeLog | NativeLog2 | NativeLog10 | NativeRecip
                | NativeRsqrt | NativeSin | NativeSqrt,
                &[x, ..],
            ) if self.element(x.ty) != Type::F16 || self.lanes(x.ty) == 1 => self.ocml(op.name(), args, ty),
            // The library has faster forms for pairs of halves.
            (
                Acos | Asin | Atan | Cos | Exp | Exp2 | Exp10 | Fmod | Ldexp | Log | Log2 | Log10 | Pow | Round | Sin
                | Sqrt | Tan,
                _,
            ) => {
                return Err(String::new());
            }
            (NativeDivide, &[x, y]) => {
                let reciprocal = self.ocml("native_recip", &[y], ty);
                format!("fmul {}, {}", self.show(x), self.temporary(reciprocal))
            }
            (Fract | Frexp | LgammaR | Modf | Remquo | Sincos, _) => self.with_second_result(op, args, ty),
            (
                GlobalId | GlobalSize | GlobalOffset | LocalId | LocalSize | EnqueuedLocalSize | GroupId | NumGroups
                | WorkDim | GlobalLinearId | LocalLinearId,
                _,
            ) => self.call_named(&format!("__ockl_get_{}", op.name()), ty, args),
            (WorkGroupBarrier, &[flags, _]) => self.barrier(flags, self.known(values[1]).ok_or("")? as u32),

            (Fclamp, _) if self.element(ty) == Type::F32 => self.per_lane("__ockl_median3_f32", args, ty),
            (Mix, &[x, y, weight]) => {
                let distance = self.binary("fsub", y, x);
                self.llvm("fmuladd", &[&distance, weight, x])
            }
            (Dot, &[x, y]) => self.dot(x, y),
            (Cross, &[x, y]) => self.cross(x, y),

            (SMulHi, _) if self.element(ty) == Type::I64 => self.per_lane("__ockl_mul_hi_i64", args, ty),
            (UMulHi, _) if self.element(ty) == Type::I64 => self.per_lane("__ockl_mul_hi_u64", args, ty),
            (SMul24 | UMul24 | SMad24 | UMad24, &[x, y, ref addend @ ..]) => {
                let [x, y] = [x, y].map(|factor| self.low_24_bits(matches!(op, SMul24 | SMad24), factor));
                let product = self.binary("mul", &x, &y);
                format!("add {}, {}", self.show(&product), addend.first().map_or("zeroinitializer", |it| &it.text))
            }

            (Any, &[x]) if self.lanes(x.ty) > 1 => self.reduce("or", x),
            (All, &[x]) if self.lanes(x.ty) > 1 => self.reduce("and", x),

            (Vload, &[offset, pointer]) => {
                let address = self.element_address(pointer, offset, self.lanes(ty));
                format!("load {}, {address}, align {}", self.ty(ty), self.w.module.types.size(self.element(ty)))
            }
            (Vstore, &[data, offset, pointer]) => {
                let address = self.element_address(pointer, offset, self.lanes(data.ty));
                format!(
                    "store {}, {address}, align {}",
                    self.show(data),
                    self.w.module.types.size(self.element(data.ty))
                )
            }
            (VloadHalf, &[offset, pointer]) => {
                let (address, halves) =
                    (self.element_address(pointer, offset, self.lanes(ty)), self.shaped(ty, "half"));
                let loaded = self.temporary(format!("load {halves}, {address}, align 2"));
                format!("fpext {halves} {loaded} to {}", self.ty(ty))
            }
            (VstoreHalf, &[data, offset, pointer, ..])
                if self.element(data.ty) == Type::F32
                    && values.get(3).is_none_or(|&it| self.known(it) == Some(Rounding::NearestEven as u64)) =>
            {
                let (address, halves) =
                    (self.element_address(pointer, offset, self.lanes(data.ty)), self.shaped(data.ty, "half"));
                let rounded = self.temporary(format!("fptrunc {} to {halves}", self.show(data)));
                format!("store {halves} {rounded}, {address}, align 2")
            }
            _ => return Ok(None),
        }))
    }

    fn binary(&mut self, op: &str, lhs: &Operand, rhs: &Operand) -> Operand {
        self.bind(lhs.ty, format!("{op} {}, {}", self.show(lhs), rhs.text))
    }

    fn lane(&mut self, vector: &Operand, lane: u8) -> Operand {
        if self.lanes(vector.ty) == 1 {
            return vector.clone();
        }
        self.bind(self.element(vector.ty), self.extract(vector, lane.into()))
    }

    fn ocml_name(&self, name: &str, ty: Type) -> String {
        format!("__ocml_{name}_{}", self.suffix(self.element(ty)))
    }

    fn ocml(&mut self, name: &str, args: &[&Operand], ty: Type) -> String {
        self.per_lane(&self.ocml_name(name, args[0].ty), args, ty)
    }

    /// Applies a scalar function to each lane.
    fn per_lane(&mut self, name: &str, args: &[&Operand], ty: Type) -> String {
        if self.lanes(ty) == 1 {
            return self.call_named(name, ty, args);
        }
        let element = self.element(ty);
        let results = (0..self.lanes(ty)).map(|lane| {
            let lanes: Vec<Operand> = args.iter().map(|arg| self.lane(arg, lane)).collect();
            let call = self.call_named(name, element, &lanes.iter().collect::<Vec<_>>());
            self.bind(element, call)
        });
        let results = results.collect();
        self.construct(ty, results)
    }

    /// `ocml` stores a second result only to private memory.
    fn with_second_result(&mut self, op: Intrinsic, args: &[&Operand], ty: Type) -> String {
        let (pointer, inputs) = (args[args.len() - 1], &args[..args.len() - 1]);
        let second = self.element(self.pointee(pointer.ty));
        let (name, element) = (self.ocml_name(op.name(), ty), self.element(ty));
        let (scalar, second_name) = (self.ty(element).to_owned(), self.ty(second).to_owned());
        let private = super::names::pointer(self.w.target, AddressSpace::Private);
        let signature = format!("{}, {private}", vec![scalar.as_str(); inputs.len()].join(", "));
        self.declarations.push((name.clone(), format!("declare {scalar} @{name}({signature})")));
        let room = self.room(&second_name, self.w.module.types.size(second));
        let mut results = Vec::new();
        for lane in 0..self.lanes(ty) {
            let lanes: Vec<Operand> = inputs.iter().map(|input| self.lane(input, lane)).collect();
            let lanes = lanes.iter().map(|it| self.show(it)).collect::<Vec<_>>().join(", ");
            results.push(self.bind(element, format!("call {scalar} @{name}({lanes}, {private} {room})")));
            let value = self.temporary(format!("load {second_name}, {private} {room}"));
            let to =
                self.temporary(format!("getelementptr inbounds {second_name}, {}, i32 {lane}", self.show(pointer)));
            self.line(format!("store {second_name} {value}, {} {to}", self.ty(pointer.ty)));
        }
        if let [only] = &results[..] {
            format!("bitcast {} to {scalar}", self.show(only))
        } else {
            self.construct(ty, results)
        }
    }

    /// A library function has one block and no phis, so it can be split here.
    fn barrier(&mut self, flags: &Operand, scope: u32) -> String {
        let [both, one, bare, end] = [(); 4].map(|()| self.fresh());
        let wait = self.call_named("llvm.amdgcn.s.barrier", Type::VOID, &[]);
        let both_spaces = memory::LOCAL_FENCE | memory::GLOBAL_FENCE;
        self.line(format!(
            "switch {}, label %{one} [ i32 0, label %{bare} i32 {both_spaces}, label %{both} ]",
            self.show(flags)
        ));
        for (block, orders) in
            [(both, Some([memory::SEQ_CST; 2])), (one, Some([memory::RELEASE, memory::ACQUIRE])), (bare, None)]
        {
            self.out += &format!("{block}:\n");
            orders.inspect(|orders| self.line(self.fence(orders[0], scope)));
            self.line(&wait);
            orders.inspect(|orders| self.line(self.fence(orders[1], scope)));
            self.line(format!("br label %{end}"));
        }
        self.out += &format!("{end}:\n");
        String::new()
    }

    fn dot(&mut self, x: &Operand, y: &Operand) -> String {
        let (first_x, first_y) = (self.lane(x, 0), self.lane(y, 0));
        let mut sum = format!("fmul {}, {}", self.show(&first_x), first_y.text);
        for lane in 1..self.lanes(x.ty) {
            let (so_far, x, y) = (self.bind(first_x.ty, sum), self.lane(x, lane), self.lane(y, lane));
            sum = self.llvm("fmuladd", &[&x, &y, &so_far]);
        }
        sum
    }

    fn cross(&mut self, x: &Operand, y: &Operand) -> String {
        let element = self.element(x.ty);
        let component = |lane: u8| {
            let (next, last) = ((lane + 1) % 3, (lane + 2) % 3);
            let [a, b, c, d] = [(x, next), (y, last), (x, last), (y, next)].map(|(of, lane)| self.lane(of, lane));
            let negated = self.bind(element, format!("fneg {}", self.show(&c)));
            let subtracted = self.binary("fmul", &negated, &d);
            let sum = self.llvm("fmuladd", &[&a, &b, &subtracted]);
            self.bind(element, sum)
        };
        let mut lanes: Vec<Operand> = (0..3).map(component).collect();
        lanes.resize(self.lanes(x.ty).into(), self.splat(element, 0));
        self.construct(x.ty, lanes)
    }

    fn low_24_bits(&mut self, signed: bool, x: &Operand) -> Operand {
        let eight = self.splat(x.ty, 8);
        let raised = self.binary("shl", x, &eight);
        self.binary(if signed { "ashr" } else { "lshr" }, &raised, &eight)
    }

    fn reduce(&mut self, op: &str, truths: &Operand) -> String {
        let mut result = self.extract(truths, 0);
        for lane in 1..self.lanes(truths.ty) {
            let (so_far, next) = (self.bind(Type::BOOL, result), self.lane(truths, lane));
            result = format!("{op} {}, {}", self.show(&so_far), next.text);
        }
        result
    }

    /// `pointer + offset * lanes`, with its type.
    fn element_address(&mut self, pointer: &Operand, offset: &Operand, lanes: u8) -> String {
        let element = self.pointee(pointer.ty);
        let index = self.binary("mul", offset, &self.splat(offset.ty, lanes.into()));
        let address =
            format!("getelementptr inbounds {}, {}, {}", self.ty(element), self.show(pointer), self.show(&index));
        let address = self.bind(pointer.ty, address);
        self.show(&address)
    }
}
