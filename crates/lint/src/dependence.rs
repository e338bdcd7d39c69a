//! Follows the work-item's id through one body, to the calls that it decides about.
//!
//! One walk in the order of execution, and a second of each outer loop in which something became dependent. It follows
//! plain variables, and memory only through its address. Where it cannot tell, it takes a value to be the same for the
//! whole group: a warning should be right.

use std::ops::{BitOr, BitOrAssign};

use oxcl_ast::{BinaryOp, ExprId, ExprKind, FunctionId, KernelAttribute, Node, StmtId, StmtKind, Unit, VarId};
use oxcl_base::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{Definition, barrier::Summary};

/// Each level doubles the time.
const MAX_REPEATED_LOOPS: usize = 3;

/// What a value depends on: two bits for the ids, and one for each of the first parameters.
#[derive(Clone, Copy, Default)]
pub struct Dependence {
    bits: u32,
    /// A call that gives the id.
    pub source: Span,
}

impl Dependence {
    pub const LOCAL_ID: Self = Self { bits: 1, source: Span::NONE };
    pub const GLOBAL_ID: Self = Self { bits: 2, source: Span::NONE };
    const IDS: u32 = 3;

    fn param(index: usize) -> Self {
        Self { bits: 4_u32.unbounded_shl(index as u32), source: Span::NONE }
    }

    pub fn is_on_ids(self) -> bool {
        self.bits & Self::IDS != 0
    }

    fn has(self, other: Self) -> bool {
        self.bits & other.bits != 0
    }

    fn without(self, bits: u32) -> Self {
        Self { bits: self.bits & !bits, ..self }
    }
}

impl BitOr for Dependence {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { bits: self.bits | other.bits, source: if self.is_on_ids() { self.source } else { other.source } }
    }
}

impl BitOrAssign for Dependence {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// What decides whether a place is reached.
#[derive(Clone, Copy, Default)]
pub struct Control {
    pub on: Dependence,
    pub condition: Span,
}

impl Control {
    fn and(self, other: Self) -> Self {
        Self { on: self.on | other.on, condition: if self.on.is_on_ids() { self.condition } else { other.condition } }
    }
}

/// A call that only some work-items may make, or whose argument decides about a barrier.
pub struct Site {
    pub callee: FunctionId,
    pub call: Span,
    pub control: Control,
    pub is_by_argument: bool,
}

struct Walk<'a> {
    unit: &'a Unit,
    summaries: &'a [Option<Summary>],
    required_size: Option<[u32; 3]>,
    variables: FxHashMap<VarId, Dependence>,
    /// What assignments under a condition have wiped out. It comes back where the paths join.
    overwritten: Vec<(VarId, Dependence)>,
    /// How often something has become more dependent.
    growth: usize,
    loop_depth: usize,
    /// The conditions around this place, and those under which a jump has left before it.
    around: Control,
    broken: Control,
    continued: Control,
    returned: Control,
    summary: Summary,
    sites: Vec<Site>,
    reported: FxHashSet<ExprId>,
}

/// `summaries` must have an entry for each callee.
pub fn follow(
    Definition { unit, function, body, .. }: Definition,
    summaries: &[Option<Summary>],
) -> (Summary, Vec<Site>) {
    let required_size = unit[function].attributes.iter().find_map(|attribute| match attribute {
        KernelAttribute::RequiredWorkGroupSize(size) => Some(*size),
        _ => None,
    });
    let variables =
        unit[unit[function].params].iter().zip(0..).map(|(&param, index)| (param, Dependence::param(index)));
    let (overwritten, around, broken, continued, returned, sites, reported) = Default::default();
    let mut walk = Walk {
        unit,
        summaries,
        required_size,
        variables: variables.collect(),
        overwritten,
        growth: 0,
        loop_depth: 0,
        around,
        broken,
        continued,
        returned,
        summary: Summary { result: Some(Dependence::default()), ..Summary::default() },
        sites,
        reported,
    };
    walk.statement(body);
    (walk.summary, walk.sites)
}

impl Walk<'_> {
    /// What decides about this place among the work-items that have not returned.
    fn control(&self) -> Control {
        self.around.and(self.broken).and(self.continued)
    }

    fn condition(&mut self, expr: ExprId) -> Control {
        Control { on: self.expr(expr), condition: self.unit[expr].span }
    }

    /// Walks something that may not run.
    fn under<R>(&mut self, condition: Control, walk: impl FnOnce(&mut Self) -> R) -> R {
        let (outer, mark) = (self.around, self.overwritten.len());
        self.around = outer.and(condition);
        let result = walk(self);
        self.around = outer;
        self.overwritten.drain(mark..).for_each(|(var, old)| *self.variables.entry(var).or_default() |= old);
        result
    }

    fn assign(&mut self, var: VarId, new: Dependence) {
        let old = self.variables.insert(var, new).unwrap_or_default();
        self.growth += usize::from(new.bits & !old.bits != 0);
        self.overwritten.extend((old.bits & !new.bits != 0).then_some((var, old)));
    }

    fn statement(&mut self, stmt: StmtId) {
        let unit = self.unit;
        match unit[stmt].kind {
            StmtKind::Declare(var) => {
                let value = unit[var].init.map(|init| self.expr(init)).unwrap_or_default();
                self.variables.insert(var, value);
            }
            StmtKind::If { condition, then, otherwise } => {
                let (test, known) = (self.condition(condition), constant(unit, condition));
                let arms =
                    [Some(then).filter(|_| known != Some(0)), otherwise.filter(|_| known.is_none_or(|it| it == 0))];
                arms.into_iter().flatten().for_each(|arm| self.under(test, |walk| walk.statement(arm)));
            }
            StmtKind::Loop { condition, step, body, test_first, .. } => self.repeat(condition, step, body, test_first),
            StmtKind::Switch(switch) => {
                let test = self.condition(unit[switch].value);
                let outer = std::mem::take(&mut self.broken);
                self.under(test.and(outer), |walk| walk.statement(unit[switch].body));
                self.broken = outer;
            }
            StmtKind::Break => self.broken = self.control(),
            StmtKind::Continue => self.continued = self.control(),
            StmtKind::Return(value) => {
                let value = value.map(|value| self.expr(value)).unwrap_or_default();
                self.returned = self.returned.and(self.control());
                *self.summary.result.get_or_insert_default() |= value | self.returned.on;
            }
            _ => _ = self.children(Node::Stmt(stmt)),
        }
    }

    fn repeat(&mut self, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId, test_first: bool) {
        let (outer, before) = ((self.broken, self.continued), (self.growth, self.returned.on.bits));
        let mut test = self.control();
        let retest = |walk: &mut Self| condition.map(|it| walk.condition(it)).unwrap_or_default();
        if test_first {
            test = test.and(retest(self));
        }
        // `do { ... } while (0)` is a block.
        let repeats = condition.is_none_or(|condition| constant(self.unit, condition) != Some(0));
        self.loop_depth += 1;
        for _ in 0..if repeats && self.loop_depth <= MAX_REPEATED_LOOPS { 2 } else { 1 } {
            (self.broken, self.continued) = Default::default();
            let next = self.under(test, |walk| {
                walk.statement(body);
                walk.continued = Control::default();
                step.into_iter().for_each(|step| _ = walk.expr(step));
                test.and(walk.broken).and(retest(walk))
            });
            if next.on.bits == test.on.bits && (self.growth, self.returned.on.bits) == before {
                break;
            }
            test = next;
        }
        self.loop_depth -= 1;
        (self.broken, self.continued) = outer;
    }

    fn children(&mut self, node: Node) -> Dependence {
        let (unit, mut all) = (self.unit, Dependence::default());
        unit.for_each_child(node, |child| match child {
            Node::Expr(expr) => all |= self.expr(expr),
            Node::Stmt(stmt) => self.statement(stmt),
        });
        all
    }

    /// For an lvalue, that of its value.
    fn expr(&mut self, id: ExprId) -> Dependence {
        let unit = self.unit;
        let as_variable = |expr: ExprId| if let ExprKind::Var(var) = unit[expr].kind { Some(var) } else { None };
        match unit[id].kind {
            ExprKind::Var(var) => self.variables.get(&var).copied().unwrap_or_default(),
            ExprKind::AddressOf(place) if let Some(var) = as_variable(place) => {
                self.assign(var, Dependence::default());
                Dependence::default()
            }
            ExprKind::Assign { target, value } | ExprKind::Update { target, value, .. } => {
                let (mut new, old) = (self.expr(value), self.expr(target));
                if let ExprKind::Update { op, .. } = unit[id].kind {
                    new = combine(op, old, new);
                }
                // A variable that the group shares has one value for all, whoever wrote it.
                if let Some(var) = as_variable(target).filter(|&var| unit[var].storage != oxcl_ast::Storage::Static) {
                    self.assign(var, new | self.control().on);
                }
                new
            }
            ExprKind::Binary(op, left, right) => combine(op, self.expr(left), self.expr(right)),
            ExprKind::Logical(_, left, right) => {
                let test = self.condition(left);
                test.on | self.under(test, |walk| walk.expr(right))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let test = self.condition(condition);
                [then, otherwise].into_iter().fold(test.on, |all, arm| all | self.under(test, |walk| walk.expr(arm)))
            }
            ExprKind::Comma(left, right) => {
                self.expr(left);
                self.expr(right)
            }
            ExprKind::Call { function, args } => self.call(id, function, &unit[args]),
            // Their members are not told apart.
            ExprKind::Aggregate(_) | ExprKind::VectorLiteral(_) | ExprKind::Construct { .. } => {
                self.children(Node::Expr(id));
                Dependence::default()
            }
            _ => self.children(Node::Expr(id)),
        }
    }

    fn call(&mut self, id: ExprId, callee: FunctionId, args: &[ExprId]) -> Dependence {
        let (unit, summary) = (self.unit, self.summaries[callee.index()].unwrap_or_default());
        let values: SmallVec<[Control; 4]> = args.iter().map(|&arg| self.condition(arg)).collect();
        let chosen = |by: Dependence| {
            let named = values.iter().zip(0..).filter(|&(_, index)| by.has(Dependence::param(index)));
            named.fold(Control::default(), |all, (&value, _)| all.and(value))
        };
        let (reached, guard) = (self.control().and(self.returned), chosen(summary.guards));
        let control = reached.and(guard);
        if summary.meets {
            self.summary.meets = true;
            self.summary.guards |= control.on.without(Dependence::IDS);
        }
        if control.on.is_on_ids() && self.reported.insert(id) {
            self.sites.push(Site { callee, call: unit[id].span, control, is_by_argument: !reached.on.is_on_ids() });
        }

        let Some(result) = summary.result else {
            return values.iter().fold(Dependence::default(), |all, it| all | it.on);
        };
        let axis = args.first().filter(|_| summary.takes_dimension).and_then(|&arg| constant(unit, arg));
        let is_flat = self.required_size.zip(axis).is_some_and(|(size, axis)| size.get(axis as usize) == Some(&1));
        let own = Dependence { bits: if is_flat { 0 } else { result.bits & Dependence::IDS }, source: unit[id].span };
        own | chosen(result).on
    }
}

/// Arithmetic on ids also serves to find the group, or its first work-item.
fn combine(op: BinaryOp, left: Dependence, right: Dependence) -> Dependence {
    match op {
        BinaryOp::Div | BinaryOp::Shr => left.without(Dependence::GLOBAL_ID.bits) | right,
        BinaryOp::Sub if left.is_on_ids() && right.is_on_ids() => (left | right).without(Dependence::IDS),
        _ => left | right,
    }
}

fn constant(unit: &Unit, expr: ExprId) -> Option<u64> {
    match unit[expr].kind {
        ExprKind::Int(value) => Some(value),
        _ => None,
    }
}
