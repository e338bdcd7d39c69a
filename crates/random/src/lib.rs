//! Random OpenCL C kernels that have no undefined behaviour, and the means to compare runs of them.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API. `docs/testing.md` tells how to use it.

mod groups;
mod language;
mod reduce;

use std::{ffi::OsString, fmt, ops::Range, panic, path::Path};

use fastrand::Rng;
use oxcl_base::DiskFiles;
use oxcl_ir::{Argument, Interpreter, Module, NdRange};

/// The name of each case's one kernel.
pub const KERNEL: &str = "run";

/// A program with a launch of it. The results go to the first argument.
#[derive(Clone)]
pub struct Case {
    pub source: String,
    pub flags: Vec<&'static str>,
    pub range: NdRange,
    pub arguments: Vec<Argument>,
    /// From an oracle that shares nothing with the compiler, if the generator has one.
    pub expected: Option<Vec<u8>>,
}

impl Case {
    /// Expressions, conversions, records, pointers, calls and every kind of jump, in work-items that never meet.
    pub fn language(seed: u64, work_items: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let solved = language::generate(random, work_items as usize);
        let bytes = |words: &[u64]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
        Self {
            source: solved.source,
            flags: vec![if random.bool() { "-cl-std=CL1.2" } else { "-cl-std=CL2.0" }],
            range: NdRange::new(&[work_items], &[work_items]),
            arguments: vec![
                Argument::Buffer(vec![0; 8 * solved.expected.len()]),
                Argument::Buffer(bytes(&solved.input)),
            ],
            expected: Some(bytes(&solved.expected)),
        }
    }

    /// Uniform and divergent flow, barriers, local memory, private arrays, atomics and collectives.
    pub fn groups(seed: u64) -> Self {
        groups::generate(&mut Rng::with_seed(seed))
    }

    /// Its IR, before the clean-up.
    pub fn compile(&self) -> Result<Module, String> {
        let flags = self.flags.iter().chain(&["-O0", "-w", "-emit-ir"]).map(OsString::from);
        let settings = oxcl_compile::flags::parse(flags, &DiskFiles).map_err(|error| error.message)?;
        let compile = |source: &&String| {
            let outcome =
                oxcl_compile::compile(&settings, &DiskFiles, Path::new("random.cl"), None, source.as_bytes().into());
            outcome.output.ok_or_else(|| outcome.diagnostics[0].message.clone())
        };
        let text = oxcl_compile::run_each(&[&self.source], compile).map_err(|error| error.to_string())?.remove(0)?;
        oxcl_ir::parse(&String::from_utf8_lossy(&text)).map_err(|error| error.to_string())
    }

    /// The results of the interpreter on some form of its IR.
    pub fn interpret(&self, module: &Module) -> Result<Vec<u8>, String> {
        let mut arguments = self.arguments.clone();
        let run = Interpreter::new(module).and_then(|mut it| it.launch(KERNEL, &self.range, &mut arguments));
        match (run, arguments.swap_remove(0)) {
            (Ok(()), Argument::Buffer(results)) => Ok(results),
            (Ok(()), _) => Err("the first argument is no buffer".to_owned()),
            (Err(fault), _) => Err(fault.to_string()),
        }
    }
}

/// Says where the results of `who` first differ, in words of four bytes.
pub fn compare(who: &str, actual: &[u8], expected: &[u8]) -> Result<(), String> {
    let words = |bytes: &[u8]| bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>();
    match words(actual).into_iter().zip(words(expected)).enumerate().find(|(_, (actual, expected))| actual != expected)
    {
        Some((index, (actual, expected))) => Err(format!("{who}: word {index} is {actual:#x}, not {expected:#x}")),
        None => Ok(()),
    }
}

/// Checks the case of each seed in `$OXCL_SEEDS`, or else in `default`, and prints those that fail as file tests.
///
/// `judge` gets the unoptimised IR and its results, and finds fault with whatever it tests. With `$OXCL_REDUCE` set, a
/// failing case is cut down first.
pub fn check_seeds(
    default: Range<u64>,
    generate: impl Fn(u64) -> Case,
    judge: impl Fn(&Case, Module, &[u8]) -> Result<(), String>,
) {
    let seeds = std::env::var("OXCL_SEEDS").map_or(default, |text| {
        let bounds = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
        bounds.expect("OXCL_SEEDS is like 0..1000")
    });
    let reference = |case: &Case| {
        let module = case.compile()?;
        let results = case.interpret(&module)?;
        case.expected.iter().try_for_each(|expected| compare("the interpreter", &results, expected))?;
        Ok((module, results))
    };
    let fault = |case: &Case| -> Result<Option<String>, String> {
        let (module, results) = without_panic(|| reference(case))?;
        Ok(without_panic(|| judge(case, module, &results)).err())
    };
    let mut failed = Vec::new();
    for seed in seeds {
        let mut case = generate(seed);
        let found = fault(&case);
        let (Ok(Some(message)) | Err(message)) = &found else { continue };
        eprintln!("seed {seed}: {message}");
        failed.push(seed);
        if found.is_ok() && std::env::var_os("OXCL_REDUCE").is_some() {
            case.expected = None;
            reduce::reduce(&mut case, |smaller| fault(smaller).is_ok_and(|fault| fault.is_some()));
            eprintln!("{case}// {}\n", fault(&case).ok().flatten().unwrap_or_default());
        }
    }
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}

fn without_panic<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    panic::catch_unwind(panic::AssertUnwindSafe(work)).unwrap_or_else(|_| Err("a panic".to_owned()))
}

/// As a file test. That cannot say what the range's offset is.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let NdRange { dimensions, global, local, offset, .. } = self.range;
        let sizes = |all: [u64; 3]| all[..dimensions as usize].iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        let words = |bytes: &[u8]| -> String {
            bytes.as_chunks().0.iter().map(|&word| format!(" {:#x}", u32::from_le_bytes(word))).collect()
        };
        writeln!(
            f,
            "// RUN: execute {}\n// LAUNCH: {KERNEL} {} {}",
            self.flags.join(" "),
            sizes(global),
            sizes(local)
        )?;
        if offset != [0; 3] {
            writeln!(f, "// The global offset is {}.", sizes(offset))?;
        }
        let results = self.expected.clone().or_else(|| self.interpret(&self.compile().ok()?).ok()).unwrap_or_default();
        for (index, argument) in self.arguments.iter().enumerate() {
            match argument {
                Argument::Buffer(zeros) if index == 0 => {
                    writeln!(f, "// ARG: uint[{}] = 0 ->{}", zeros.len() / 4, words(&results))?;
                }
                Argument::Buffer(bytes) => writeln!(f, "// ARG: uint[] ={}", words(bytes))?,
                Argument::Local(size) => writeln!(f, "// ARG: local {size}")?,
                Argument::Value(bytes) => writeln!(f, "// ARG: uint ={}", words(bytes))?,
            }
        }
        f.write_str(&self.source)
    }
}
