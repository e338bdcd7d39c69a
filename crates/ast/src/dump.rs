//! The tree as text, for `-ast-dump`: one node on each line, with its children indented below it.
//!
//! ```text
//! function twice 'int (int)' external 1:5
//!   parameter x 'private int' 1:15
//!   block 1:18
//!     return 1:20
//!       binary * 'int'
//! ```

use std::fmt::Write;

use oxcl_base::{Name, Session, Span};

use crate::{
    Category, ExprFlags, ExprId, ExprKind, Function, Node, QualType, StmtId, StmtKind, Storage, UnaryOp, Unit, Unroll,
    VarId,
};

/// Past this depth lines are indented no further and carry their depth as a number, so the text stays linear.
const DEEPEST_INDENT: usize = 64;

/// The variables at program scope, then the functions that the source declares.
pub fn dump(session: &Session, unit: &Unit) -> String {
    let mut dumper = Dumper { session, unit, out: String::new() };
    for &id in &unit.globals {
        dumper.line(0, &dumper.var(id));
        unit[id].init.inspect(|&init| dumper.node(1, Node::Expr(init)));
    }
    unit.functions.iter().filter(|function| !function.span.is_none()).for_each(|function| dumper.function(function));
    dumper.out
}

struct Dumper<'a> {
    session: &'a Session,
    unit: &'a Unit,
    out: String,
}

/// A variant's name, as `int-to-pointer` for `IntToPointer`.
fn word(variant: impl std::fmt::Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars() {
        word.extend((letter.is_ascii_uppercase() && !word.is_empty()).then_some('-'));
        word.push(letter.to_ascii_lowercase());
    }
    word
}

impl Dumper<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        let number = if depth > DEEPEST_INDENT { format!("[{depth}] ") } else { String::new() };
        _ = writeln!(self.out, "{:1$}{number}{2}", "", 2 * depth.min(DEEPEST_INDENT), text.trim_end());
    }

    fn name(&self, name: Name) -> String {
        if name.is_empty() { "(unnamed)".to_owned() } else { self.session.names.text(name).into_owned() }
    }

    fn quoted(&self, text: Name) -> String {
        format!("\"{}\"", self.session.names.bytes(text).escape_ascii())
    }

    fn ty(&self, ty: QualType) -> String {
        format!("'{}'", self.unit.types.display(ty, &self.session.names))
    }

    fn position(&self, span: Span) -> String {
        self.session.sources.position(span.start).map(|at| format!("{}:{}", at.line, at.column)).unwrap_or_default()
    }

    fn function(&mut self, function: &Function) {
        let kind = if function.is_kernel() { "kernel" } else { "function" };
        let (name, ty, at) = (self.name(function.name), self.ty(function.ty), self.position(function.span));
        self.line(0, &format!("{kind} {name} {ty} {} {at}", word(function.linkage)));
        self.unit[function.params].iter().for_each(|&param| self.line(1, &self.var(param)));
        function.body.inspect(|&body| self.node(1, Node::Stmt(body)));
    }

    fn var(&self, id: VarId) -> String {
        let var = &self.unit[id];
        let kind = match var.storage {
            Storage::Automatic => "variable",
            Storage::Parameter => "parameter",
            Storage::Static => "static variable",
        };
        format!("{kind} {} {} {}", self.name(var.name), self.ty(var.ty), self.position(var.span))
    }

    fn node(&mut self, depth: usize, node: Node) {
        let text = match node {
            Node::Expr(expr) => self.expr(expr),
            Node::Stmt(stmt) => self.stmt(stmt),
        };
        self.line(depth, &text);
        self.unit.for_each_child(node, |child| self.node(depth + 1, child));
    }

    fn stmt(&self, id: StmtId) -> String {
        let stmt = &self.unit[id];
        let text = match stmt.kind {
            StmtKind::Declare(var) => return self.var(var),
            StmtKind::Expr(_) => "expression".to_owned(),
            StmtKind::Defer(_) => "defer".to_owned(),
            StmtKind::Block(_) => "block".to_owned(),
            StmtKind::If { .. } => "if".to_owned(),
            StmtKind::Loop { condition, step, test_first, unroll, .. } => {
                let parts =
                    [(!test_first, " test-last"), (condition.is_some(), " condition"), (step.is_some(), " step")];
                let parts: String = parts.iter().filter(|it| it.0).map(|it| it.1).collect();
                let unroll =
                    if unroll == Unroll::Unspecified { String::new() } else { format!(" unroll={}", word(unroll)) };
                format!("loop{parts}{unroll}")
            }
            StmtKind::Switch(switch) => {
                let switch = &self.unit[switch];
                let number = |bits| self.integer(bits, self.unit[switch.value].ty);
                let cases = switch.cases.iter().map(|case| {
                    let high = if case.high == case.low { String::new() } else { format!("...{}", number(case.high)) };
                    format!(" {}{high}:L{}", number(case.low), case.label.index())
                });
                let default = switch.default.map(|label| format!(" default:L{}", label.index()));
                format!("switch{}", cases.chain(default).collect::<String>())
            }
            StmtKind::Label(label) => format!("label L{}", label.index()),
            StmtKind::Goto(label) => format!("goto L{}", label.index()),
            StmtKind::Break => "break".to_owned(),
            StmtKind::Continue => "continue".to_owned(),
            StmtKind::Return(_) => "return".to_owned(),
            StmtKind::Asm(asm) => format!("asm {}", self.quoted(self.unit[asm].text)),
        };
        format!("{text} {}", self.position(stmt.span))
    }

    fn integer(&self, bits: u64, ty: QualType) -> String {
        let is_signed = self.unit.types.scalar(ty).is_some_and(|scalar| scalar.is_signed_integer());
        if is_signed { (bits as i64).to_string() } else { bits.to_string() }
    }

    fn expr(&self, id: ExprId) -> String {
        let (unit, expr) = (self.unit, &self.unit[id]);
        let text = match expr.kind {
            ExprKind::Int(bits) => format!("integer {}", self.integer(bits, expr.ty)),
            ExprKind::Float(number) => format!("float {number:?}"),
            ExprKind::String(text) => format!("string {}", self.quoted(text)),
            ExprKind::Var(var) => format!("name {}", self.name(unit[var].name)),
            ExprKind::Function(function) => format!("function {}", self.name(unit[function].name)),
            ExprKind::Member { field, .. } => format!("member {}", self.name(unit.types[field].name)),
            ExprKind::Swizzle { lanes, .. } => {
                let count = unit.types.lanes(expr.ty).map_or(1, |(_, count)| count);
                let digits = (0..count).filter_map(|at| char::from_digit(lanes.get(at).into(), 16));
                format!("swizzle s{}", digits.collect::<String>())
            }
            ExprKind::Cast(cast, _) if expr.flags.contains(ExprFlags::EXPLICIT) => format!("explicit {}", word(cast)),
            ExprKind::Cast(cast, _) => word(cast),
            ExprKind::Unary(UnaryOp::Negate, _) => "unary -".to_owned(),
            ExprKind::Unary(UnaryOp::Complement, _) => "unary ~".to_owned(),
            ExprKind::Unary(UnaryOp::Not, _) => "unary !".to_owned(),
            ExprKind::Binary(op, ..) => format!("binary {}", op.spelling()),
            ExprKind::Offset { subtract, .. } => format!("offset {}", if subtract { '-' } else { '+' }),
            ExprKind::Logical(op, ..) => format!("logical {}", op.spelling()),
            ExprKind::Update { op, postfix, .. } => {
                format!("update {}={}", op.spelling(), if postfix { " postfix" } else { "" })
            }
            ExprKind::Call { function, .. } => format!("call {}", self.name(unit[function].name)),
            ExprKind::Aggregate(elements) => {
                format!("aggregate {:?}", unit[elements].iter().map(|it| it.index).collect::<Vec<_>>())
            }
            ExprKind::Block { invoke, .. } => format!("block-literal {}", self.name(unit[invoke].name)),
            // The rest have nothing to show but their kind and their children.
            other => word(other).split(['(', ' ']).next().unwrap_or_default().to_owned(),
        };
        let category = match expr.category {
            Category::PrValue => "",
            Category::LValue => "lvalue",
            Category::XValue => "xvalue",
        };
        format!("{text} {} {category}", self.ty(expr.ty))
    }
}
