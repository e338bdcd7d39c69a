//! Compiles a call to each overload that `oxcl builtins` lists. It must give valid SPIR-V that the reader takes, or be
//! refused as something that SPIR-V lacks.

#[path = "files/validator.rs"]
mod validator;

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use serde_json::Value;

/// The validator's time grows faster than its input.
const CALLS_PER_MODULE: usize = 400;

const PRAGMAS: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";

/// Extensions that no target has unless it is told to.
const EXTRAS: &str = "-cl-ext=+all,+cl_arm_integer_dot_product_int8,+cl_arm_integer_dot_product_accumulate_int8,\
    +cl_arm_integer_dot_product_accumulate_int16,+cl_arm_integer_dot_product_accumulate_saturate_int8,\
    +cl_khr_extended_async_copies,+cl_khr_async_work_group_copy_fence,+cl_khr_work_group_uniform_arithmetic,\
    +cl_intel_split_work_group_barrier";

/// The beginnings of the names that SPIR-V output may refuse.
const WITHOUT_SPIRV_FORM: &[&str] =
    &["intel_sub_group_avc_", "intel_sub_group_ime_", "async_work_group_copy_fence", "__builtin_trap"];

fn is_left_out(overload: &Value) -> bool {
    let (name, declaration) = (text(overload, "name"), text(overload, "declaration"));
    let image = overload["parameters"][0]["type"].as_str().unwrap_or_default();
    // Only clang declares a write to a read-only image.
    (name.contains("block_write") && image.starts_with("read_only"))
        // The validator refuses the level that cl_khr_mipmap_image_writes allows.
        || (name.starts_with("write_image") && declaration.contains("lod"))
}

fn oxcl(flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_oxcl"));
    command.args(flags);
    command
}

fn text<'v>(value: &'v Value, key: &str) -> &'v str {
    value[key].as_str().unwrap()
}

/// A function on one line that passes its parameters on.
fn caller(number: usize, overload: &Value) -> String {
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (index, parameter) in overload["parameters"].as_array().unwrap().iter().enumerate() {
        if text(parameter, "name") == "clustersize" {
            arguments.push("2".to_owned());
        } else {
            parameters.push(format!("{} a{index}", text(parameter, "type")));
            arguments.push(format!("a{index}"));
        }
    }
    let (result, name) = (text(overload, "result"), text(overload, "name"));
    let give = if result == "void" { "" } else { "return " };
    format!("{result} call{number}({}) {{ {give}{name}({}); }}\n", parameters.join(", "), arguments.join(", "))
}

/// The failures among `overloads`. Those that are refused are left out, and the rest is compiled again.
fn failures(flags: &[&str], mut overloads: Vec<&Value>) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let (source, module) = (folder.path().join("calls.cl"), folder.path().join("calls.spv"));
    let mut failures = Vec::new();
    loop {
        let callers: Vec<_> = overloads.iter().enumerate().map(|(number, it)| caller(number, it)).collect();
        fs::write(&source, [PRAGMAS.to_owned(), callers.concat()].concat()).unwrap();
        let mut command = oxcl(flags);
        command.args(["-ferror-limit=0", "-fno-caret-diagnostics", "-c", "calls.cl", "-o"]).arg(&module);
        let output = command.current_dir(&folder).output().unwrap();
        if output.status.success() {
            break;
        }
        let messages = String::from_utf8(output.stderr).unwrap();
        let mut refused = BTreeSet::new();
        for line in messages.lines().filter(|line| line.starts_with("calls.cl:") && line.contains(" error: ")) {
            let index = line.split(':').nth(1).unwrap().parse::<usize>().unwrap() - PRAGMAS.lines().count() - 1;
            let name = text(overloads[index], "name");
            if !(line.contains("SPIR-V") && WITHOUT_SPIRV_FORM.iter().any(|start| name.starts_with(start))) {
                failures.push(format!("{}{line}", callers[index]));
            }
            refused.insert(index);
        }
        if refused.is_empty() {
            return vec![format!("{}{messages}", callers[0])];
        }
        refused.into_iter().rev().for_each(|index| _ = overloads.remove(index));
    }
    let verdict = Command::new(validator::path().unwrap()).arg(&module).output().unwrap();
    let fault = match verdict.status.success() {
        true => fault_in_reading(&module),
        false => Some(String::from_utf8_lossy(&verdict.stderr).into_owned()),
    };
    if let Some(fault) = fault {
        match overloads[..] {
            [only] => failures.push(format!("{}{fault}", caller(0, only))),
            _ => failures.extend(
                overloads.chunks(overloads.len().div_ceil(4)).flat_map(|part| self::failures(flags, part.to_vec())),
            ),
        }
    }
    failures
}

/// The reader must take the module, and its text must assemble to the same words.
fn fault_in_reading(module: &Path) -> Option<String> {
    let bytes = fs::read(module).unwrap();
    if let Err(error) = oxcl_spirv::read(&bytes, &[]) {
        return Some(error.to_string());
    }
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    fs::write(module, oxcl_spirv::disassemble(&words)).unwrap();
    let mut assembler = Command::new(validator::path().unwrap().with_file_name("spirv-as"));
    let again = assembler.args(["--preserve-numeric-ids", "-o", "-"]).arg(module).output().unwrap();
    let differs = again.stdout.get(20..) != Some(&bytes[20..]);
    differs.then(|| format!("its text gives other words: {}", String::from_utf8_lossy(&again.stderr)))
}

fn check(flags: &[&str]) {
    let flags = &[flags, &[EXTRAS]].concat();
    let listing: Value =
        serde_json::from_slice(&oxcl(&["builtins", "--json"]).args(flags).output().unwrap().stdout).unwrap();
    let mut overloads: Vec<_> = listing["builtins"].as_array().unwrap().iter().collect();
    overloads.retain(|it| it["parameters"].is_array() && !is_left_out(it));
    assert!(overloads.len() > 10_000);
    let failures: Vec<_> = overloads.chunks(CALLS_PER_MODULE).flat_map(|part| failures(flags, part.to_vec())).collect();
    assert!(failures.is_empty(), "{} of {} fail:\n{}", failures.len(), overloads.len(), failures.join("\n"));
}

#[test]
fn version_1_2_with_32_bit_addresses() {
    check(&["-cl-std=CL1.2", "--target=spirv32"]);
}

#[test]
fn version_2_0_unoptimised() {
    check(&["-cl-std=CL2.0", "-O0"]);
}

#[test]
fn cxx_2021() {
    check(&["-cl-std=CLC++2021"]);
}

#[test]
fn version_3_1() {
    check(&["-cl-std=CL3.1"]);
}
