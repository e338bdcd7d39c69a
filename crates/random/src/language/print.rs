//! Prints a program as OpenCL C.

use std::fmt::{self, Display, Formatter, from_fn};

use super::{
    number::{Number, Operator, Scalar},
    tree::{Expr, INPUTS, Kind, LoopKind, Program, RecordKind, Statement, Type, Variable},
};

/// The bits of a NaN are the device's choice, so they are never observed.
const PRELUDE: &str = "\
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#define OBSERVE(n, value) { ulong seen = value; out[n] = out[n] * 31 + seen; }
ulong bits(double value) { return value != value ? 1 : as_ulong(value); }
";

/// A type around a declarator, which may be empty.
fn declaration(ty: &Type, declarator: &str) -> String {
    let name = match ty {
        Type::Number(scalar, 1) => scalar.name().to_owned(),
        Type::Number(scalar, lanes) => format!("{}{lanes}", scalar.name()),
        Type::Record(record) => format!("R{}", record.id),
        Type::Array(element, len) if declarator.starts_with('*') => {
            return declaration(element, &format!("({declarator})[{len}]"));
        }
        Type::Array(element, len) => return declaration(element, &format!("{declarator}[{len}]")),
        Type::Pointer(pointee) => return declaration(pointee, &format!("*{declarator}")),
    };
    format!("{name} {declarator}").trim_end().to_owned()
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&declaration(self, ""))
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&declaration(&self.ty, &format!("v{}", self.id)))
    }
}

fn commas(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(PRELUDE)?;
        for record in &self.records {
            let keyword = match record.kind {
                RecordKind::Struct => "struct",
                RecordKind::Packed => "struct __attribute__((packed))",
                RecordKind::Union => "union",
            };
            write!(f, "typedef {keyword} {{")?;
            for (index, field) in record.fields.iter().enumerate() {
                write!(f, " {};", declaration(field, &format!("m{index}")))?;
            }
            writeln!(f, " }} R{};", record.id)?;
        }
        for (variable, value) in &self.constants {
            writeln!(f, "constant {variable} = {};", self.expr(value))?;
        }
        for (index, function) in self.functions.iter().enumerate() {
            let buffers = (!function.is_pure).then(|| "global ulong *out, global const ulong *in".to_owned());
            let params = commas(buffers.into_iter().chain(function.params.iter().map(|param| param.to_string())));
            match &function.result {
                Some(ty) => write!(f, "{ty} f{index}({}) ", if params.is_empty() { "void" } else { &params })?,
                None => write!(f, "void work({params}) ")?,
            }
            writeln!(f, "{}", self.block(&function.body, 0))?;
        }
        let parts = format!("out + get_global_id(0) * {}, in + get_global_id(0) * {INPUTS}", self.observations);
        writeln!(f, "kernel void run(global ulong *out, global const ulong *in) {{ work({parts}); }}")
    }
}

fn literal(ty: Scalar, number: Number) -> String {
    match (ty, number) {
        (Scalar::Float, Number::Real(value)) => format!("({:?}f)", value as f32),
        (_, Number::Real(value)) => format!("({value:?})"),
        (Scalar::Int, Number::Whole(value @ 0..)) => value.to_string(),
        (Scalar::UInt, Number::Whole(value)) => format!("{value:#x}u"),
        (Scalar::ULong, Number::Whole(value)) => format!("{value}ul"),
        (Scalar::Long, Number::Whole(value)) if value > ty.range().0 => format!("({value}l)"),
        (Scalar::Long, Number::Whole(_)) => "LONG_MIN".to_owned(),
        (_, Number::Whole(value)) => format!("(({}){value})", ty.name()),
    }
}

impl Program {
    fn block(&self, body: &[Statement], depth: usize) -> String {
        let indent = "    ".repeat(depth);
        let lines: String =
            body.iter().map(|statement| format!("{indent}    {}\n", self.statement(statement, depth + 1))).collect();
        format!("{{\n{lines}{indent}}}")
    }

    fn statement(&self, statement: &Statement, depth: usize) -> String {
        let (expr, block) = (|expr| self.expr(expr), |body| self.block(body, depth));
        match statement {
            Statement::Declare { variable, volatile, value } => {
                format!("{}{variable} = {};", if *volatile { "volatile " } else { "" }, expr(value))
            }
            Statement::Expr(value) => format!("{};", expr(value)),
            Statement::Observe(slot, value) if value.scalar().is_float() => {
                format!("OBSERVE({slot}, bits({}))", expr(value))
            }
            Statement::Observe(slot, value) => format!("OBSERVE({slot}, {})", expr(value)),
            Statement::If(condition, then, otherwise) if otherwise.is_empty() => {
                format!("if ({}) {}", expr(condition), block(then))
            }
            Statement::If(condition, then, otherwise) => {
                format!("if ({}) {} else {}", expr(condition), block(then), block(otherwise))
            }
            Statement::Loop { kind, condition, body } => match kind {
                LoopKind::While => format!("while ({}) {}", expr(condition), block(body)),
                LoopKind::Do => format!("do {} while ({});", block(body), expr(condition)),
                LoopKind::For { start, step } => {
                    format!("for ({}; {}; {}) {}", expr(start), expr(condition), expr(step), block(body))
                }
            },
            Statement::Switch { value, body, .. } => format!("switch ({}) {}", expr(value), block(body)),
            Statement::Case(Some(value), _) => format!("case {value}:;"),
            Statement::Case(None, _) => "default:;".to_owned(),
            Statement::Label(label) => format!("label{label}:;"),
            Statement::Goto(label) => format!("goto label{label};"),
            Statement::Break => "break;".to_owned(),
            Statement::Continue => "continue;".to_owned(),
            Statement::Return(value) => format!("return {};", expr(value)),
        }
    }

    fn expr<'a>(&'a self, expr: &'a Expr) -> impl Display + 'a {
        self.operand(expr, 0)
    }

    /// A binary operation gets brackets only if it binds less tightly than `precedence`. Other operations always do.
    fn operand<'a>(&'a self, expr: &'a Expr, precedence: u8) -> impl Display + 'a {
        from_fn(move |f| match &*expr.kind {
            Kind::Binary(operator, ..) if operator.get().precedence() < precedence => {
                write!(f, "({})", self.spell(expr))
            }
            _ => f.write_str(&self.spell(expr)),
        })
    }

    fn spell(&self, expr: &Expr) -> String {
        let ty = &expr.ty;
        let (loose, tight) = (|expr| self.expr(expr), |expr| self.operand(expr, u8::MAX));
        match &*expr.kind {
            Kind::Literal(number) => literal(expr.scalar(), *number),
            Kind::Input(index) => format!("in[{index}]"),
            Kind::SizeOf(measured) => format!("sizeof({measured})"),
            Kind::Initializer(members) => {
                let mut next = 0;
                let member = |(index, value): &'_ (usize, Expr)| match ty {
                    _ if std::mem::replace(&mut next, index + 1) == *index => self.expr(value).to_string(),
                    Type::Array(..) => format!("[{index}] = {}", self.expr(value)),
                    _ => format!(".m{index} = {}", self.expr(value)),
                };
                format!("{{{}}}", commas(members.iter().map(member)))
            }
            Kind::CompoundLiteral(braces) => format!("(({ty}){})", loose(braces)),
            Kind::Vector(parts) => format!("(({ty})({}))", commas(parts.iter().map(loose))),

            Kind::Variable(variable) => format!("v{}", variable.id),
            Kind::Field(whole, index) if let Kind::Deref(pointer) = &*whole.kind => {
                format!("{}->m{index}", tight(pointer))
            }
            Kind::Field(whole, index) => format!("{}.m{index}", tight(whole)),
            Kind::Index { array, index, through_pointer: true } => format!("(*({} + {}))", tight(array), tight(index)),
            Kind::Index { array, index, .. } => format!("{}[{}]", tight(array), loose(index)),
            Kind::Deref(pointer) => format!("(*{})", tight(pointer)),
            Kind::AddressOf(place) => format!("(&{})", tight(place)),
            Kind::Swizzle(vector, _, spelling) => format!("{}.{spelling}", tight(vector)),

            Kind::Unary(operator, operand) => format!("({}{})", operator.get(), tight(operand)),
            Kind::Binary(operator, left, right) => {
                let (own, spelling) = (operator.get().precedence(), operator.get().spelling());
                // Compilers refuse `a < b < c`.
                let left = self.operand(left, own + u8::from(operator.get().is_comparison()));
                format!("{left} {spelling} {}", self.operand(right, own + 1))
            }
            Kind::Logical { is_and, left, right } => {
                format!("({} {} {})", loose(left), if *is_and { "&&" } else { "||" }, loose(right))
            }
            Kind::Conditional(condition, then, otherwise) => {
                format!("({} ? {} : {})", loose(condition), loose(then), loose(otherwise))
            }
            Kind::Comma(left, right) => format!("({}, {})", loose(left), loose(right)),
            Kind::Cast { through_bool, operand } => {
                format!("(({ty}){}{})", if through_bool.get() { "(bool)" } else { "" }, tight(operand))
            }
            Kind::Convert { saturate, rounding, operand } => {
                let rounding = rounding.map(|mode| format!("_rt{mode}")).unwrap_or_default();
                format!("convert_{ty}{}{rounding}({})", if *saturate { "_sat" } else { "" }, loose(operand))
            }
            Kind::Reinterpret(operand) => format!("as_{ty}({})", loose(operand)),
            Kind::Builtin(builtin, left, right) => format!("{}({}, {})", builtin.name(), loose(left), loose(right)),
            Kind::Call(callee, args) => {
                let buffers = (!self.functions[*callee].is_pure).then(|| "out, in".to_owned());
                format!(
                    "f{callee}({})",
                    commas(buffers.into_iter().chain(args.iter().map(|arg| loose(arg).to_string())))
                )
            }

            Kind::Assign(target, value) => format!("({} = {})", loose(target), loose(value)),
            Kind::Update(operator, target, value) => {
                format!("({} {}= {})", loose(target), operator.get().spelling(), loose(value))
            }
            Kind::Step { operator, postfix, target } => match (operator.get(), operator.get().spelling().repeat(2)) {
                (Operator::Xor, _) => format!("({} ^= ({})1)", loose(target), expr.scalar().name()),
                (_, twice) if *postfix => format!("({}{twice})", loose(target)),
                (_, twice) => format!("({twice}{})", loose(target)),
            },
        }
    }
}
