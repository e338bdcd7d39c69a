//! Links modules into one.
//!
//! Symbols are resolved first, so each module is then moved over in one walk, with final ids. Structs keep their
//! identity: where a declaration and its definition differ in type, as they do whenever a struct is involved, the
//! declaration becomes a small function that adapts its arguments and calls the definition.

mod adapt;
mod symbols;
mod transfer;

use oxcl_base::MathOptions;

use crate::{Linkage, Module, Reach};

/// Joins `modules`, or gives a message for each conflict. Imports that none of them defines stay imports.
pub fn link(mut modules: Vec<Module>) -> Result<Module, Vec<String>> {
    let Some(first) = modules.first() else { return Err(vec!["there is nothing to link".to_owned()]) };
    let target = first.types.target();
    let mut targets = modules.iter().map(|module| module.types.target());
    if let Some(other) = targets.find(|other| (other.arch, other.address_bits) != (target.arch, target.address_bits)) {
        return Err(vec![format!("code for {} cannot be linked with code for {}", target.triple, other.triple)]);
    }
    let mut linked = Module::new(target);
    if modules.len() == 1 {
        return Ok(modules.remove(0));
    }
    linked.math = modules.iter().fold(first.math, |math, module| strictest(math, module.math));

    let resolution = symbols::resolve(&modules)?;
    for (module, ids) in modules.into_iter().zip(&resolution.modules) {
        transfer::append(&mut linked, module, ids);
    }
    adapt::bind(&mut linked, &resolution.bindings)?;
    Ok(linked)
}

/// The symbols that a kernel or an export needs and the module does not define.
pub fn undefined_symbols(module: &Module) -> Vec<String> {
    let reach = Reach::new(module);
    let functions = reach.reached_functions().map(|(id, _)| &module.functions[id]).map(|it| (&it.name, it.linkage));
    let globals = module.globals.iter_enumerated().filter(|&(id, _)| reach.globals[id].is_some());
    let symbols = functions.chain(globals.map(|(_, it)| (&it.name, it.linkage)));
    let mut names: Vec<_> = symbols.filter(|it| it.1 == Linkage::Imported).map(|(name, _)| name.clone()).collect();
    names.sort();
    names.dedup();
    names
}

/// A liberty holds for the whole only if every part allows it.
fn strictest(a: MathOptions, b: MathOptions) -> MathOptions {
    MathOptions {
        single_precision_constant: a.single_precision_constant && b.single_precision_constant,
        denorms_are_zero: a.denorms_are_zero && b.denorms_are_zero,
        correctly_rounded_divide_sqrt: a.correctly_rounded_divide_sqrt || b.correctly_rounded_divide_sqrt,
        mad_enable: a.mad_enable && b.mad_enable,
        no_signed_zeros: a.no_signed_zeros && b.no_signed_zeros,
        unsafe_math: a.unsafe_math && b.unsafe_math,
        finite_math_only: a.finite_math_only && b.finite_math_only,
        fast_relaxed_math: a.fast_relaxed_math && b.fast_relaxed_math,
    }
}
