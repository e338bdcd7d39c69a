//! The rules of the IR, and the code that enforces them. Passes and back ends may rely on every one.
//!
//! Of a module:
//! 1. A symbol that is not internal has a name, and no other such symbol has the same.
//! 2. A function has a body unless it is imported. A global has an initialiser of its own type unless it is
//!    imported or in local memory, and then it has none.
//! 3. What lies in memory (a global, a slot, an element, a field, what is loaded or stored) has a size, and is
//!    neither `bool` nor a vector of it. A vector has two or more lanes of `bool`, integers or floats.
//! 4. A constant has the shape of its type, and names only globals and functions that exist.
//! 5. A kernel is never called, gives no result, and has argument information for every parameter or for none.
//!
//! Of the blocks of a body that its entry reaches:
//! 6. Nothing jumps to the entry. An instruction stands in one place.
//! 7. Phis come first. A phi has one entry for each predecessor, and others only for unreachable blocks.
//! 8. An operand exists and has a value. Its definition dominates its use; a phi uses it at the end of the
//!    predecessor.
//! 9. Operands and results have the types that [`Op`](crate::Op) describes, or an intrinsic's signature.
//! 10. A branch tests a `bool`. A switch tests an integer, against distinct values that fit it. A return gives
//!     what the function declares.

mod inst;
mod intrinsic;

use std::fmt;

use rustc_hash::FxHashSet;

use crate::{
    AddressSpace, Block, Body, Cfg, Const, ConstKind, Dominators, FuncId, Function, Global, Inst, Linkage, Module, Op,
    Terminator, Type, TypeKind, Types, Value, ValueKind, text,
};

/// A broken rule. In a module that oxcl built, it is a bug in oxcl.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub rule: &'static str,
    /// The offender, in the text form.
    pub place: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid IR: {}: {}", self.rule, self.place)
    }
}

impl std::error::Error for VerifyError {}

/// The rule that is broken, if one is.
type Check = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule) }
}

/// Finds the first rule that `module` breaks.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let at = |place: String| move |rule| VerifyError { rule, place };
    for (ty, kind) in module.types.iter() {
        check_type(&module.types, kind).map_err(|rule| at(text::type_text(module, ty))(rule))?;
    }
    for constant in module.constants.ids() {
        let place = || format!("a constant of type {}", text::type_text(module, module.constants.type_of(constant)));
        check_constant(module, constant).map_err(|rule| at(place())(rule))?;
    }
    let mut symbols = FxHashSet::default();
    let mut check_symbol = |name, linkage| {
        let distinct = linkage == Linkage::Internal || (!str::is_empty(name) && symbols.insert(name));
        require(distinct, "a symbol that other modules see needs a name of its own")
    };
    for global in &module.globals {
        let check = check_symbol(&global.name, global.linkage).and(check_global(module, global));
        check.map_err(|rule| at(format!("@{}", global.name))(rule))?;
    }
    for (id, function) in module.functions.iter_enumerated() {
        let check = check_symbol(&function.name, function.linkage).and(check_signature(function));
        check.map_err(|rule| at(format!("@{}", function.name))(rule))?;
        if let Some(body) = &function.body {
            verify_body(module, id, body)?;
        }
    }
    Ok(())
}

fn check_storable(types: &Types, ty: Type) -> Check {
    require(types.scalar(ty) != Type::BOOL, "memory cannot hold a bool")?;
    require(types.has_size(ty), "the type has no size")
}

fn check_type(types: &Types, kind: TypeKind) -> Check {
    match kind {
        TypeKind::Int(bits) => require(matches!(bits, 8 | 16 | 32 | 64), "no integer has this width"),
        TypeKind::Float(bits) => require(matches!(bits, 16 | 32 | 64), "no float has this width"),
        TypeKind::Vector { element, lanes } => {
            require(element.bits().is_some() && lanes >= 2, "a vector has two or more lanes of scalars")
        }
        TypeKind::Array { element, .. } => check_storable(types, element),
        TypeKind::Struct(id) => types[id].fields.iter().try_for_each(|&field| check_storable(types, field)),
        _ => Ok(()),
    }
}

/// A pointer or an opaque type.
fn is_handle(types: &Types, ty: Type) -> bool {
    ty != Type::VOID && ty.bits().is_none() && types.member_count(ty).is_none()
}

fn check_constant(module: &Module, constant: Const) -> Check {
    let Module { types, constants, .. } = module;
    let ty = constants.type_of(constant);
    let fits = match &constants[constant] {
        ConstKind::Bits(bits) => ty.bits().map_or(is_handle(types, ty), |width| 64 - bits.leading_zeros() <= width),
        ConstKind::Zero => ty.bits().is_none(),
        ConstKind::Undef => true,
        ConstKind::Aggregate(members) => {
            types.member_count(ty) == Some(members.len() as u64)
                && members.iter().zip(0..).all(|(&member, index)| {
                    member < constant && types.member(ty, index) == Some(constants.type_of(member))
                })
        }
        ConstKind::Bytes(bytes) => {
            matches!(types[ty], TypeKind::Array { element, .. } if element.bits().is_some())
                && types.size(ty) == bytes.len() as u64
        }
        ConstKind::Address { global, .. } => module.globals.get(*global).is_some_and(|global| {
            let points_there = |(_, space)| space == global.space || space == AddressSpace::Generic;
            ty.is_int() || types.as_pointer(ty).is_some_and(points_there)
        }),
        ConstKind::Function(function) => module.functions.get(*function).is_some() && types.as_pointer(ty).is_some(),
    };
    require(fits, "a constant must have the shape of its type")
}

fn check_global(module: &Module, global: &Global) -> Check {
    if global.linkage == Linkage::Imported {
        return require(global.init.is_none(), "an imported global has no initialiser");
    }
    check_storable(&module.types, global.ty)?;
    let init = global.init.map(|init| module.constants.type_of(init));
    match global.space {
        AddressSpace::Local => require(init.is_none(), "local memory has no initialiser"),
        _ => require(init == Some(global.ty), "a global needs an initialiser of its own type"),
    }
}

fn check_signature(function: &Function) -> Check {
    require(function.body.is_none() == (function.linkage == Linkage::Imported), "only an import lacks a body")?;
    require(function.params.iter().all(|param| param.ty != Type::VOID), "a parameter cannot be void")?;
    let Some(kernel) = &function.kernel else { return Ok(()) };
    require(function.result == Type::VOID, "a kernel gives no result")?;
    require([0, function.params.len()].contains(&kernel.args.len()), "argument information must cover every parameter")
}

/// Checks a body of `function`, which a pass may have taken out of the module.
pub fn verify_body(module: &Module, function: FuncId, body: &Body) -> Result<(), VerifyError> {
    let name = &module.functions[function].name;
    check_frame(module, &module.functions[function], body)
        .map_err(|rule| VerifyError { rule, place: format!("@{name}") })?;

    let cfg = Cfg::new(body);
    let dominators = Dominators::new(body, &cfg);
    let places = vec![None; body.insts.len()];
    let mut verifier =
        Verifier { module, body, cfg: &cfg, dominators, places, named_by: vec![None; body.blocks.len()] };
    let fail = |block, inst, rule| VerifyError {
        rule,
        place: format!("in @{name}, {}", text::line_text(module, body, block, inst)),
    };
    let insts =
        |&block: &Block| body.blocks[block].insts.iter().enumerate().map(move |(index, &inst)| (block, index, inst));
    for (block, index, inst) in cfg.order().iter().flat_map(insts) {
        if verifier.places[inst.index()].replace((block, index)).is_some() {
            return Err(fail(block, Some(inst), "an instruction stands in one place"));
        }
    }
    for block in cfg.order() {
        for (block, index, inst) in insts(block) {
            verifier.check_inst(block, index, inst).map_err(|rule| fail(block, Some(inst), rule))?;
        }
        verifier
            .check_terminator(*block, module.functions[function].result)
            .map_err(|rule| fail(*block, None, rule))?;
    }
    Ok(())
}

/// What must hold before the graph can be walked.
fn check_frame(module: &Module, function: &Function, body: &Body) -> Check {
    require(function.params.iter().map(|param| &param.ty).eq(&body.params), "a body has its function's parameters")?;
    for slot in &body.slots {
        check_storable(&module.types, slot.ty)?;
        let pointer = module.types.as_pointer(slot.pointer);
        require(pointer == Some((slot.ty, AddressSpace::Private)), "a slot's address is a private pointer to it")?;
    }
    for (block, data) in body.blocks.iter_enumerated() {
        require(body.successors(block).all(|next| next.index() < body.blocks.len()), "a jump needs a block")?;
        require(data.insts.iter().all(|inst| inst.index() < body.insts.len()), "a listed instruction must exist")?;
    }
    require(body.spans.len() == body.insts.len(), "every instruction has a span")
}

struct Verifier<'a> {
    module: &'a Module,
    body: &'a Body,
    cfg: &'a Cfg,
    dominators: Dominators,
    /// The block of each instruction, and its index there.
    places: Vec<Option<(Block, usize)>>,
    /// The last phi that had an entry for each block.
    named_by: Vec<Option<Inst>>,
}

impl Verifier<'_> {
    fn type_of(&self, value: Value) -> Type {
        self.body.type_of(&self.module.constants, value)
    }

    /// Checks a use of `value` before the instruction at `index` in `block`.
    fn check_use(&self, value: Value, block: Block, index: usize) -> Check {
        let exists = match value.kind() {
            ValueKind::Inst(inst) => {
                let place = self.places.get(inst.index()).copied().flatten();
                let (home, position) = place.ok_or("an operand's instruction must be in a reachable block")?;
                let before = if home == block { position < index } else { self.dominators.dominates(home, block) };
                require(before, "a definition must dominate its uses")?;
                true
            }
            ValueKind::Const(constant) => constant.index() < self.module.constants.ids().len(),
            ValueKind::Param(index) => index < self.body.params.len(),
            ValueKind::Slot(slot) => slot.index() < self.body.slots.len(),
        };
        require(exists, "an operand must exist")?;
        require(self.type_of(value) != Type::VOID, "an operand cannot be void")
    }

    fn check_inst(&mut self, block: Block, index: usize, inst: Inst) -> Check {
        let body = self.body;
        let Op::Phi { incoming } = body.insts[inst].op else {
            let mut uses = Ok(());
            body.for_each_operand(inst, |value| uses = uses.and_then(|()| self.check_use(value, block, index)));
            return uses.and_then(|()| self.check_types(body.insts[inst]));
        };
        let before = body.blocks[block].insts[..index].last();
        require(before.is_none_or(|&before| matches!(body.insts[before].op, Op::Phi { .. })), "phis come first")?;
        require(block != Block::ENTRY, "the entry has no phis")?;
        const ONE_EACH: &str = "a phi has one entry for each predecessor";
        let mut entries = 0;
        for entry in &body.incoming[incoming] {
            require(entry.block.index() < body.blocks.len(), ONE_EACH)?;
            if self.cfg.is_reachable(entry.block) {
                self.check_use(entry.value, entry.block, usize::MAX)?;
                require(self.type_of(entry.value) == body.insts[inst].ty, "a phi's entries have its type")?;
                self.named_by[entry.block.index()] = Some(inst);
                entries += 1;
            }
        }
        let predecessors = self.cfg.predecessors(block);
        let all_named = predecessors.iter().all(|from| self.named_by[from.index()] == Some(inst));
        require(all_named && entries == predecessors.len(), ONE_EACH)
    }

    fn check_terminator(&self, block: Block, result: Type) -> Check {
        let terminator = self.body.blocks[block].terminator;
        terminator.operand().map_or(Ok(()), |value| self.check_use(value, block, usize::MAX))?;
        require(self.body.successors(block).all(|next| next != Block::ENTRY), "nothing jumps to the entry")?;
        match terminator {
            Terminator::Branch { cond, .. } => require(self.type_of(cond) == Type::BOOL, "a branch tests a bool"),
            Terminator::Switch { value, cases, .. } => {
                let ty = self.type_of(value);
                let width = ty.bits().filter(|_| ty.is_int()).ok_or("a switch tests an integer")?;
                let mut seen = FxHashSet::default();
                let mut values = self.body.cases[cases].iter().map(|case| case.value);
                let valid = values.all(|value| 64 - value.leading_zeros() <= width && seen.insert(value));
                require(valid, "cases are distinct and zero-extended")
            }
            Terminator::Return(value) => {
                let ty = value.map_or(Type::VOID, |value| self.type_of(value));
                require(ty == result, "a return gives what the function declares")
            }
            Terminator::Jump(_) | Terminator::Unreachable => Ok(()),
        }
    }
}
