//! The state of lowering one function, its prologue and its returns.

use oxcl_ast::{ExprId, FunctionId, QualType, TypeKind, Unit, VarId};
use oxcl_base::Span;
use oxcl_ir::{Align, Block, Builder, FunctionFlags, Module, Type, Value};
use smallvec::SmallVec;

use crate::{abi::Passing, context::Context, cxx::Lifetimes, declare::Callee, place::Address};

/// Where an automatic variable is.
#[derive(Clone, Copy)]
pub(crate) enum Binding {
    Memory(Value, Align),
    /// A variable that cannot change needs no memory until its address is taken.
    Fixed {
        value: Value,
        slot: Option<Value>,
    },
}

/// A point that code jumps to. It gets its block when the first live jump is made.
#[derive(Clone, Copy)]
pub(crate) struct Label(pub usize);

pub(crate) struct Lowering<'a, 'u> {
    pub cx: &'a mut Context<'u>,
    pub unit: &'u Unit,
    pub b: Builder<'a>,
    /// The block of each [`Label`]. The source's own labels come first.
    pub labels: Vec<Option<Block>>,
    /// Whether a jump could enter a scope anywhere but at its start.
    pub has_source_labels: bool,
    pub break_label: Option<Label>,
    pub continue_label: Option<Label>,
    pub lifetimes: Lifetimes,
    result: (QualType, Passing),
    /// The variables to unbind at the end: a kernel may be lowered twice.
    bound: Vec<VarId>,
}

pub(crate) fn define(cx: &mut Context, module: &mut Module, id: FunctionId, callee: Callee) {
    let unit = cx.unit;
    let source = &unit[id];
    let (Some(body), Some(signature)) = (source.body, unit.types.signature(source.ty)) else { return };
    if !cx.session.options.fp_contract {
        module.functions[callee.id].flags |= FunctionFlags::NO_CONTRACT;
    }
    let mut lowering = Lowering::new(cx, module, callee, signature.result);
    lowering.labels.resize(source.labels as usize, None);
    lowering.has_source_labels = source.labels > 0;
    lowering.b.span = source.span;
    lowering.bind_params(&unit[source.params], callee);
    lowering.note_label_depths(body);
    lowering.stmt(body);
    // Only using the missing result is undefined (C99 6.9.1), so the function must still return.
    lowering.return_from(None);
    lowering.finish();
}

impl<'a, 'u> Lowering<'a, 'u> {
    pub fn new(cx: &'a mut Context<'u>, module: &'a mut Module, callee: Callee, result: QualType) -> Self {
        Self {
            unit: cx.unit,
            cx,
            b: Builder::new(module, callee.id),
            labels: Vec::new(),
            has_source_labels: false,
            break_label: None,
            continue_label: None,
            lifetimes: Lifetimes::default(),
            result: (result, callee.result),
            bound: Vec::new(),
        }
    }

    pub fn finish(self) {
        self.bound.iter().for_each(|var| self.cx.bindings[var.index()] = None);
        self.b.finish();
    }

    fn bind_params(&mut self, vars: &[VarId], callee: Callee) {
        let mut params = (usize::from(callee.result.is_in_memory())..).map(Value::param);
        let mut next = move || params.next().expect("the range has no end");
        for (index, &var) in vars.iter().enumerate() {
            let ty = self.unit[var].ty;
            match self.cx.passings[callee.params][index] {
                Passing::Ignored => {}
                Passing::Direct => self.initialize_scalar(var, next(), true),
                Passing::As(_) => {
                    let home = self.var_address(var);
                    self.store_carrier(home, ty, next());
                }
                Passing::Fields(carrier) => {
                    let count = self.b.module.types.member_count(carrier).unwrap_or(0);
                    let fields: SmallVec<[Value; 8]> = (0..count).map(|_| next()).collect();
                    let (whole, home) = (self.b.construct(carrier, &fields), self.var_address(var));
                    self.store_carrier(home, ty, whole);
                }
                Passing::ByValue(align) | Passing::Indirect(align) => self.bind(var, Binding::Memory(next(), align)),
            }
        }
    }

    pub fn bind(&mut self, var: VarId, binding: Binding) {
        self.bound.push(var);
        self.cx.bindings[var.index()] = Some(binding);
    }

    /// Gives a new variable its first value. `dominates` says that every use of the variable comes after this.
    pub fn initialize_scalar(&mut self, var: VarId, value: Value, dominates: bool) {
        let ty = self.unit[var].ty;
        let cannot_change = ty.is_const() && !ty.is_volatile()
            || matches!(self.unit.types.kind(ty), TypeKind::Image(_) | TypeKind::Pipe(..) | TypeKind::Block(_));
        let is_new = self.cx.bindings[var.index()].is_none();
        if cannot_change && is_new && (dominates || value.as_const().is_some()) {
            return self.bind(var, Binding::Fixed { value, slot: None });
        }
        let address = self.var_address(var);
        self.store(address, value);
    }

    pub fn return_from(&mut self, result: Option<ExprId>) {
        if !self.is_live() {
            return;
        }
        let (ty, passing) = self.result;
        let value = match (result, passing) {
            (None, _) => {
                let ty = self.b.module.functions[self.b.function()].result;
                (ty != Type::VOID).then(|| self.b.undef(ty))
            }
            (Some(result), Passing::Ignored) => {
                self.discard(result);
                None
            }
            (Some(result), Passing::Direct) => Some(self.value(result)),
            (Some(result), Passing::As(carrier) | Passing::Fields(carrier)) => {
                let source = self.in_memory(result);
                Some(self.load_carrier(source, ty, carrier))
            }
            (Some(result), Passing::ByValue(align) | Passing::Indirect(align)) => {
                self.init_into(Address::new(Value::param(0), align), result);
                None
            }
        };
        self.unwind_to(0);
        self.b.ret(value);
    }

    #[inline]
    pub fn value_type(&mut self, ty: QualType) -> Type {
        self.cx.value_type(self.b.module, ty)
    }

    #[inline]
    pub fn memory_type(&mut self, ty: QualType) -> Type {
        self.cx.memory_type(self.b.module, ty)
    }

    /// Reports what cannot be lowered, and gives a stand-in for its value.
    #[cold]
    pub fn refuse(&mut self, span: Span, ty: QualType, message: &str, help: &str) -> Value {
        self.cx.session.diagnostics.error(span, message).help(help);
        self.undefined(ty)
    }

    pub fn undefined(&mut self, ty: QualType) -> Value {
        match self.value_type(ty) {
            Type::VOID => self.nothing(),
            ty => self.b.undef(ty),
        }
    }

    /// The value of a `void` expression, which nothing uses.
    pub fn nothing(&mut self) -> Value {
        self.b.bool(false)
    }
}
