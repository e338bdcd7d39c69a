//! Removes the functions and globals that no kernel or export reaches, and renumbers the rest.

use oxcl_base::Arena;

use super::edit::map_terminator;
use crate::{Const, ConstKind, FuncId, GlobalId, Linkage, Module, Op, Reach, Value};

pub fn run(module: &mut Module) {
    let linkages = module.functions.iter().map(|it| it.linkage).chain(module.globals.iter().map(|it| it.linkage));
    if linkages.into_iter().all(|linkage| linkage == Linkage::Exported) {
        return;
    }
    let reach = Reach::new(module);
    if reach.functions.iter().all(Option::is_some) && reach.globals.iter().all(Option::is_some) {
        return;
    }
    let functions: Arena<FuncId, _> = compact(&mut module.functions, |id| reach.functions[id].is_some());
    let globals: Arena<GlobalId, _> = compact(&mut module.globals, |id| reach.globals[id].is_some());

    let old = std::mem::take(&mut module.constants);
    let mut constants: Arena<Const, Option<Const>> = Arena::with_capacity(old.ids().len());
    for id in old.ids() {
        let kind = match &old[id] {
            ConstKind::Aggregate(members) => {
                members.iter().map(|&member| constants[member]).collect::<Option<_>>().map(ConstKind::Aggregate)
            }
            &ConstKind::Address { global, offset } => {
                globals[global].map(|global| ConstKind::Address { global, offset })
            }
            ConstKind::Function(function) => functions[*function].map(ConstKind::Function),
            other => Some(other.clone()),
        };
        constants.push(kind.map(|kind| module.constants.intern(old.type_of(id), kind)));
    }

    const REACHED: &str = "what reached code names is reached";
    let renumber = |value: Value| value.as_const().map_or(value, |constant| constants[constant].expect(REACHED).into());
    for global in &mut module.globals {
        global.init = global.init.map(|init| constants[init].expect(REACHED));
    }
    for (function, (_, uses)) in module.functions.iter_mut().zip(reach.reached_functions()) {
        let Some(body) = &mut function.body else { continue };
        for &block in &uses.blocks {
            for index in 0..body.blocks[block].insts.len() {
                let inst = body.blocks[block].insts[index];
                body.map_operands(inst, renumber);
                if let Op::Call { callee, .. } = &mut body.insts[inst].op {
                    *callee = functions[*callee].expect(REACHED);
                }
            }
            map_terminator(body, block, renumber);
        }
    }
}

/// Keeps some items, and returns the new id of each.
fn compact<Id: Copy + From<usize>, T>(items: &mut Arena<Id, T>, keep: impl Fn(Id) -> bool) -> Arena<Id, Option<Id>> {
    let old = std::mem::take(items).into_iter_enumerated();
    old.map(|(id, item)| keep(id).then(|| items.push_and_get_key(item))).collect()
}
