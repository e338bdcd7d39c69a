//! Linked modules are valid, and compute what their parts say.

use oxcl_ir::{Argument, Interpreter, Module, NdRange, link, optimize, parse, undefined_symbols, verify};

fn linked(parts: &[&str]) -> Result<Module, Vec<String>> {
    let module = link(parts.iter().map(|text| parse(text).unwrap()).collect())?;
    verify(&module).unwrap();
    Ok(module)
}

/// What the kernel `k` stores, whatever the order of the parts, and before and after optimisation.
fn assert_stores(parts: &[&str], wanted: i32) {
    for parts in [parts.to_vec(), parts.iter().rev().copied().collect()] {
        let mut module = linked(&parts).unwrap();
        assert!(undefined_symbols(&module).is_empty());
        for _ in 0..2 {
            let mut arguments = [Argument::Buffer(vec![0; 4])];
            Interpreter::new(&module).unwrap().launch("k", &NdRange::new(&[1], &[1]), &mut arguments).unwrap();
            assert_eq!(arguments[0], Argument::Buffer(wanted.to_le_bytes().into()));
            optimize(&mut module);
        }
    }
}

const CALLER: &str = "function @f(%x: i32) -> i32 imported
    kernel @k(%out: *global i32) { e: %r: i32 = call @f(i32 5) store(%out, %r) return }";

fn adding(amount: i32, attributes: &str) -> String {
    format!("function @f(%x: i32) -> i32 {attributes} {{ e: %r: i32 = add(%x, i32 {amount}) return %r }}")
}

#[test]
fn the_strongest_definition_wins_and_internal_ones_stay_apart() {
    assert_stores(&[CALLER, &adding(1, "internal"), &adding(2, "exported")], 7);
    assert_stores(&[CALLER, &adding(1, "exported weak"), &adding(3, "exported"), &adding(1, "link_once")], 8);
    assert_stores(&[CALLER, &adding(4, "link_once"), &adding(4, "link_once")], 9);
}

#[test]
fn a_library_keeps_its_imports_for_the_next_link() {
    let library = linked(&[CALLER, "function @f(%x: i32) -> i32 imported  function @unused() imported"]).unwrap();
    assert_eq!(undefined_symbols(&library), ["f"]);
    assert_stores(&[&oxcl_ir::print(&library), &adding(6, "exported")], 11);
}

#[test]
fn each_module_has_its_own_structs_and_they_share_variables() {
    let user = "struct $node {*global $node, i32}
        variable @first: $node in global imported
        variable @own: i32 in constant internal = 100
        function @second(%n: *global $node) -> $node imported
        kernel @k(%out: *global i32) {
        e:  %node: $node = call @second(*global $node @first)
            %a: i32 = extract(%node) 1
            %b: i32 = load(*constant i32 @own)
            %sum: i32 = add(%a, %b)
            store(%out, %sum)
            return
        }";
    let provider = "struct $link {*global $link, i32}
        variable @own: [2 x $link] in global internal = [[zero, 1], [zero, 23]]
        variable @first: $link in global exported = [@own + 16, 2]
        function @second(%n: *global $link) -> $link {
        e:  %field: *global *global $link = field(%n) 0
            %next: *global $link = load(%field)
            %node: $link = load(%next)
            return %node
        }";
    assert_stores(&[user, provider], 123);
}

#[test]
fn a_kernel_of_another_module_can_be_called() {
    let caller =
        "function @fill(%out: *global i32) imported  kernel @k(%out: *global i32) { e: call @fill(%out) return }";
    let callee = "kernel @fill(%out: *global i32) { e: store(%out, i32 42) return }";
    assert_stores(&[caller, callee], 42);
    assert_eq!(linked(&[caller, callee]).unwrap().functions.iter().filter(|it| it.kernel.is_some()).count(), 2);
}

#[test]
fn conflicts_are_named() {
    let variable = "variable @f: i32 in global exported = 1";
    let conflicts = [
        ([&*adding(1, "exported"), &adding(2, "exported")], "the symbol 'f' is defined twice"),
        ([variable, variable], "the symbol 'f' is defined twice"),
        ([CALLER, variable], "'f' is both a variable and a function"),
        ([CALLER, "function @f(%x: f32) -> f32 { e: return %x }"], "'f' has different types in two of the programs"),
        ([variable, "variable @f: i32 in constant imported"], "'f' is in global memory in one program and constant"),
        ([CALLER, "target \"spirv32-unknown-unknown\""], "cannot be linked with code for spirv32"),
    ];
    for (parts, message) in conflicts {
        let errors = linked(&parts).err().unwrap();
        assert!(errors.len() == 1 && errors[0].contains(message), "{errors:?}");
    }
}
