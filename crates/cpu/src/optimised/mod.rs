//! The optimising tier: the vectoriser, then LLVM in a child process or the disk cache, then our own loader.

mod cache;
mod inst;
mod loader;
mod text;

use std::time::{Duration, Instant};

use cache::Cache;
use oxcl_llvm::native::Compiler;

use crate::{
    Config, Isa, Tier,
    code::Code,
    compute_units, group,
    kernel::Source,
    prepare::{flat_form, specialise},
    traits::Traits,
    variant::Key,
    vector::{self, Outcome},
};

const PASSES: &str = "default<O2>";

const STACK_ALIGN: u64 = 128;

pub struct Optimised {
    pub code: Code,
    pub outcome: Outcome,
    pub was_cached: bool,
    pub time: Duration,
}

/// An error ends a sentence about why the kernel stays on the first tier.
pub fn compile(source: &Source, key: &Key) -> Result<Optimised, String> {
    let (start, config) = (Instant::now(), source.executable.config);
    check_processor(config.isa)?;
    let module = specialise(source, key, Tier::Optimised);
    let flat =
        |keeps_vectors| flat_form(source, &module, (key, Tier::Optimised), keeps_vectors).map_err(|it| it.to_string());
    let ((split, local), (whole, _)) = (flat(false)?, flat(true)?);
    let (mut unit, outcome) = vector::best_form(split, whole, key, config);
    let stack_align = if source.traits.contains(Traits::TESTS_SPACES) { 0 } else { STACK_ALIGN };
    let needs = group::form(&mut unit, local, outcome.tiling, stack_align);
    unit.functions.iter_mut().for_each(|function| function.remove_phis());
    let text = text::write(&unit, config.isa);
    drop(unit);

    let (object, was_cached) = object(&text, outcome.keeps_order, config)?;
    let (image, entry) = loader::load(&object).map_err(|error| error.to_string())?;
    let code = Code::new(image, entry, needs, Box::default()).map_err(|error| error.to_string())?;
    Ok(Optimised { code, outcome, was_cached, time: start.elapsed() })
}

/// The text already reflects the source, its headers, the options and the builtin library.
fn object(text: &str, keeps_order: bool, Config { isa, uses_cache, .. }: Config) -> Result<(Vec<u8>, bool), String> {
    let recipe = format!("{} {} {PASSES} {keeps_order} {}\n", env!("CARGO_PKG_VERSION"), isa.name(), processor());
    let key = blake3::Hasher::new().update(recipe.as_bytes()).update(text.as_bytes()).finalize();
    let cache = Cache::from_environment().filter(|_| uses_cache);
    if let Some(object) = cache.as_ref().and_then(|cache| cache.get(&key)) {
        return Ok((object, true));
    }
    let object = run_llvm(text, keeps_order, isa)?;
    _ = cache.map(|cache| cache.put(&key, &object));
    Ok((object, false))
}

fn run_llvm(text: &str, keeps_order: bool, isa: Isa) -> Result<Vec<u8>, String> {
    let mut compiler = Compiler::find().ok_or("libLLVM or the oxcl executable was not found: see 'oxcl doctor'")?;
    if isa < Isa::detect() {
        (compiler.cpu, compiler.features) = ("x86-64-v3".to_owned(), "+fast-gather".to_owned());
    }
    compiler.compile(text, PASSES, 2, keeps_order).map_err(|error| format!("LLVM failed: {error}"))
}

fn check_processor(isa: Isa) -> Result<(), String> {
    if isa >= Isa::Avx2 { Ok(()) } else { Err("the optimising tier needs an x86-64 processor with AVX2".to_owned()) }
}

/// The model and features by which LLVM picks instructions. Machines may share a home directory.
fn processor() -> String {
    #[cfg(target_arch = "x86_64")]
    {
        let leaves = [(0, 0), (1, 0), (7, 0), (7, 1), (0x8000_0001, 0)];
        let mut answers = leaves.map(|(leaf, part)| std::arch::x86_64::__cpuid_count(leaf, part));
        // This word names the core that was asked.
        answers[1].ebx = 0;
        format!("{answers:?}")
    }
    #[cfg(not(target_arch = "x86_64"))]
    String::new()
}

/// Tells, for people to read, what kernels will run on. It tries LLVM out.
pub fn doctor() -> String {
    let config = match Config::from_environment() {
        Ok(config) => config,
        Err(error) => return format!("CPU driver: no program will build: {error}\n"),
    };
    let probe = format!("define void @{}(ptr %context) {{\n  ret void\n}}\n", text::ENTRY);
    let tier = match check_processor(config.isa).and_then(|()| run_llvm(&probe, false, config.isa)) {
        _ if config.tier == Some(Tier::First) => "turned off by OXCL_CPU_TIER".to_owned(),
        Ok(_) => "works".to_owned(),
        Err(why) => format!("unavailable, so kernels stay on the slower first tier: {why}"),
    };
    let cache = Cache::from_environment()
        .map_or("off".to_owned(), |cache| format!("{}, up to {} MB", cache.directory.display(), cache.capacity >> 20));
    let (threads, isa) = (compute_units(), config.isa.name());
    format!("CPU driver: {threads} threads, {isa}\noptimising tier: {tier}\ncode cache: {cache}\n")
}
