//! The commands `ir` and `from-spirv`, which print IR. `docs/testing.md` describes them.

use std::fs;

use oxcl_ir::{FuncId, Module, opt};

use crate::script::Output;

pub fn load(text: &str) -> Result<Module, String> {
    let module = oxcl_ir::parse(text).map_err(|error| error.to_string())?;
    oxcl_ir::verify(&module).map_err(|error| error.to_string())?;
    Ok(module)
}

/// The text of a module, after a check that it parses back to the same.
pub fn round_trip(module: &Module) -> Result<String, String> {
    let text = oxcl_ir::print(module);
    let again = oxcl_ir::print(&load(&text)?);
    match text.lines().zip(again.lines()).find(|(before, after)| before != after) {
        None if text == again => Ok(text),
        difference => Err(format!("the IR does not survive printing and parsing: {difference:?}")),
    }
}

pub fn specialize_kernels(module: &mut Module) {
    for kernel in (0..module.functions.len()).map(FuncId::new) {
        if module.functions[kernel].kernel.is_some() && module.functions[kernel].body.is_some() {
            module.functions[kernel].body = Some(opt::specialize(module, kernel, opt::Level::Full));
        }
    }
}

fn flatten_branches(module: &mut Module) {
    for function in (0..module.functions.len()).map(FuncId::new) {
        let Some(mut body) = module.functions[function].body.take() else { continue };
        opt::flatten_branches(module, &mut body, 8);
        module.functions[function].body = Some(body);
    }
}

/// `ir [-O | --specialize | --flatten]... [FILE]`.
pub fn rewrite(arguments: &[String], input: &[u8]) -> Result<Output, String> {
    let text = match arguments.iter().find(|argument| !argument.starts_with('-')) {
        Some(file) => fs::read_to_string(file).map_err(|error| error.to_string())?,
        None => String::from_utf8_lossy(input).into_owned(),
    };
    let mut module = match load(&text) {
        Ok(module) => module,
        Err(message) => return Ok(Err(message).into()),
    };
    for flag in arguments.iter().filter(|argument| argument.starts_with('-')) {
        match flag.as_str() {
            "-O" => oxcl_ir::optimize(&mut module),
            "--specialize" => specialize_kernels(&mut module),
            "--flatten" => flatten_branches(&mut module),
            _ => return Err(format!("`ir` has no flag {flag}")),
        }
    }
    Ok(Ok(round_trip(&module)?.into_bytes()).into())
}

/// `from-spirv [ID=BITS]...`.
pub fn from_spirv(arguments: &[String], input: &[u8]) -> Result<Output, String> {
    let pair = |text: &String| text.split_once('=').and_then(|(id, bits)| id.parse().ok().zip(bits.parse().ok()));
    let specialization = arguments.iter().map(pair).collect::<Option<Vec<_>>>().ok_or("arguments are ID=BITS")?;
    Ok(match oxcl_spirv::read(input, &specialization) {
        Ok(module) => Ok(round_trip(&module)?.into_bytes()).into(),
        Err(error) => Err(error.to_string()).into(),
    })
}
