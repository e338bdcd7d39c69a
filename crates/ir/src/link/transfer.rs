//! Moves one module's contents to the end of another, renumbering its types, constants and symbols.

use oxcl_base::{Arena, Span};

use super::symbols::Ids;
use crate::{AsmId, Body, Const, ConstKind, FuncId, Module, Op, Type, TypeKind, Types, Value};

struct Renumbering {
    types: Arena<Type, Type>,
    constants: Arena<Const, Const>,
    first_function: usize,
    first_asm: usize,
}

/// Spans are dropped, since each module had sources of its own.
pub fn append(linked: &mut Module, module: Module, ids: &Ids) {
    let mut new = Renumbering {
        types: copy_types(&module.types, &mut linked.types),
        constants: Arena::new(),
        first_function: linked.functions.len(),
        first_asm: linked.asms.len(),
    };
    for id in module.constants.ids() {
        let kind = match &module.constants[id] {
            ConstKind::Aggregate(members) => {
                ConstKind::Aggregate(members.iter().map(|&it| new.constants[it]).collect())
            }
            &ConstKind::Address { global, offset } => ConstKind::Address { global: ids.globals[global], offset },
            &ConstKind::Function(function) => ConstKind::Function(new.function(function)),
            other => other.clone(),
        };
        new.constants.push(linked.constants.intern(new.types[module.constants.type_of(id)], kind));
    }
    for (_, mut global) in module.globals.into_iter_enumerated().filter(|&(id, _)| ids.is_kept[id]) {
        global.ty = new.types[global.ty];
        global.init = global.init.map(|init| new.constants[init]);
        global.span = Span::NONE;
        linked.add_global(global);
    }
    for mut function in module.functions {
        function.params.iter_mut().for_each(|param| param.ty = new.types[param.ty]);
        function.result = new.types[function.result];
        if let Some(hint) = function.kernel.as_mut().and_then(|kernel| kernel.vec_type_hint.as_mut()) {
            hint.ty = new.types[hint.ty];
        }
        function.body.iter_mut().for_each(|body| new.body(body));
        function.span = Span::NONE;
        linked.add_function(function);
    }
    linked.asms.extend(module.asms);
}

impl Renumbering {
    fn function(&self, function: FuncId) -> FuncId {
        FuncId::new(self.first_function + function.index())
    }

    fn value(&self, value: Value) -> Value {
        value.as_const().map_or(value, |constant| self.constants[constant].into())
    }

    fn body(&self, body: &mut Body) {
        body.params.iter_mut().for_each(|ty| *ty = self.types[*ty]);
        body.slots.iter_mut().for_each(|it| (it.ty, it.pointer) = (self.types[it.ty], self.types[it.pointer]));
        body.insts.iter_mut().for_each(|inst| inst.ty = self.types[inst.ty]);
        body.spans.iter_mut().for_each(|span| *span = Span::NONE);
        // Dead code may name constants and functions that are gone.
        for block in body.reverse_postorder() {
            for index in 0..body.blocks[block].insts.len() {
                let inst = body.blocks[block].insts[index];
                body.map_operands(inst, |value| self.value(value));
                match &mut body.insts[inst].op {
                    Op::Call { callee, .. } => *callee = self.function(*callee),
                    Op::Asm { asm, .. } => *asm = AsmId::new(self.first_asm + asm.index()),
                    _ => {}
                }
            }
            body.blocks[block].terminator.operand_mut().into_iter().for_each(|it| *it = self.value(*it));
        }
    }
}

/// An array or a struct needs the layout of its members, and so their definitions; a pointer needs none. Each type
/// therefore waits on an explicit stack for what it needs, and the structs are all declared beforehand.
fn copy_types(from: &Types, to: &mut Types) -> Arena<Type, Type> {
    let declare = |(ty, _)| Some(to.declare_struct(from.as_struct(ty)?.name.clone()));
    let mut new: Arena<Type, Option<Type>> = from.iter().map(declare).collect();
    let mut is_done: Arena<Type, bool> = vec![false; new.len()].into();
    let mut is_open = is_done.clone();
    let mut pending: Vec<Type> = from.iter().map(|(ty, _)| ty).collect();
    pending.reverse();
    while let Some(&ty) = pending.last() {
        let waiting = pending.len();
        match &from[ty] {
            _ if is_done[ty] => {}
            TypeKind::Pointer { pointee, .. } => pending.extend(new[*pointee].is_none().then_some(pointee)),
            // Asked for by a pointer among the fields of its own element, an array is made before that is defined.
            TypeKind::Array { element, .. } if is_open[*element] && new[*element].is_some() => {}
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => {
                pending.extend((!is_done[*element]).then_some(element));
            }
            &TypeKind::Struct(id) => pending.extend(from[id].fields.iter().filter(|&&field| !is_done[field])),
            _ => {}
        }
        is_open[ty] = pending.len() > waiting;
        if is_open[ty] {
            continue;
        }
        pending.pop();
        if std::mem::replace(&mut is_done[ty], true) {
            continue;
        }
        let copied = |ty: Type| new[ty].expect("what a type needs comes first");
        new[ty] = Some(match from[ty] {
            TypeKind::Pointer { pointee, space } => to.pointer(copied(pointee), space),
            TypeKind::Vector { element, lanes } => to.vector(copied(element), lanes),
            TypeKind::Array { element, len } => to.array(copied(element), len),
            TypeKind::Struct(id) if from[id].defined => {
                to.define_struct(copied(ty), from[id].fields.iter().map(|&it| copied(it)).collect(), from[id].packed);
                copied(ty)
            }
            TypeKind::Struct(_) => copied(ty),
            other => to.intern(other),
        });
    }
    new.into_iter().flatten().collect()
}
