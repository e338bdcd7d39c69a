//! Both tiers against the interpreter.

mod behaviour;
mod random;
mod shapes;

use oxcl_cpu::{Arg, Config, Isa, Kernel, Launch, Program, Tier};
use oxcl_ir::{Argument, Module, NdRange};
use oxcl_random::Case;

const CONFIGS: [(&str, Config); 3] = [
    (
        "the first tier",
        Config { tier: Some(Tier::First), isa: Isa::Avx512, always_vectorise: false, uses_cache: false },
    ),
    ("AVX-512", Config { tier: Some(Tier::Optimised), isa: Isa::Avx512, always_vectorise: true, uses_cache: false }),
    ("AVX2", Config { tier: Some(Tier::Optimised), isa: Isa::Avx2, always_vectorise: true, uses_cache: false }),
];

/// A kernel with a buffer of zeros, `out`, one of noise, `in`, the number `n`, which is 37, and its id, `i`.
fn case(statements: &str, range: NdRange) -> Case {
    let source = format!(
        "kernel void run(global uint *out, global const uint *in, int n) {{
             int i = get_global_id(0) - get_global_offset(0);
             {statements}
         }}"
    );
    let noise = (0..4096_u64)
        .flat_map(|index| (((index + 1).pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32).to_le_bytes());
    let arguments = vec![
        Argument::Buffer(vec![0; 4 * 4096]),
        Argument::Buffer(noise.collect()),
        Argument::Value(vec![37, 0, 0, 0]),
    ];
    let range = NdRange { sub_group_size: oxcl_cpu::SUB_GROUP_SIZE, ..range };
    Case { source, flags: vec!["-cl-std=CL2.0"], range, arguments, expected: None }
}

fn build(mut module: Module, config: Config) -> Result<Kernel, String> {
    oxcl_ir::optimize(&mut module);
    let program = Program::with_config(module, config).map_err(|errors| errors[0].message.clone())?;
    Ok(program.kernels()[0].clone())
}

/// Gives the first argument as the launch leaves it.
#[allow(unsafe_code)]
fn run(kernel: &Kernel, range: &NdRange, arguments: &[Argument], largest_buffer: u64) -> Result<Vec<u8>, String> {
    // SAFETY: the interpreter has run this launch, and it refuses undefined behaviour.
    let run = |launch: &Launch<'_>| unsafe { kernel.run(launch) }.map(drop).map_err(|error| error.to_string());
    with_launch(range, arguments, largest_buffer, run)
}

fn with_launch(
    range: &NdRange,
    arguments: &[Argument],
    largest_buffer: u64,
    action: impl FnOnce(&Launch<'_>) -> Result<(), String>,
) -> Result<Vec<u8>, String> {
    let mut arguments = arguments.to_vec();
    let args = arguments.iter_mut().map(|argument| match argument {
        Argument::Buffer(bytes) => Arg::Pointer(bytes.as_mut_ptr()),
        Argument::Local(size) => Arg::Local(*size),
        Argument::Value(bytes) => Arg::Value(bytes),
    });
    let NdRange { dimensions: dims, offset, global, local, .. } = *range;
    let launch = Launch {
        dims,
        offset,
        global,
        local: Some(local),
        args: &args.collect::<Vec<_>>(),
        largest_buffer,
        default_queue: 0,
    };
    action(&launch)?;
    let Argument::Buffer(results) = arguments.swap_remove(0) else { panic!("the first argument is a buffer") };
    Ok(results)
}
