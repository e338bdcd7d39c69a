//! One flat instruction as LLVM's text.

use super::text::{Value, Writer, access_tag, list, results_name, type_name};
use crate::flat::{Access, Atomic, CompareOp, Convert, Inst, Math, Op, Scalar, Ty};

fn value(ty: &str, name: impl ToString) -> Value {
    Value { ty: ty.to_owned(), name: name.to_string() }
}

/// A type by its element's name, which need not be a [`Scalar`].
fn vector_of(element: &str, lanes: u32) -> String {
    if lanes == 1 { element.to_owned() } else { format!("<{lanes} x {element}>") }
}

/// The type in an overloaded intrinsic's name.
fn suffix(ty: Ty) -> String {
    let scalar = ["i1", "i8", "i16", "i32", "i64", "f32", "f64", "p0"][ty.scalar as usize];
    if ty.lanes == 1 { scalar.to_owned() } else { format!("v{}{scalar}", ty.lanes) }
}

fn filled(element: &str, lanes: u32, constant: impl std::fmt::Display) -> Value {
    let lane = format!("{element} {constant}");
    let name = if lanes == 1 { constant.to_string() } else { format!("<{}>", vec![lane; lanes as usize].join(", ")) };
    Value { ty: vector_of(element, lanes), name }
}

impl Writer<'_> {
    pub(super) fn inst(&mut self, inst: &Inst) {
        let function = self.function;
        let args: Vec<Value> = inst.args.iter().map(|&arg| self.read(arg)).collect();
        let ty = inst.results.first().map_or(Scalar::Bool.into(), |&result| function.ty(result));
        let name = &type_name(ty);
        let result = match inst.op {
            Op::Copy => args[0].clone(),
            Op::Freeze => self.emit(name, format_args!("freeze {}", args[0])),
            Op::Binary(op) => self.emit(name, format_args!("{} {}, {}", op.name(), args[0], args[1].name)),
            Op::Compare(op) => self.emit(name, format_args!("{} {}, {}", predicate(op), args[0], args[1].name)),
            Op::Select => self.emit(name, format_args!("select {}", list(&args))),
            Op::Convert(how) => self.convert(how, &args[0], function.ty(inst.args[0]), ty),
            Op::Math(math) => self.math(math, args, ty),
            Op::Offset(scale) => self.emit(name, format_args!("getelementptr [{scale} x i8], {}", list(&args))),
            Op::Slot(slot) => value(name, format!("%s{}", slot.index())),
            Op::Load(access) => self.load(access, args, ty),
            Op::Store(access) => return self.store(access, args, function.ty(inst.args[1])),
            Op::Fence => return self.line(format_args!("fence seq_cst")),
            Op::Prefetch { writes } => {
                // What a whole group reads would not fit in the first-level cache.
                let nearness = if writes { 3 } else { 2 };
                let [writes, nearness, data] = [writes.into(), nearness, 1].map(|flag| value("i32", flag));
                let call = self.intrinsic("void", "prefetch.p0", &[args[0].clone(), writes, nearness, data]);
                return self.line(format_args!("{call}"));
            }
            Op::Atomic(atomic) => self.atomic(atomic, &args, ty),
            Op::Host => self.emit(name, format_args!("call i64 {}({})", args[0].name, list(&args[1..]))),
            Op::Call(callee) => return self.call(inst, callee.index(), &args),
            Op::Splat => self.splat(&args[0], ty.scalar, ty.lanes),
            Op::Shuffle(ref lanes) => self.shuffle(&args[0], &args[1], ty.scalar, lanes.iter().copied()),
            Op::WithLane => self.emit(name, format_args!("insertelement {}", list(&args))),
            Op::Lane => self.emit(name, format_args!("extractelement {}", list(&args))),
        };
        self.assign(inst.results[0], result);
    }

    fn call(&mut self, inst: &Inst, callee: usize, args: &[Value]) {
        let ty = results_name(inst.results.iter().map(|&result| self.function.scalar(result)));
        let call = format!("call fastcc {ty} @f{callee}({})", list(args));
        if inst.results.is_empty() {
            return self.line(format_args!("{call}"));
        }
        let whole = self.emit(&ty, format_args!("{call}"));
        for (index, &result) in inst.results.iter().enumerate() {
            let part = match inst.results.len() {
                1 => whole.clone(),
                _ => self.emit(&type_name(self.function.ty(result)), format_args!("extractvalue {whole}, {index}")),
            };
            self.assign(result, part);
        }
    }

    fn splat(&mut self, scalar: &Value, element: Scalar, lanes: u32) -> Value {
        let ty = &type_name(element.times(lanes));
        let one = self.emit(ty, format_args!("insertelement {ty} poison, {scalar}, i32 0"));
        self.emit(ty, format_args!("shufflevector {one}, {ty} poison, <{lanes} x i32> zeroinitializer"))
    }

    fn shuffle(&mut self, a: &Value, b: &Value, element: Scalar, picks: impl Iterator<Item = u32>) -> Value {
        let picks: Vec<String> = picks.map(|lane| format!("i32 {lane}")).collect();
        let (count, picks) = (picks.len() as u32, picks.join(", "));
        self.emit(&type_name(element.times(count)), format_args!("shufflevector {a}, {b}, <{count} x i32> <{picks}>"))
    }

    fn cast(&mut self, opcode: &str, arg: &Value, to: &str) -> Value {
        if arg.ty == to { arg.clone() } else { self.emit(to, format_args!("{opcode} {arg} to {to}")) }
    }

    fn convert(&mut self, how: Convert, arg: &Value, from: Ty, to: Ty) -> Value {
        let (name, halves) = (&type_name(to), &vector_of("half", to.lanes));
        let mask_bits = &format!("i{}", from.lanes.max(to.lanes));
        let steps: &[(&str, &str)] = match how {
            Convert::ZeroExtend => &[("zext", name)],
            Convert::SignExtend => &[("sext", name)],
            Convert::Truncate => &[("trunc", name)],
            Convert::SignedToFloat => &[("sitofp", name)],
            Convert::UnsignedToFloat => &[("uitofp", name)],
            Convert::FloatToSigned => return self.float_to_signed(arg, to),
            Convert::FloatToFloat if to.scalar == Scalar::F64 => &[("fpext", name)],
            Convert::FloatToFloat => &[("fptrunc", name)],
            Convert::HalfToFloat => &[("bitcast", halves), ("fpext", name)],
            Convert::FloatToHalf => &[("fptrunc", halves), ("bitcast", name)],
            Convert::Bitcast if from.scalar == Scalar::Bool => &[("bitcast", mask_bits), ("zext", name)],
            Convert::Bitcast if to.scalar == Scalar::Bool => &[("trunc", mask_bits), ("bitcast", name)],
            Convert::Bitcast if from.scalar == Scalar::Ptr => &[("ptrtoint", name)],
            Convert::Bitcast if to.scalar == Scalar::Ptr => &[("inttoptr", name)],
            Convert::Bitcast => &[("bitcast", name)],
        };
        steps.iter().fold(arg.clone(), |arg, (opcode, to)| self.cast(opcode, &arg, to))
    }

    /// Out of range, `fptosi` gives poison. Frozen, that is whatever the processor's instruction gives.
    fn float_to_signed(&mut self, arg: &Value, to: Ty) -> Value {
        let whole = self.cast("fptosi", arg, &type_name(to));
        self.emit(&whole.ty, format_args!("freeze {whole}"))
    }

    fn math(&mut self, math: Math, mut args: Vec<Value>, ty: Ty) -> Value {
        let name = &type_name(ty);
        let intrinsic = match math {
            Math::Negate => return self.emit(name, format_args!("fneg {}", args[0])),
            Math::RsqrtEstimate => return self.rsqrt_estimate(&args[0], ty.lanes),
            Math::SMulHi | Math::UMulHi => {
                let element = &format!("i{}", 2 * ty.scalar.bits());
                let (wide, extend) =
                    (&vector_of(element, ty.lanes), if math == Math::SMulHi { "sext" } else { "zext" });
                let (a, b) = (self.cast(extend, &args[0], wide), self.cast(extend, &args[1], wide));
                let product = self.emit(wide, format_args!("mul {a}, {}", b.name));
                let shift = filled(element, ty.lanes, ty.scalar.bits());
                let high = self.emit(wide, format_args!("lshr {product}, {}", shift.name));
                return self.cast("trunc", &high, name);
            }
            Math::Fma => "fma",
            Math::Sqrt => "sqrt",
            Math::Fabs => "fabs",
            Math::Copysign => "copysign",
            Math::Floor => "floor",
            Math::Ceil => "ceil",
            Math::Trunc => "trunc",
            Math::Rint => "roundeven",
            Math::SMin => "smin",
            Math::SMax => "smax",
            Math::UMin => "umin",
            Math::UMax => "umax",
            Math::SAbs => "abs",
            Math::Clz => "ctlz",
            Math::Ctz => "cttz",
            Math::Popcount => "ctpop",
            Math::Rotate => "fshl",
        };
        match math {
            Math::SAbs | Math::Clz | Math::Ctz => args.push(value("i1", false)),
            Math::Rotate => args.insert(0, args[0].clone()),
            _ => {}
        }
        let call = self.intrinsic(name, &format!("{intrinsic}.{}", suffix(ty)), &args);
        self.emit(name, format_args!("{call}"))
    }

    /// The instruction takes 4, 8 or 16 lanes.
    fn rsqrt_estimate(&mut self, arg: &Value, lanes: u32) -> Value {
        let float = Scalar::F32;
        match lanes {
            1 => {
                let padded = self.splat(arg, float, 4);
                let estimates = self.rsqrt_estimate(&padded, 4);
                self.emit("float", format_args!("extractelement {estimates}, i32 0"))
            }
            2 => {
                let padded = self.shuffle(arg, arg, float, 0..4);
                let estimates = self.rsqrt_estimate(&padded, 4);
                self.shuffle(&estimates, &estimates, float, 0..2)
            }
            ..=16 => {
                let args = [arg.clone(), arg.clone(), value(&format!("i{}", lanes.max(8)), -1)];
                let call = self.intrinsic(&arg.ty, &format!("x86.avx512.rsqrt14.ps.{}", 32 * lanes), &args);
                self.emit(&arg.ty, format_args!("{call}"))
            }
            _ => {
                let [low, high] = [0..lanes / 2, lanes / 2..lanes].map(|half| {
                    let half = self.shuffle(arg, arg, float, half);
                    self.rsqrt_estimate(&half, lanes / 2)
                });
                self.shuffle(&low, &high, float, 0..lanes)
            }
        }
    }

    fn address(&mut self, base: &Value, access: Access) -> Value {
        match access.offset {
            0 => base.clone(),
            offset => self.emit(&base.ty, format_args!("getelementptr i8, {base}, i64 {offset}")),
        }
    }

    /// Host memory may be misaligned, so no access claims any alignment.
    fn load(&mut self, access: Access, args: Vec<Value>, ty: Ty) -> Value {
        let (name, address, tag) = (&type_name(ty), self.address(&args[0], access), access_tag(access.space));
        let is_gather = address.ty != "ptr";
        if !is_gather && args.len() == 1 {
            let volatile = if access.volatile { "volatile " } else { "" };
            return self.emit(name, format_args!("load {volatile}{name}, {address}, align 1, {tag}"));
        }
        let mask = args.get(1).cloned().unwrap_or_else(|| filled("i1", ty.lanes, true));
        let intrinsic = masked_name(if is_gather { "gather" } else { "load" }, ty, is_gather);
        let call = self.intrinsic(name, &intrinsic, &[address, value("i32", 1), mask, value(name, "zeroinitializer")]);
        self.emit(name, format_args!("{call}, {tag}"))
    }

    fn store(&mut self, access: Access, args: Vec<Value>, ty: Ty) {
        let (address, tag) = (self.address(&args[0], access), access_tag(access.space));
        let is_scatter = address.ty != "ptr";
        if !is_scatter && args.len() == 2 {
            let volatile = if access.volatile { "volatile " } else { "" };
            return self.line(format_args!("store {volatile}{}, {address}, align 1, {tag}", args[1]));
        }
        let mask = args.get(2).cloned().unwrap_or_else(|| filled("i1", ty.lanes, true));
        let intrinsic = masked_name(if is_scatter { "scatter" } else { "store" }, ty, is_scatter);
        let data = if is_scatter { args[1].clone() } else { self.hide_truncation(&args[1], ty) };
        let call = self.intrinsic("void", &intrinsic, &[data, address, value("i32", 1), mask]);
        self.line(format_args!("{call}, {tag}"));
    }

    /// LLVM 22 merges a truncation into a masked store and then, if the mask proves to have one lane, stores that lane
    /// at its full width. An `xor` with a zero that it cannot see keeps the two apart.
    fn hide_truncation(&mut self, data: &Value, ty: Ty) -> Value {
        if !matches!(ty.scalar, Scalar::I8 | Scalar::I16 | Scalar::I32) {
            return data.clone();
        }
        let scalar = &type_name(ty.scalar.into());
        let zero = self.emit(scalar, format_args!(r#"call {scalar} asm "", "=r,0"({scalar} 0) nounwind readnone"#));
        let zeros = self.splat(&zero, ty.scalar, ty.lanes);
        self.emit(&data.ty, format_args!("xor {data}, {}", zeros.name))
    }

    fn atomic(&mut self, atomic: Atomic, args: &[Value], ty: Ty) -> Value {
        let (name, args, align) = (&type_name(ty), list(args), ty.scalar.bytes());
        let op = match atomic {
            Atomic::Load => return self.emit(name, format_args!("load atomic {name}, {args} seq_cst, align {align}")),
            Atomic::CompareExchange => {
                let pair = self.emit(&format!("{{ {name}, i1 }}"), format_args!("cmpxchg {args} seq_cst seq_cst"));
                return self.emit(name, format_args!("extractvalue {pair}, 0"));
            }
            Atomic::Exchange => "xchg",
            Atomic::Add => "add",
            Atomic::Sub => "sub",
            Atomic::And => "and",
            Atomic::Or => "or",
            Atomic::Xor => "xor",
            Atomic::SMin => "min",
            Atomic::SMax => "max",
            Atomic::UMin => "umin",
            Atomic::UMax => "umax",
        };
        self.emit(name, format_args!("atomicrmw {op} {args} seq_cst"))
    }
}

fn masked_name(operation: &str, ty: Ty, has_many_addresses: bool) -> String {
    let address = Scalar::Ptr.times(if has_many_addresses { ty.lanes } else { 1 });
    format!("masked.{operation}.{}.{}", suffix(ty), suffix(address))
}

fn predicate(op: CompareOp) -> String {
    let float = match op {
        CompareOp::FEq => "oeq",
        CompareOp::FNe => "une",
        CompareOp::FLt => "olt",
        CompareOp::FLe => "ole",
        CompareOp::FGt => "ogt",
        CompareOp::FGe => "oge",
        CompareOp::FLessGreater => "one",
        CompareOp::FOrdered => "ord",
        CompareOp::FUnordered => "uno",
        _ => return format!("icmp {}", op.name()),
    };
    format!("fcmp {float}")
}
