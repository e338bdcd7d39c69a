//! Program binaries: SPIR-V in an envelope. Applications store these, so every version stays readable for ever.
//!
//! `docs/driver.md` has the format.

use opencl_sys::*;
use oxcl_base::{Diagnostic, MathOptions, Options, Sources};
use oxcl_ir::Module;

const MAGIC: &[u8; 8] = b"oxclprog";
const VERSION: u32 = 1;
const UNIFORM_WORK_GROUPS: u32 = 1;

/// Each option that SPIR-V has no place for, with its bit in the flags.
fn math_flags(math: &mut MathOptions) -> [(u32, &mut bool); 7] {
    [
        (1 << 1, &mut math.denorms_are_zero),
        (1 << 2, &mut math.correctly_rounded_divide_sqrt),
        (1 << 3, &mut math.mad_enable),
        (1 << 4, &mut math.no_signed_zeros),
        (1 << 5, &mut math.unsafe_math),
        (1 << 6, &mut math.finite_math_only),
        (1 << 7, &mut math.fast_relaxed_math),
    ]
}

pub fn write(module: &Module, kind: cl_program_binary_type) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let mut options = Options { kernel_arg_info: true, math: module.math, ..Options::default() };
    // Earlier versions have no place for some of what the optimiser uses.
    options.target.spirv_minor = Some(6);
    let spirv = oxcl_spirv::write(module, &options, &Sources::default())?;
    let mut kernels = module.functions.iter().filter_map(|function| function.kernel.as_deref());
    let uniform = if kernels.any(|kernel| kernel.uniform_work_group_size) { UNIFORM_WORK_GROUPS } else { 0 };
    let flags =
        math_flags(&mut { module.math }).iter().filter(|(_, is_set)| **is_set).fold(uniform, |all, it| all | it.0);
    let mut bytes = MAGIC.to_vec();
    bytes.extend([VERSION, kind, flags].iter().chain(&spirv).flat_map(|word| word.to_le_bytes()));
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

/// The error says what is wrong with the bytes.
pub fn read(bytes: &[u8]) -> Result<(Module, cl_program_binary_type), String> {
    let damaged = || "the program binary is damaged".to_owned();
    let mut rest = bytes.strip_prefix(MAGIC).ok_or("this is not a program binary of oxcl's")?;
    let mut next_word = || {
        let (word, tail) = rest.split_first_chunk().ok_or_else(damaged)?;
        rest = tail;
        Ok::<_, String>(u32::from_le_bytes(*word))
    };
    let (version, kind, flags) = (next_word()?, next_word()?, next_word()?);
    let (spirv, checksum) = rest.split_last_chunk().ok_or_else(damaged)?;
    if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum) {
        return Err(damaged());
    }
    if version != VERSION {
        return Err(format!("the program binary is of format {version}, which needs a newer oxcl"));
    }
    let kinds =
        [CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_PROGRAM_BINARY_TYPE_LIBRARY, CL_PROGRAM_BINARY_TYPE_EXECUTABLE];
    if !kinds.contains(&kind) {
        return Err(damaged());
    }
    let mut module = super::build::read_spirv(spirv, &[])?;
    math_flags(&mut module.math).into_iter().for_each(|(bit, option)| *option = flags & bit != 0);
    for kernel in module.functions.iter_mut().filter_map(|function| function.kernel.as_deref_mut()) {
        kernel.uniform_work_group_size = flags & UNIFORM_WORK_GROUPS != 0;
    }
    Ok((module, kind))
}
