//! The SPIR-V reader on damaged bytes. `tests/spirv/read` has the tests of what it makes of sound ones.

use std::{fs, path::Path, process::Command};

use oxcl_spirv::{SpecConstant, read, spec_constants};

const MUTANTS_OF_EACH: u64 = 1500;

/// A module for each of the kernels that exercise the builtin families.
fn modules() -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/spirv/execute");
    let sources = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("cl".as_ref()));
    let compile = |source| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_oxcl"));
        let output = command.args(["-cl-std=CL3.0", "-Dcl_intel_subgroups", "-c", "-o", "-"]).arg(source).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    sources.map(compile).filter(|module| module.len() < 50_000).collect()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn either_byte_order_gives_the_same() {
    for little in modules() {
        let big: Vec<u8> = little.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
        let [little, big] = [little, big].map(|bytes| oxcl_ir::print(&read(&bytes, &[]).unwrap()));
        assert_eq!(little, big);
    }
}

#[test]
fn a_module_that_is_cut_short_is_refused() {
    let module = modules().into_iter().min_by_key(Vec::len).unwrap();
    // Before its first entry point, a module may end and still be sound.
    for len in (0..24).chain(200..module.len()) {
        assert!(read(&module[..len], &[]).is_err(), "{len} bytes");
    }
}

#[test]
fn a_damaged_module_is_refused_or_sound() {
    let (mut accepted, mut refused) = (0, 0);
    for module in modules() {
        let words: Vec<u32> = module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        for seed in 0..MUTANTS_OF_EACH {
            let (mut random, mut mutant) = (fastrand::Rng::with_seed(seed), words.clone());
            let (at, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
            mutant[at] = match random.u8(..3) {
                0 => random.u32(..words[3]),
                1 => words[at] ^ 1 << random.u8(..32),
                _ => words[at] & !0xffff | other & 0xffff,
            };
            let Ok(mut module) = read(&bytes(&mutant), &[]) else {
                refused += 1;
                continue;
            };
            accepted += 1;
            oxcl_ir::optimize(&mut module);
            oxcl_ir::verify(&module).unwrap();
        }
    }
    assert!(accepted > 500 && refused > accepted, "{accepted} accepted, {refused} refused");
}

#[test]
fn specialisation_constants_are_listed_with_their_sizes() {
    let instruction =
        |opcode: u32, operands: &[u32]| [&[(operands.len() as u32 + 1) << 16 | opcode], operands].concat();
    let (decorate, spec_id, type_bool, type_int, spec_true, spec_constant) = (71, 1, 20, 21, 48, 50);
    let words = [
        vec![0x0723_0203, 0x0001_0000, 0, 6, 0],
        instruction(decorate, &[3, spec_id, 101]),
        instruction(decorate, &[4, spec_id, 7]),
        instruction(type_bool, &[1]),
        instruction(type_int, &[2, 64, 0]),
        instruction(spec_true, &[1, 3]),
        instruction(spec_constant, &[2, 4, 0, 0]),
        instruction(spec_constant, &[2, 5, 0, 0]),
    ];
    let expected = [SpecConstant { id: 101, size: 1 }, SpecConstant { id: 7, size: 8 }];
    assert_eq!(spec_constants(&bytes(&words.concat())).unwrap(), expected);
}
