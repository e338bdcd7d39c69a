//! The table that the standard definition files compile to.

use std::collections::HashSet;

use oxcl_base::{Intrinsic, Version};
use oxcl_builtins::STANDARD;
use oxcl_defs::{Environment, Item, Meaning, Operand, Operation, Overload};

fn available(name: &str, version: Version, is_defined: &dyn Fn(&str) -> bool) -> Vec<Overload<'static>> {
    match STANDARD.lookup(name.as_bytes()).and_then(|entry| entry.resolve(Environment { version, is_defined })) {
        Some(Item::Functions(overloads)) => overloads,
        _ => Vec::new(),
    }
}

fn missing(name: &str, version: Version) -> String {
    STANDARD.lookup(name.as_bytes()).unwrap().missing(Environment { version, is_defined: &|_| false }).to_string()
}

#[test]
fn the_table_is_small() {
    assert!(STANDARD.size_in_bytes() < 256 * 1024, "{} bytes", STANDARD.size_in_bytes());
}

#[test]
fn every_name_is_found_and_no_other() {
    for entry in STANDARD.entries() {
        assert_eq!(STANDARD.lookup(entry.name().as_bytes()).unwrap().name(), entry.name());
        assert!(STANDARD.lookup(format!("{}$", entry.name()).as_bytes()).is_none());
    }
}

#[test]
fn types_bring_their_conditions() {
    assert_eq!(available("sin", Version::V1_2, &|_| false).len(), 6);
    assert_eq!(available("sin", Version::V1_2, &|name| name == "cl_khr_fp64").len(), 12);
    assert_eq!(available("vload_half4", Version::V1_2, &|_| false).len(), 4);
}

#[test]
fn an_overload_knows_its_family_and_meaning() {
    let overloads = available("min", Version::V1_2, &|_| false);
    let overload = overloads.iter().find(|it| it.to_string() == "uint4 min(uint4, uint)").unwrap();
    assert_eq!(format!("{:#}", overload.family()), "gentypen min(gentypen x, sgentype y)");
    let Meaning::Operation(operation, operands) = overload.meaning() else { panic!() };
    assert_eq!(operation, Operation::Intrinsic(Intrinsic::UMin));
    assert_eq!(operands, [Operand::Argument(0), Operand::Splat(1)]);

    let convert = available("convert_int4_sat", Version::V1_2, &|_| false)[0];
    assert_eq!(convert.family().to_string(), "int4 convert_int4_sat(gentype4)");
}

#[test]
fn an_absent_name_says_what_it_needs() {
    assert_eq!(missing("ctz", Version::V1_2), "OpenCL C 2.0 or later");
    assert_eq!(missing("to_global", Version::V1_2), "OpenCL C 2.0 or later");
    assert_eq!(missing("to_global", Version::V3_0), "the feature '__opencl_c_generic_address_space'");
    assert_eq!(missing("sub_group_ballot", Version::V2_0), "the extension 'cl_khr_subgroup_ballot'");
    assert_eq!(missing("bit_reverse", Version::V3_1), "");
}

#[test]
fn no_two_overloads_are_ever_alike() {
    for version in Version::ALL {
        for everything in [false, true] {
            for entry in STANDARD.entries() {
                let mut seen = HashSet::new();
                for overload in available(entry.name(), version, &|_| everything) {
                    assert!(seen.insert(overload.parameters().collect::<Vec<_>>()), "{overload} in {version}");
                }
            }
        }
    }
}
