//! The text of each instruction. What it needs first is written at once, and its last line is returned.

use std::fmt::Write;

use oxcl_base::{MathOptions, Pool};
use oxcl_ir::{
    Access, BinaryOp, CastOp, CompareOp, ConvertOp, Flags, FuncId, FunctionFlags, Incoming, Inst, Op, Type, TypeKind,
    UnaryOp, Value,
};

use super::{
    constant::scalar,
    function::{FunctionWriter, Operand},
    names,
};

/// The text of an instruction, or the name of what cannot be written.
pub(super) type Spelled = Result<String, String>;

const FLAGS: [(Flags, &str); 10] = [
    (Flags::NO_UNSIGNED_WRAP, " nuw"),
    (Flags::NO_SIGNED_WRAP, " nsw"),
    (Flags::EXACT, " exact"),
    (Flags::REASSOCIATE, " reassoc"),
    (Flags::NO_NAN, " nnan"),
    (Flags::NO_INF, " ninf"),
    (Flags::NO_SIGNED_ZERO, " nsz"),
    (Flags::RECIPROCAL, " arcp"),
    (Flags::CONTRACT, " contract"),
    (Flags::APPROXIMATE, " afn"),
];

/// Each word comes after a space.
pub(super) fn flag_words(flags: Flags) -> String {
    if flags == Flags::FAST {
        " fast".to_owned()
    } else {
        FLAGS.iter().filter(|it| flags.contains(it.0)).map(|it| it.1).collect()
    }
}

/// `call`, with floating-point flags.
pub(super) fn with_flags(call: String, flags: Flags) -> String {
    call.replacen("call", &format!("call{}", flag_words(flags & Flags::FAST)), 1)
}

impl FunctionWriter<'_, '_> {
    /// The operand of an instruction whose result is that operand, as LLVM sees it.
    pub(super) fn unchanged_operand(&self, inst: Inst) -> Option<Value> {
        use ConvertOp::*;
        let arg = match self.body.insts[inst].op {
            Op::Cast { arg, .. } | Op::Convert { op: FToF | SToS | UToU, arg, .. } => arg,
            Op::Convert { op: SToU | UToS, saturate: false, arg, .. } => arg,
            _ => return None,
        };
        (self.ty(self.type_of(arg)) == self.ty(self.body.insts[inst].ty)).then_some(arg)
    }

    pub(super) fn instruction(&mut self, inst: Inst) -> Spelled {
        let (body, ty) = (self.body, self.body.insts[inst].ty);
        Ok(match body.insts[inst].op {
            Op::Phi { incoming } => self.phi(inst, &body.incoming[incoming]),
            Op::Unary { op: UnaryOp::Neg, flags, arg } => {
                format!("sub{} {}, {}", flag_words(flags), self.show(&self.splat(ty, 0)), self.value(arg))
            }
            Op::Unary { op: UnaryOp::Not, arg, .. } => {
                format!("xor {}, {}", self.typed(arg), self.splat(ty, u64::MAX).text)
            }
            Op::Unary { op: UnaryOp::FNeg, flags, arg } => format!("fneg{} {}", flag_words(flags), self.typed(arg)),
            Op::Binary { op, flags, lhs, rhs } => {
                let text = format!("{}{} {}, {}", op.name(), flag_words(flags), self.typed(lhs), self.value(rhs));
                if op == BinaryOp::FDiv { text + &self.accuracy(ty, "2.5") } else { text }
            }
            Op::MulAdd { flags, a, b, c } => {
                let [a, b, c] = [a, b, c].map(|it| self.operand(it));
                with_flags(self.llvm("fmuladd", &[&a, &b, &c]), flags)
            }
            Op::Compare { lhs, .. } if self.w.is_sealed(self.type_of(lhs)) => {
                return Err("comparing handles".to_owned());
            }
            Op::Compare { op, flags, lhs, rhs } => {
                let (kind, flags) = if op.is_float() { ("fcmp", flag_words(flags)) } else { ("icmp", String::new()) };
                format!("{kind}{flags} {} {}, {}", predicate(op), self.typed(lhs), self.value(rhs))
            }
            Op::Select { cond, if_true, if_false } => {
                // Even under finite math, programs choose `INFINITY` or `NAN` as a marker.
                let has_constant = if_true.as_const().or(if_false.as_const()).is_some();
                let flags =
                    self.ambient_flags(ty) - if has_constant { Flags::NO_INF | Flags::NO_NAN } else { Flags::empty() };
                let operands = [cond, if_true, if_false].map(|operand| self.typed(operand));
                format!("select{} {}", flag_words(flags), operands.join(", "))
            }
            Op::Convert { op, saturate, rounding, arg } => {
                self.convert(op, saturate, rounding, self.operand(arg), ty)?
            }
            Op::Cast { arg, .. } if self.w.is_sealed(ty) || self.w.is_sealed(self.type_of(arg)) => {
                return Err("a cast of a handle".to_owned());
            }
            Op::Cast { op, arg } => {
                let op = match op {
                    CastOp::Bitcast => "bitcast",
                    CastOp::AddressSpace => "addrspacecast",
                    CastOp::PointerToInt => "ptrtoint",
                    CastOp::IntToPointer => "inttoptr",
                };
                format!("{op} {} to {}", self.typed(arg), self.ty(ty))
            }

            Op::Offset { in_bounds, base, index } => {
                format!("{}, {}", self.address(base, in_bounds), self.typed(index))
            }
            Op::Element { in_bounds, base, index } => {
                format!("{}, {} 0, {}", self.address(base, in_bounds), self.ty(self.type_of(index)), self.typed(index))
            }
            Op::Field { base, index } => format!("{}, i32 0, i32 {index}", self.address(base, true)),
            Op::Load { access, pointer } => {
                let text = format!("load{} {}, {}", volatile(access), self.ty(ty), self.typed(pointer));
                text + &self.access(access, ty)
            }
            Op::Store { access, pointer, value } => {
                let text = format!("store{} {}, {}", volatile(access), self.typed(value), self.typed(pointer));
                text + &self.access(access, self.type_of(value))
            }
            Op::Copy { volatile, to_align, from_align, to, from, size } => self.bulk(
                "memcpy",
                &[(to, Some(to_align.bytes())), (from, Some(from_align.bytes())), (size, None)],
                volatile,
            ),
            Op::Fill { volatile, align, to, byte, size } => {
                self.bulk("memset", &[(to, Some(align.bytes())), (byte, None), (size, None)], volatile)
            }

            Op::Extract { whole, index } => self.extract(&self.operand(whole), index),
            Op::Insert { whole, member, index } => self.insert(&self.operand(whole), &self.operand(member), index),
            Op::ExtractDynamic { vector, index } => {
                format!("extractelement {}, {}", self.typed(vector), self.typed(index))
            }
            Op::InsertDynamic { vector, lane, index } => {
                format!("insertelement {}, {}, {}", self.typed(vector), self.typed(lane), self.typed(index))
            }
            Op::Shuffle { a, b, lanes } => {
                let mut second = self.operand(b);
                if body.lanes[lanes].iter().all(|&lane| lane == Op::UNDEF_LANE || lane < self.lanes(second.ty)) {
                    second.text = "poison".to_owned();
                }
                self.shuffle(&self.operand(a), &second, &body.lanes[lanes])
            }
            Op::Construct { members } => self.construct(ty, self.operands(&body.values, members)),
            Op::Splat { arg } => {
                let poison = Operand { ty, text: "poison".to_owned() };
                let first = self.bind(ty, self.insert(&poison, &self.operand(arg), 0));
                self.shuffle(&first, &poison, &vec![0; self.lanes(ty).into()])
            }

            Op::Call { callee, args } => self.call(callee, &body.values[args]),
            Op::Intrinsic { op, flags, args } => self.intrinsic(op, flags, &body.values[args], ty)?,
            Op::Asm { asm, args } => {
                let asm = &self.w.module.asms[asm];
                let args: Vec<_> = body.values[args].iter().map(|&arg| self.typed(arg)).collect();
                let (effects, memory) = match (asm.has_side_effects, asm.constraints.contains("~{memory}")) {
                    (true, _) => (" sideeffect", ""),
                    (false, touches_memory) => ("", if touches_memory { "" } else { " readnone" }),
                };
                let (template, constraints) = (names::quoted(&asm.template), names::quoted(&asm.constraints));
                let attributes = self.w.attribute_groups.number(format!(" convergent nounwind{memory}"));
                format!(
                    "call {} asm{effects} {template}, {constraints}({}) #{attributes}",
                    self.ty(ty),
                    args.join(", ")
                )
            }
        })
    }

    fn operands(&self, pool: &Pool<Value>, list: oxcl_base::List<Value>) -> Vec<Operand> {
        pool[list].iter().map(|&value| self.operand(value)).collect()
    }

    pub(super) fn lanes(&self, ty: Type) -> u8 {
        self.w.module.types.lanes(ty)
    }

    pub(super) fn element(&self, ty: Type) -> Type {
        self.w.module.types.scalar(ty)
    }

    pub(super) fn pointee(&self, pointer: Type) -> Type {
        self.w.module.types.as_pointer(pointer).map_or(Type::I8, |(pointee, _)| pointee)
    }

    pub(super) fn math(&self) -> MathOptions {
        self.w.module.math
    }

    /// The liberties of the whole module, for an instruction that has no flags in the IR and gives a `ty`.
    fn ambient_flags(&self, ty: Type) -> Flags {
        if self.element(ty).is_float() { Flags::allowed_by(self.math()) } else { Flags::empty() }
    }

    /// The error, in ulp, that OpenCL allows a `float` division or square root.
    pub(super) fn accuracy(&mut self, ty: Type, ulp: &str) -> String {
        if self.element(ty) != Type::F32 || self.math().correctly_rounded_divide_sqrt {
            return String::new();
        }
        format!(", !fpmath {}", self.w.tuple([format!("float {ulp}")]))
    }

    /// LLVM wants an entry for each edge, and none for a dead one.
    fn phi(&self, inst: Inst, incoming: &[Incoming]) -> String {
        let ty = self.body.insts[inst].ty;
        let mut entries = Vec::new();
        for &Incoming { block, value } in incoming {
            let Some(number) = self.block_numbers[block] else { continue };
            let edges = self.parallel_edges.get(&(block, self.block)).copied().unwrap_or(1);
            entries.extend(std::iter::repeat_n(format!("[ {}, %{number} ]", self.value(value)), edges));
        }
        format!("phi {} {}", self.ty(ty), entries.join(", "))
    }

    fn address(&self, base: Value, in_bounds: bool) -> String {
        let pointee = self.pointee(self.type_of(base));
        format!("getelementptr{} {}, {}", if in_bounds { " inbounds" } else { "" }, self.ty(pointee), self.typed(base))
    }

    /// The alignment, and the type for alias analysis under the names that clang's libraries use.
    fn access(&mut self, access: Access, ty: Type) -> String {
        let mut text = format!(", align {}", access.align.bytes());
        let name = match self.w.module.types[ty] {
            _ if !access.typed || !self.w.style.strict_aliasing || self.w.options.opt_level == 0 => return text,
            TypeKind::Int(16) => "short",
            TypeKind::Int(32) => "int",
            TypeKind::Int(64) => "long",
            TypeKind::Float(16) => "half",
            TypeKind::Float(32) => "float",
            TypeKind::Float(_) => "double",
            TypeKind::Pointer { .. } => "any pointer",
            _ => return text,
        };
        let w = &mut *self.w;
        if !w.alias_tags.contains_key(name) {
            let root = w.tuple(["!\"Simple C/C++ TBAA\"".to_owned()]);
            let bytes = w.tuple([format!("!\"omnipotent char\", {root}, i64 0")]);
            let scalar = w.tuple([format!("!\"{name}\", {bytes}, i64 0")]);
            let tag = w.tuple([format!("{scalar}, {scalar}, i64 0")]);
            w.alias_tags.insert(name, tag);
        }
        _ = write!(text, ", !tbaa {}", w.alias_tags[name]);
        text
    }

    /// `llvm.memcpy` or `llvm.memset`. The pointers come with their alignments, and the size last.
    fn bulk(&mut self, name: &str, args: &[(Value, Option<u64>); 3], volatile: bool) -> String {
        let overloaded = args.iter().enumerate().filter(|(index, arg)| arg.1.is_some() || *index == 2);
        let name =
            overloaded.fold(format!("llvm.{name}"), |name, (_, arg)| name + "." + &self.suffix(self.type_of(arg.0)));
        let types = args.map(|(arg, _)| self.ty(self.type_of(arg))).join(", ");
        let declaration = format!("declare void @{name}({types}, i1)");
        let args = args.map(|(arg, align)| match align {
            Some(align) => format!("{} align {align} {}", self.ty(self.type_of(arg)), self.value(arg)),
            None => self.typed(arg),
        });
        let call = format!("call void @{name}({}, i1 {volatile})", args.join(", "));
        self.declarations.push((name, declaration));
        call
    }

    /// A type as the name of an overloaded intrinsic spells it.
    pub(super) fn suffix(&self, ty: Type) -> String {
        match self.w.module.types[ty] {
            TypeKind::Vector { element, lanes } => format!("v{lanes}{}", self.suffix(element)),
            TypeKind::Pointer { space, .. } => format!("p{}", self.w.target.space_number(space)),
            TypeKind::Float(bits) => format!("f{bits}"),
            _ => self.ty(ty).to_owned(),
        }
    }

    /// A call to an LLVM intrinsic that is overloaded on its first operand, and gives that type.
    pub(super) fn llvm(&mut self, name: &str, args: &[&Operand]) -> String {
        self.call_named(&format!("llvm.{name}.{}", self.suffix(args[0].ty)), args[0].ty, args)
    }

    /// A constant with these bits in every lane.
    pub(super) fn splat(&self, ty: Type, bits: u64) -> Operand {
        let element = self.element(ty);
        let mut text = String::new();
        scalar(&mut text, element, bits);
        if element != ty {
            text = format!("<{}>", vec![format!("{} {text}", self.ty(element)); self.lanes(ty).into()].join(", "));
        }
        Operand { ty, text }
    }

    /// The name of the type with the lanes of `shape` and another element.
    pub(super) fn shaped(&self, shape: Type, element: &str) -> String {
        match self.lanes(shape) {
            1 => element.to_owned(),
            lanes => format!("<{lanes} x {element}>"),
        }
    }

    pub(super) fn extract(&self, whole: &Operand, index: u32) -> String {
        match self.w.module.types.is_vector(whole.ty) {
            true => format!("extractelement {}, i32 {index}", self.show(whole)),
            false => format!("extractvalue {}, {index}", self.show(whole)),
        }
    }

    fn insert(&self, whole: &Operand, member: &Operand, index: u32) -> String {
        match self.w.module.types.is_vector(whole.ty) {
            true => format!("insertelement {}, {}, i32 {index}", self.show(whole), self.show(member)),
            false => format!("insertvalue {}, {}, {index}", self.show(whole), self.show(member)),
        }
    }

    pub(super) fn construct(&mut self, ty: Type, members: Vec<Operand>) -> String {
        let mut whole = Operand { ty, text: "poison".to_owned() };
        let Some((last, others)) = members.split_last() else { return format!("freeze {}", self.show(&whole)) };
        for (member, index) in others.iter().zip(0..) {
            whole = self.bind(ty, self.insert(&whole, member, index));
        }
        self.insert(&whole, last, others.len() as u32)
    }

    fn shuffle(&self, a: &Operand, b: &Operand, lanes: &[u8]) -> String {
        let lane = |&lane: &u8| if lane == Op::UNDEF_LANE { "i32 undef".to_owned() } else { format!("i32 {lane}") };
        let mask = lanes.iter().map(lane).collect::<Vec<_>>().join(", ");
        format!("shufflevector {}, {}, <{} x i32> <{mask}>", self.show(a), self.show(b), lanes.len())
    }

    fn call(&mut self, id: FuncId, args: &[Value]) -> String {
        let callee = &self.w.module.functions[id];
        let args = callee
            .params
            .iter()
            .zip(args)
            .map(|(param, &arg)| format!("{} {}", self.w.parameter(callee, param), self.value(arg)));
        let args = args.collect::<Vec<_>>().join(", ");
        let (flags, result) = (flag_words(self.ambient_flags(callee.result)), self.w.callee_result(callee));
        let text = format!("call{flags} {result} {}({args})", self.w.symbols.functions[id]);
        if callee.flags.contains(FunctionFlags::SQUARE_ROOT) {
            text + &self.accuracy(callee.result, "3.0")
        } else {
            text
        }
    }
}

fn volatile(access: Access) -> &'static str {
    if access.volatile { " volatile" } else { "" }
}

fn predicate(op: CompareOp) -> &'static str {
    match op {
        CompareOp::FEq => "oeq",
        CompareOp::FNe => "une",
        CompareOp::FLt => "olt",
        CompareOp::FLe => "ole",
        CompareOp::FGt => "ogt",
        CompareOp::FGe => "oge",
        CompareOp::FLessGreater => "one",
        CompareOp::FOrdered => "ord",
        CompareOp::FUnordered => "uno",
        integer => integer.name(),
    }
}
