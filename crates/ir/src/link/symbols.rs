//! Decides which definition each symbol names, and gives every function and global its id in the linked module.

use oxcl_base::Arena;
use rustc_hash::FxHashMap;

use crate::{FuncId, FunctionFlags, GlobalId, Linkage, Module};

pub struct Resolution {
    pub modules: Vec<Ids>,
    /// Each function that gives way to another of its name, with that one.
    pub bindings: Vec<(FuncId, FuncId)>,
}

/// Where one module's globals go. Its functions all come along, in order.
pub struct Ids {
    pub globals: Arena<GlobalId, GlobalId>,
    /// False for a global that gives way to another of its name.
    pub is_kept: Arena<GlobalId, bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Declared,
    Replaceable,
    Defined,
}

/// The strongest holder so far of each name.
struct Table<'m, Id>(FxHashMap<&'m str, (Strength, Id)>);

impl<'m, Id: Copy> Table<'m, Id> {
    fn offer(&mut self, name: &'m str, linkage: Linkage, is_weak: bool, id: Id, errors: &mut Vec<String>) {
        let strength = match linkage {
            Linkage::Internal => return,
            Linkage::Imported => Strength::Declared,
            Linkage::Exported if !is_weak => Strength::Defined,
            Linkage::Exported | Linkage::LinkOnce => Strength::Replaceable,
        };
        match self.0.get(name) {
            Some((Strength::Defined, _)) if strength == Strength::Defined => {
                errors.push(format!("the symbol '{name}' is defined twice"));
            }
            Some(&(known, _)) if known >= strength => {}
            _ => _ = self.0.insert(name, (strength, id)),
        }
    }

    fn winner(&self, name: &str, linkage: Linkage, own: Id) -> Id {
        if linkage == Linkage::Internal { own } else { self.0[name].1 }
    }
}

pub fn resolve(modules: &[Module]) -> Result<Resolution, Vec<String>> {
    let mut errors = Vec::new();
    let functions: Arena<FuncId, _> = modules.iter().flat_map(|module| &module.functions).collect();
    let mut function_names = Table(FxHashMap::default());
    for (id, function) in functions.iter_enumerated() {
        let is_weak = function.flags.contains(FunctionFlags::WEAK);
        function_names.offer(&function.name, function.linkage, is_weak, id, &mut errors);
    }
    let bound = functions.iter_enumerated().map(|(id, it)| (id, function_names.winner(&it.name, it.linkage, id)));
    let bindings = bound.filter(|(id, winner)| id != winner).collect();

    let globals: Vec<_> = modules.iter().flat_map(|module| &module.globals).collect();
    let mut global_names = Table(FxHashMap::default());
    for (index, global) in globals.iter().enumerate() {
        global_names.offer(&global.name, global.linkage, false, index, &mut errors);
    }
    let winners: Vec<_> = (0..).zip(&globals).map(|(at, it)| global_names.winner(&it.name, it.linkage, at)).collect();
    let mut new_ids = Vec::with_capacity(globals.len());
    let mut kept = 0;
    for (index, (global, &winner)) in globals.iter().zip(&winners).enumerate() {
        let (name, space) = (&global.name, globals[winner].space);
        if space != global.space {
            errors.push(format!("'{name}' is in {space} memory in one program and {} memory in another", global.space));
        }
        if winner == index && global.linkage != Linkage::Internal && function_names.0.contains_key(name.as_str()) {
            errors.push(format!("'{name}' is both a variable and a function"));
        }
        new_ids.push(GlobalId::new(kept));
        kept += usize::from(winner == index);
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    let mut placed = winners.iter().enumerate().map(|(index, &winner)| (new_ids[winner], winner == index));
    let ids = |module: &Module| {
        let (globals, is_kept): (Vec<_>, Vec<_>) = placed.by_ref().take(module.globals.len()).unzip();
        Ids { globals: globals.into(), is_kept: is_kept.into() }
    };
    Ok(Resolution { modules: modules.iter().map(ids).collect(), bindings })
}
