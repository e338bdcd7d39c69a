//! Finds what a module's kernels and exports reach, which is all that a back end writes.
//!
//! One pass over the live blocks of each reached function, with explicit stacks: call chains can be very long.

use oxcl_base::{Arena, Diagnostic, Span};

use crate::{Block, Const, ConstKind, FuncId, GlobalId, Linkage, Module, Op, Value};

pub struct Reach {
    /// `None` for a function that is not reached.
    pub functions: Arena<FuncId, Option<Uses>>,
    /// For each global that is reached, those that its initialiser points to.
    pub globals: Arena<GlobalId, Option<Vec<GlobalId>>>,
}

/// What one function names directly.
#[derive(Default)]
pub struct Uses {
    /// Its live blocks, in reverse postorder.
    pub blocks: Vec<Block>,
    pub calls: Vec<(FuncId, Span)>,
    /// Each comes at least once.
    pub globals: Vec<GlobalId>,
}

#[derive(Clone, Copy)]
enum Symbol {
    Function(FuncId),
    Global(GlobalId),
}

struct Search<'m> {
    module: &'m Module,
    pending: Vec<Symbol>,
    /// The number of the symbol that last looked into each constant, so that none looks twice.
    seen_by: Arena<Const, u32>,
    current: u32,
}

impl Search<'_> {
    /// The recursion is as deep as the constant's type.
    fn constant(&mut self, constant: Const, globals: &mut Vec<GlobalId>) {
        if std::mem::replace(&mut self.seen_by[constant], self.current) == self.current {
            return;
        }
        match self.module.constants[constant] {
            ConstKind::Aggregate(ref members) => members.iter().for_each(|&member| self.constant(member, globals)),
            ConstKind::Address { global, .. } => {
                globals.push(global);
                self.pending.push(Symbol::Global(global));
            }
            ConstKind::Function(function) => self.pending.push(Symbol::Function(function)),
            ConstKind::Bits(_) | ConstKind::Zero | ConstKind::Undef | ConstKind::Bytes(_) => {}
        }
    }

    fn function(&mut self, function: FuncId) -> Uses {
        let Some(body) = &self.module.functions[function].body else { return Uses::default() };
        let (blocks, mut calls, mut globals) = (body.reverse_postorder(), Vec::new(), Vec::new());
        let mut operand = |value: Value| {
            if let Some(constant) = value.as_const() {
                self.constant(constant, &mut globals);
            }
        };
        for &block in &blocks {
            for &inst in &body.blocks[block].insts {
                body.for_each_operand(inst, &mut operand);
                if let Op::Call { callee, .. } = body.insts[inst].op {
                    calls.push((callee, body.spans[inst]));
                }
            }
            body.blocks[block].terminator.operand().into_iter().for_each(&mut operand);
        }
        self.pending.extend(calls.iter().map(|&(callee, _)| Symbol::Function(callee)));
        Uses { blocks, calls, globals }
    }
}

impl Reach {
    pub fn new(module: &Module) -> Self {
        let functions = module.functions.iter_enumerated().filter(|(_, function)| {
            function.linkage == Linkage::Exported || function.kernel.is_some() && function.linkage == Linkage::LinkOnce
        });
        let globals = module.globals.iter_enumerated().filter(|(_, global)| global.linkage == Linkage::Exported);
        let pending = functions.map(|(id, _)| Symbol::Function(id)).chain(globals.map(|(id, _)| Symbol::Global(id)));
        let seen_by = vec![0; module.constants.ids().len()].into();
        let mut search = Search { module, pending: pending.collect(), seen_by, current: 0 };
        let mut reach = Self {
            functions: module.functions.iter().map(|_| None).collect(),
            globals: module.globals.iter().map(|_| None).collect(),
        };
        while let Some(symbol) = search.pending.pop() {
            search.current += 1;
            match symbol {
                Symbol::Function(id) if reach.functions[id].is_none() => {
                    reach.functions[id] = Some(search.function(id))
                }
                Symbol::Global(id) if reach.globals[id].is_none() => {
                    let mut pointed_to = Vec::new();
                    module.globals[id].init.into_iter().for_each(|init| search.constant(init, &mut pointed_to));
                    reach.globals[id] = Some(pointed_to);
                }
                _ => {}
            }
        }
        reach
    }

    /// The reached functions, in the module's order.
    pub fn reached_functions(&self) -> impl Iterator<Item = (FuncId, &Uses)> {
        self.functions.iter_enumerated().filter_map(|(id, uses)| Some((id, uses.as_ref()?)))
    }

    /// Visits each function that a kernel calls, directly or not, and the kernels too: each once, after its callees.
    /// Returns an error for each recursive call on the way (OpenCL C 3.0, "Restrictions").
    pub fn walk_kernel_calls(&self, module: &Module, mut visit: impl FnMut(FuncId, &Uses)) -> Vec<Diagnostic> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            New,
            Open,
            Done,
        }
        let uses =
            |function: FuncId| self.functions[function].as_ref().expect("a reached function's callee is reached");
        let mut states: Arena<FuncId, State> = vec![State::New; module.functions.len()].into();
        let (mut path, mut errors) = (Vec::new(), Vec::new());
        for (kernel, _) in self.reached_functions().filter(|&(id, _)| module.functions[id].kernel.is_some()) {
            if states[kernel] == State::New {
                states[kernel] = State::Open;
                path.push((kernel, uses(kernel).calls.iter()));
            }
            while let Some((caller, calls)) = path.last_mut() {
                let caller = *caller;
                match calls.next() {
                    Some(&(callee, _)) if states[callee] == State::New => {
                        states[callee] = State::Open;
                        path.push((callee, uses(callee).calls.iter()));
                    }
                    Some(&(callee, span)) if states[callee] == State::Open => {
                        errors.push(recursion(module, kernel, caller, callee, span));
                    }
                    Some(_) => {}
                    None => {
                        states[caller] = State::Done;
                        visit(caller, uses(caller));
                        path.pop();
                    }
                }
            }
        }
        errors
    }
}

fn recursion(module: &Module, kernel: FuncId, caller: FuncId, callee: FuncId, call: Span) -> Diagnostic {
    let name = |function: FuncId| &module.functions[function].name;
    let how = if caller == callee { "itself".to_owned() } else { format!("itself through '{}'", name(caller)) };
    let mut error = Diagnostic::error(call, format!("OpenCL does not allow recursion: '{}' calls {how}", name(callee)));
    if kernel != callee {
        error.note(module.functions[kernel].span, format!("kernel '{}' reaches this call", name(kernel)));
    }
    error.help("use a loop, with an explicit stack if it needs one");
    error
}
