//! Declarations and values that nothing uses.

use oxcl_ast::{
    Cast, ExprId, ExprKind, FunctionFlags, FunctionId, LabelId, Linkage, StmtKind, Storage, TypeKind, VarFlags, VarId,
};
use oxcl_base::{Diagnostic, Level, Name, Span, Warning};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BodyWatch, Notice};
use crate::{
    Sema,
    parse::{Declarator, Specifiers},
    scope::Entity,
};

pub(super) struct Variable {
    id: VarId,
    unused: Level,
    only_set: Level,
    uninitialized: Level,
}

pub(super) struct Label {
    id: LabelId,
    name: Name,
    span: Span,
    level: Level,
}

/// How a variable is named in its function.
#[derive(Default)]
struct Uses {
    first: Span,
    all: u32,
    /// Loads, and updates such as `+=`.
    reads: u32,
    /// Assignments and updates that are whole statements.
    stores: u32,
}

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn watch_variable(&mut self, id: VarId) {
        let [unused, only_set, uninitialized] =
            [Warning::UnusedVariable, Warning::UnusedButSetVariable, Warning::Uninitialized].map(|it| self.level(it));
        if [unused, only_set, uninitialized] != [Level::Ignored; 3]
            && self.unit[id].owner.is_some()
            && let Some(body) = self.watch.bodies.last_mut()
        {
            body.variables.push(Variable { id, unused, only_set, uninitialized });
        }
        if self.is_on(Warning::Shadow) {
            self.warn_if_shadowing(id);
        }
    }

    pub(super) fn watch_parameters(&mut self, function: FunctionId) {
        let unused = self.level(Warning::UnusedParameter);
        if unused == Level::Ignored && !self.is_on(Warning::Shadow) {
            return;
        }
        let params = self.unit[function].params;
        for index in 0..params.len() {
            let id = self.unit[params][index];
            let variable = Variable { id, unused, only_set: Level::Ignored, uninitialized: Level::Ignored };
            if let Some(body) = self.watch.bodies.last_mut().filter(|_| !self.unit[id].name.is_empty()) {
                body.variables.push(variable);
                self.warn_if_shadowing(id);
            }
        }
    }

    fn warn_if_shadowing(&mut self, id: VarId) {
        let var = self.unit[id];
        if self.cxx && (var.storage == Storage::Parameter || self.bodies.len() > 1) {
            return;
        }
        let hidden = self.scopes.all(var.name).find(|binding| binding.scope != self.scopes.current());
        if let Some((Entity::Var(_), at)) = hidden.map(|it| (it.entity, it.span)).filter(|_| var.owner.is_some()) {
            warning!(self, Shadow, var.span, "{} hides another variable", var.name).note(at, "it is declared here");
        }
    }

    pub(crate) fn watch_label(&mut self, id: LabelId, name: Name, span: Span) {
        let level = self.level(Warning::UnusedLabel);
        let is_excused = self.at_keyword(crate::keyword::Keyword::Attribute);
        if let Some(body) = self.watch.bodies.last_mut().filter(|_| level != Level::Ignored && !is_excused) {
            body.labels.push(Label { id, name, span, level });
        }
    }

    fn count_uses(&self, watch: &BodyWatch) -> FxHashMap<VarId, Uses> {
        let mut uses: FxHashMap<_, _> = watch.variables.iter().map(|it| (it.id, Uses::default())).collect();
        let mut note = |expr: ExprId, count: fn(&mut Uses, Span)| {
            if let ExprKind::Var(var) = self.unit[expr].kind
                && let Some(uses) = uses.get_mut(&var)
            {
                count(uses, self.span_of(expr));
            }
        };
        for expr in (watch.start.exprs..self.unit.exprs.len()).map(ExprId::new) {
            match self.unit[expr].kind {
                ExprKind::Cast(Cast::Load, place) | ExprKind::Update { target: place, .. } => {
                    note(place, |uses, _| uses.reads += 1)
                }
                _ => note(expr, |uses, span| {
                    uses.all += 1;
                    if uses.all == 1 {
                        uses.first = span;
                    }
                }),
            }
        }
        for stmt in &self.unit.stmts.raw[watch.start.stmts..] {
            if let StmtKind::Expr(expr) = stmt.kind
                && let ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } = self.unit[expr].kind
            {
                note(target, |uses, _| uses.stores += 1);
            }
        }
        uses
    }

    pub(super) fn warn_about_unused(&mut self, watch: &BodyWatch) {
        if !watch.variables.is_empty() {
            let uses = self.count_uses(watch);
            watch.variables.iter().for_each(|variable| self.warn_about_variable(variable, &uses[&variable.id]));
        }
        if !watch.labels.is_empty() {
            let stmts = self.unit.stmts.raw[watch.start.stmts..].iter();
            let targets: FxHashSet<_> =
                stmts.filter_map(|it| if let StmtKind::Goto(label) = it.kind { Some(label) } else { None }).collect();
            for label in watch.labels.iter().filter(|label| !targets.contains(&label.id)) {
                self.report_late(
                    label.level,
                    Warning::UnusedLabel,
                    label.span,
                    text!(self, "unused label {}", label.name),
                );
            }
        }
    }

    fn warn_about_variable(&mut self, variable: &Variable, uses: &Uses) {
        let var = self.unit[variable.id];
        let kind = self.unit.types.kind(var.ty);
        // A C++ object may be there for what its constructor and destructor do.
        let object = self.unit.types.innermost_element(self.unit.types.referent(var.ty).unwrap_or(var.ty));
        let is_object = self.cxx && var.storage != Storage::Parameter && self.unit.types.record(object).is_some();
        let is_object = is_object || (self.cxx && self.session.names.bytes(var.name) == b"this");
        if var.flags.intersects(VarFlags::MAYBE_UNUSED | VarFlags::KEEP) || is_object {
            return;
        }
        if !var.flags.contains(VarFlags::REFERENCED) {
            let (warning, what) = match var.storage {
                Storage::Parameter => (Warning::UnusedParameter, "parameter"),
                _ => (Warning::UnusedVariable, "variable"),
            };
            return self.report_late(variable.unused, warning, var.span, text!(self, "unused {what} {}", var.name));
        }
        if uses.all == 0 || var.storage != Storage::Automatic || var.ty.is_volatile() {
            return;
        }
        if uses.stores == uses.all {
            let message = text!(self, "the variable {} is set, but never used", var.name);
            self.report_late(variable.only_set, Warning::UnusedButSetVariable, var.span, message);
        } else if uses.reads == uses.all
            && var.init.is_none()
            && matches!(kind, TypeKind::Scalar(_) | TypeKind::Vector(..) | TypeKind::Pointer(_))
        {
            let message = text!(self, "the variable {} is read here, but never given a value", var.name);
            self.report_late(variable.uninitialized, Warning::Uninitialized, uses.first, message);
        }
    }

    fn report_late(&mut self, level: Level, warning: Warning, span: Span, message: String) {
        self.session.diagnostics.report_at(level, Diagnostic::warning(warning, span, message));
    }

    /// Called for each declaration of a function. `is_new` unless it was declared before.
    pub(crate) fn watch_function(
        &mut self,
        id: FunctionId,
        specifiers: &Specifiers,
        declarator: &Declarator,
        is_new: bool,
    ) {
        self.add_notices(id, specifiers, declarator);
        let function = &self.unit[id];
        let is_inline = function.flags.contains(FunctionFlags::INLINE_HINT);
        match function.linkage {
            Linkage::Internal if is_new && self.is_on(Warning::UnusedFunction) => {
                let sources = &self.session.sources;
                let place = sources.file_offset(function.span.start);
                // A header offers its inline functions to whoever wants them.
                if !is_inline || place.is_some_and(|(file, _)| sources.file(file).included_at.is_none()) {
                    self.watch.static_functions.push((id, self.level(Warning::UnusedFunction)));
                }
            }
            Linkage::External
                if is_new
                    && self.is_on(Warning::MissingPrototypes)
                    && self.at(oxcl_preprocess::TokenKind::LBrace)
                    && !is_inline
                    && !function.is_kernel() =>
            {
                warning!(self, MissingPrototypes, declarator.span, "{} has no earlier prototype", declarator.name)
                    .help("make it 'static' if no other file calls it");
            }
            _ => {}
        }
    }

    pub(crate) fn warn_about_unit(&mut self) {
        std::mem::take(&mut self.watch.linter).finish(self.session, &self.unit);
        for (id, level) in std::mem::take(&mut self.watch.static_functions) {
            let function = &self.unit[id];
            let is_used = function.flags.intersects(FunctionFlags::REFERENCED | FunctionFlags::KEEP);
            if !is_used && !self.has_notice(id, Notice::MaybeUnused) && !self.session.diagnostics.has_hard_errors() {
                let message = text!(self, "unused function {}", function.name);
                self.report_late(level, Warning::UnusedFunction, function.span, message);
            }
        }
    }

    /// An expression whose value is thrown away, though no cast to `void` says so.
    #[inline]
    pub(crate) fn unused_value(&mut self, expr: ExprId) -> ExprId {
        if !matches!(self.unit[expr].kind, ExprKind::Assign { .. } | ExprKind::Update { .. }) {
            self.warn_if_idle(expr);
        }
        self.discard(expr)
    }

    fn warn_if_idle(&mut self, expr: ExprId) {
        let span = self.span_of(expr);
        let (warning, message) = match self.unit[expr].kind {
            ExprKind::Call { function, .. } if self.has_notice(function, Notice::MustUse) => {
                (Warning::UnusedResult, text!(self, "the result of {} must be used", self.unit[function].name))
            }
            // A macro may serve as a value in other places.
            _ if span.touches_macro() || !self.is_idle(expr) => return,
            ExprKind::Binary(op, ..) if op.is_comparison() => {
                (Warning::UnusedComparison, "the result of this comparison is unused".to_owned())
            }
            _ => (Warning::UnusedValue, "the value of this expression is unused".to_owned()),
        };
        self.warn_if_reached(expr, warning, span, message);
    }

    /// Whether the last thing that `expr` does is to compute a value.
    fn is_idle(&self, expr: ExprId) -> bool {
        use ExprKind as E;
        let ty = self.ty(expr);
        match self.unit[expr].kind {
            _ if ty.is_volatile() || ty.is_error() || self.unit.types.is_void(ty) => false,
            // It may be the reference that a call or an assignment gave.
            _ if self.cxx && self.unit[expr].is_place() => false,
            E::Cast(_, operand) => self.is_idle(operand),
            E::Comma(_, right) => !matches!(self.unit[right].kind, E::Int(0)) && self.is_idle(right),
            E::Logical(_, a, b) | E::Conditional { then: a, otherwise: b, .. } => self.is_idle(b) && self.is_idle(a),
            E::Call { function, .. } => {
                self.unit[function].flags.intersects(FunctionFlags::CONST | FunctionFlags::PURE)
            }
            E::Int(_) | E::Float(_) | E::String(_) | E::Var(_) | E::VectorLiteral(_) => true,
            E::Deref(_) | E::AddressOf(_) | E::Index { .. } | E::Member { .. } | E::Swizzle { .. } | E::Lane { .. } => {
                true
            }
            E::Unary(..) | E::Binary(..) | E::Offset { .. } | E::Difference(..) => true,
            _ => false,
        }
    }
}
