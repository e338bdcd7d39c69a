//! Writes a flat unit as LLVM's text, in the syntax that LLVM 15 and later all read.
//!
//! A register with one definition that dominates its uses is an SSA value. Any other is an `alloca`, which LLVM
//! promotes. Nothing carries a no-wrap or fast-math flag: idle lanes compute on garbage, and results must match the
//! first tier's.

use std::{collections::BTreeSet, fmt::Write};

use oxcl_base::Arena;

use crate::{
    flat::{Block, Constant, Exit, Function, FunctionId, Graph, Op, Reg, Scalar, Space, Ty, Unit},
    host::Isa,
};

/// The symbol of the kernel.
pub const ENTRY: &str = "f0";

/// Needs a unit in work-group form, without phis.
pub fn write(unit: &Unit, isa: Isa) -> String {
    let (mut text, mut declarations) = (String::new(), BTreeSet::new());
    for (id, function) in unit.functions.iter_enumerated() {
        let names = function.regs.iter().map(|_| String::new()).collect();
        let graph = Graph::new(function);
        let variables = find_variables(function, &graph);
        Writer { text: &mut text, declarations: &mut declarations, function, names, variables, count: 0 }
            .run(id, &graph);
    }
    text.extend(declarations);
    let bits = 8 * isa.vector_bytes();
    let widths = format!(r#""min-legal-vector-width"="{bits}" "prefer-vector-width"="{bits}""#);
    _ = writeln!(text, r#"attributes #0 = {{ nounwind "probe-stack"="inline-asm" {widths} }}"#);
    text + ALIASING + LOOP_HINT
}

/// Address spaces, as a tree of types that do not alias. [`access_tag`] picks from it.
const ALIASING: &str = r#"!0 = !{}
!1 = !{!"memory"}
!2 = !{!"any", !1, i64 0}
!3 = !{!"global", !2, i64 0}
!4 = !{!"local", !2, i64 0}
!5 = !{!"private", !2, i64 0}
!6 = !{!"constant", !1, i64 0}
!7 = !{!"spill", !1, i64 0}
!8 = !{!2, !2, i64 0}
!9 = !{!3, !3, i64 0}
!10 = !{!4, !4, i64 0}
!11 = !{!5, !5, i64 0}
!12 = !{!6, !6, i64 0, i64 1}
!13 = !{!7, !7, i64 0}
"#;

/// The IR's passes have unrolled what pays. More only takes time, and mispredicts in short loops.
const LOOP_HINT: &str = "!14 = distinct !{!14, !15}\n!15 = !{!\"llvm.loop.unroll.disable\"}\n";

pub(super) fn access_tag(space: Space) -> &'static str {
    match space {
        Space::Any => "!tbaa !8",
        Space::Global => "!tbaa !9",
        Space::Local => "!tbaa !10",
        Space::Private => "!tbaa !11",
        Space::Constant | Space::Context => "!tbaa !12",
        Space::Spill => "!tbaa !13",
    }
}

/// The registers that are not in SSA form.
fn find_variables(function: &Function, graph: &Graph) -> Arena<Reg, bool> {
    let mut variables: Arena<Reg, bool> = function.count_definitions().iter().map(|&count| count > 1).collect();
    let given = |reg: Reg| function.regs[reg].constant.is_some() || function.params.contains(&reg);
    let mut homes: Arena<Reg, Option<Block>> =
        function.regs.keys().map(|it| given(it).then_some(Block::ENTRY)).collect();
    let dominators = graph.dominators();
    for &block in graph.order() {
        for (args, results) in function.blocks[block].steps() {
            args.iter()
                .for_each(|&arg| variables[arg] |= !homes[arg].is_some_and(|it| dominators.dominates(it, block)));
            results.iter().for_each(|&result| homes[result] = Some(block));
        }
    }
    variables
}

pub(super) fn type_name(ty: Ty) -> String {
    let scalar = ["i1", "i8", "i16", "i32", "i64", "float", "double", "ptr"][ty.scalar as usize];
    if ty.lanes == 1 { scalar.to_owned() } else { format!("<{} x {scalar}>", ty.lanes) }
}

pub(super) fn results_name(types: impl Iterator<Item = Scalar>) -> String {
    match &types.map(|ty| type_name(ty.into())).collect::<Vec<_>>()[..] {
        [] => "void".to_owned(),
        [one] => one.clone(),
        many => format!("{{ {} }}", many.join(", ")),
    }
}

fn literal(ty: Ty, Constant { bits, step }: Constant) -> String {
    let lane = |bits: u64| match ty.scalar {
        Scalar::Bool => (bits & 1 == 1).to_string(),
        // A float is written as the double of the same value. Converting a NaN might change it.
        Scalar::F32 if f32::from_bits(bits as u32).is_nan() => format!("bitcast (i32 {} to float)", bits as i32),
        Scalar::F32 => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
        Scalar::F64 => format!("0x{bits:016X}"),
        Scalar::Ptr => format!("inttoptr (i64 {} to ptr)", bits as i64),
        integer => integer.signed(bits).to_string(),
    };
    match (ty.lanes, bits, step) {
        (1, ..) => lane(bits),
        (_, 0, 0) => "zeroinitializer".to_owned(),
        _ => {
            let values = (0..ty.lanes).map(|index| bits.wrapping_add_signed(step.wrapping_mul(index.into())));
            let element = type_name(ty.scalar.into());
            format!("<{}>", values.map(|bits| format!("{element} {}", lane(bits))).collect::<Vec<_>>().join(", "))
        }
    }
}

/// An operand. It displays with its type.
#[derive(Clone)]
pub(super) struct Value {
    pub ty: String,
    pub name: String,
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

pub(super) fn list(values: &[Value]) -> String {
    values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
}

pub(super) struct Writer<'a> {
    text: &'a mut String,
    declarations: &'a mut BTreeSet<String>,
    pub function: &'a Function,
    names: Arena<Reg, String>,
    variables: Arena<Reg, bool>,
    count: u32,
}

impl Writer<'_> {
    fn run(mut self, id: FunctionId, graph: &Graph) {
        let function = self.function;
        function.params.iter().for_each(|&param| self.names[param] = format!("%p{}", param.index()));
        let params: Vec<Value> = function.params.iter().map(|&param| self.read(param)).collect();
        let results = results_name(function.results.iter().copied());
        _ = match id {
            // The scratch is never smaller than this, so loads from the context can be hoisted.
            FunctionId::KERNEL => write!(self.text, "define void @{ENTRY}(ptr dereferenceable(65536) %p0)"),
            _ => write!(self.text, "define internal fastcc {results} @f{}({})", id.index(), list(&params)),
        };
        let inlining = if function.is_helper { "alwaysinline" } else { "noinline" };
        _ = writeln!(self.text, " {inlining} #0 {{");
        let used = function.insts().filter_map(|it| if let Op::Slot(slot) = it.op { Some(slot) } else { None });
        for slot in used.collect::<BTreeSet<_>>() {
            let data = function.slots[slot];
            self.line(format_args!("%s{} = alloca [{} x i8], align {}", slot.index(), data.size, data.align));
        }
        for reg in function.regs.keys() {
            if self.variables[reg] {
                self.line(format_args!("%v{} = alloca {}", reg.index(), type_name(function.ty(reg))));
            }
        }
        self.line(format_args!("br label %b0"));
        for &block in graph.order() {
            _ = writeln!(self.text, "b{}:", block.index());
            function.blocks[block].insts.iter().for_each(|inst| self.inst(inst));
            let exit = &function.blocks[block].exit;
            self.exit(exit);
            if exit.targets().iter().any(|&target| graph.cfg.position(target) <= graph.cfg.position(block)) {
                self.line(format_args!(", !llvm.loop !14"));
            }
        }
        self.text.push_str("}\n");
    }

    pub fn line(&mut self, line: std::fmt::Arguments<'_>) {
        _ = writeln!(self.text, "  {line}");
    }

    /// An instruction with a result of type `ty`.
    pub fn emit(&mut self, ty: &str, instruction: std::fmt::Arguments<'_>) -> Value {
        self.count += 1;
        let name = format!("%t{}", self.count);
        self.line(format_args!("{name} = {instruction}"));
        Value { ty: ty.to_owned(), name }
    }

    /// Declares an intrinsic, and gives the text of a call of it.
    pub fn intrinsic(&mut self, result: &str, name: &str, args: &[Value]) -> String {
        let types: Vec<&str> = args.iter().map(|arg| arg.ty.as_str()).collect();
        self.declarations.insert(format!("declare {result} @llvm.{name}({})\n", types.join(", ")));
        format!("call {result} @llvm.{name}({})", list(args))
    }

    pub fn read(&mut self, reg: Reg) -> Value {
        let data = self.function.regs[reg];
        let ty = type_name(data.ty);
        match data.constant {
            Some(constant) => Value { name: literal(data.ty, constant), ty },
            None if self.variables[reg] => self.emit(&ty, format_args!("load {ty}, ptr %v{}", reg.index())),
            None => Value { ty, name: self.names[reg].clone() },
        }
    }

    pub fn assign(&mut self, reg: Reg, value: Value) {
        match self.variables[reg] {
            true => self.line(format_args!("store {value}, ptr %v{}", reg.index())),
            false => self.names[reg] = value.name,
        }
    }

    fn exit(&mut self, exit: &Exit) {
        let args: Vec<Value> = exit.args().iter().map(|&arg| self.read(arg)).collect();
        let labels: Vec<String> = exit.targets().iter().map(|target| format!("label %b{}", target.index())).collect();
        match (exit, &args[..]) {
            (Exit::Jump(_), _) => self.line(format_args!("br {}", labels[0])),
            (Exit::Branch(..), _) => self.line(format_args!("br {}, {}, {}", args[0], labels[0], labels[1])),
            (Exit::Switch(value, cases, _), _) => {
                let ty = self.function.scalar(*value);
                let case = |(&case, label): (&u64, _)| format!("{} {}, {label} ", args[0].ty, ty.signed(case));
                let table: String = cases.iter().zip(&labels).map(case).collect();
                self.line(format_args!("switch {}, {} [ {table}]", args[0], labels[cases.len()]));
            }
            (Exit::Return(_), []) => self.line(format_args!("ret void")),
            (Exit::Return(_), [result]) => self.line(format_args!("ret {result}")),
            (Exit::Return(_), results) => {
                let ty = results_name(self.function.results.iter().copied());
                let mut whole = Value { ty: ty.clone(), name: "poison".to_owned() };
                for (index, result) in results.iter().enumerate() {
                    whole = self.emit(&ty, format_args!("insertvalue {whole}, {result}, {index}"));
                }
                self.line(format_args!("ret {whole}"));
            }
            (Exit::Barrier { .. }, _) => unreachable!("the work-group form has no barriers"),
        }
    }
}
