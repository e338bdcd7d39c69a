//! The command `execute`, which runs a test's `LAUNCH:` lines in the interpreter. `docs/testing.md` describes it.

use std::path::Path;

use oxcl_ir::{Argument, Interpreter, Module, NdRange, UNDEFINED_BYTE};

use crate::{
    ir::{load, round_trip, specialize_kernels},
    script::{OXCL, Output, Test},
};

/// `execute [FLAG]...`.
pub fn run(test: &Test, flags: &[String], input: &[u8]) -> Result<Output, String> {
    let launches = Launch::parse_all(test.text)?;
    let mut module = if !input.is_empty() {
        load(&String::from_utf8_lossy(input))?
    } else if test.path.extension().is_some_and(|extension| extension == "oxir") {
        load(test.text)?
    } else {
        let own = ["-O0", "-emit-ir", "-o", "-", &test.path.to_string_lossy()].map(str::to_owned);
        let compiled = test.spawn(Path::new(OXCL), &[flags, &own].concat(), &[])?;
        if !compiled.succeeded {
            return Ok(compiled);
        }
        load(&String::from_utf8_lossy(&compiled.stdout))?
    };
    let stages = [
        ("unoptimised", (|_| {}) as fn(&mut Module)),
        ("optimised", oxcl_ir::optimize),
        ("specialised", specialize_kernels),
    ];
    // Passes may remove what is undefined, and the fault with it.
    let count = if launches.iter().any(|launch| launch.fault.is_some()) { 2 } else { 3 };
    for (stage, transform) in &stages[..count] {
        transform(&mut module);
        round_trip(&module)?;
        let mut interpreter = Interpreter::new(&module).map_err(|fault| fault.to_string())?;
        for launch in &launches {
            launch.check(&mut interpreter).map_err(|fault| format!("{}, {stage}: {fault}", launch.kernel))?;
        }
    }
    Ok(Ok(Vec::new()).into())
}

struct Launch<'t> {
    kernel: &'t str,
    range: NdRange,
    /// Each with what it must hold afterwards.
    arguments: Vec<(Argument, Element, Vec<&'t str>)>,
    prints: String,
    fault: Option<&'t str>,
}

impl<'t> Launch<'t> {
    fn parse_all(text: &'t str) -> Result<Vec<Self>, String> {
        let mut launches: Vec<Self> = Vec::new();
        for line in text.lines() {
            let Some((name, rest)) = line.trim_start().trim_start_matches(['/', ';']).trim_start().split_once(':')
            else {
                continue;
            };
            let malformed = || format!("cannot read `{line}`");
            match (name, launches.last_mut()) {
                ("LAUNCH", _) => launches.push(Self::new(rest).ok_or_else(malformed)?),
                ("ARG", Some(launch)) => launch.arguments.push(argument(rest).ok_or_else(malformed)?),
                ("PRINTS", Some(launch)) => launch.prints += &format!("{}\n", rest.trim_start()),
                ("FAULT", Some(launch)) => launch.fault = Some(rest.trim()),
                _ => {}
            }
        }
        let asserts =
            |it: &Self| it.fault.is_some() || !it.prints.is_empty() || it.arguments.iter().any(|it| !it.2.is_empty());
        if launches.iter().any(asserts) { Ok(launches) } else { Err("no LAUNCH: expects anything".to_owned()) }
    }

    fn new(line: &'t str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let kernel = words.next()?;
        let mut sizes =
            || words.next().unwrap_or("1").split(',').map(|size| size.parse().ok()).collect::<Option<Vec<_>>>();
        let range = NdRange::new(&sizes()?, &sizes()?);
        Some(Self { kernel, range, arguments: Vec::new(), prints: String::new(), fault: None })
    }

    fn check(&self, interpreter: &mut Interpreter) -> Result<(), String> {
        let mut arguments: Vec<_> = self.arguments.iter().map(|(argument, ..)| argument.clone()).collect();
        interpreter.steps_left = 5_000_000;
        match (interpreter.launch(self.kernel, &self.range, &mut arguments), self.fault) {
            (Ok(()), None) => {}
            (Err(fault), Some(expected)) if fault.to_string().contains(expected) => {}
            (outcome, expected) => return Err(format!("expected the fault {expected:?}, got {outcome:?}")),
        }
        let printed = String::from_utf8_lossy(&std::mem::take(&mut interpreter.printed)).into_owned();
        if printed != self.prints {
            return Err(format!("it prints\n{printed}and not\n{}", self.prints));
        }
        for (index, (argument, (_, element, expected))) in arguments.iter().zip(&self.arguments).enumerate() {
            let Argument::Buffer(bytes) = argument else { continue };
            for (at, (actual, expected)) in bytes.chunks(element.size).zip(expected).enumerate() {
                if !element.matches(actual, expected) {
                    return Err(format!("argument {index} holds {} at [{at}], not {expected}", element.show(actual)));
                }
            }
        }
        Ok(())
    }
}

fn argument(line: &str) -> Option<(Argument, Element, Vec<&str>)> {
    if let Some(size) = line.trim().strip_prefix("local ") {
        return Some((Argument::Local(size.parse().ok()?), Element::named("char")?, Vec::new()));
    }
    let (line, after) = line.split_once("->").unwrap_or((line, ""));
    let (ty, before) = line.split_once('=').unwrap_or((line, ""));
    let (name, length) =
        ty.trim().split_once('[').map_or((ty.trim(), None), |(name, rest)| (name, rest.strip_suffix(']')));
    let (element, after) = (Element::named(name)?, after.split_whitespace().collect::<Vec<_>>());
    let before = before.split_whitespace().map(|value| element.encode(value)).collect::<Option<Vec<_>>>()?.concat();
    let size = match length {
        None => return after.is_empty().then_some((Argument::Value(before), element, after)),
        Some("") => before.len().max(after.len() * element.size),
        Some(length) => length.parse::<usize>().ok().filter(|&length| length >= after.len())? * element.size,
    };
    let pattern = if before.is_empty() { vec![UNDEFINED_BYTE] } else { before };
    Some((Argument::Buffer(pattern.into_iter().cycle().take(size).collect()), element, after))
}

struct Element {
    size: usize,
    is_float: bool,
}

impl Element {
    fn named(name: &str) -> Option<Self> {
        let sizes = [("char", 1), ("short", 2), ("int", 4), ("long", 8), ("float", 4), ("double", 8)];
        let (name, size) = sizes.into_iter().find(|(known, _)| name.trim_start_matches('u') == *known)?;
        Some(Self { size, is_float: matches!(name, "float" | "double") })
    }

    fn encode(&self, value: &str) -> Option<Vec<u8>> {
        let bits = match value.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok()?,
            None if !self.is_float => value.parse::<i128>().ok()? as u64,
            None if self.size == 4 => value.parse::<f32>().ok()?.to_bits().into(),
            None => value.parse::<f64>().ok()?.to_bits(),
        };
        Some(bits.to_le_bytes()[..self.size].to_vec())
    }

    fn bits(bytes: &[u8]) -> u64 {
        bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    fn float(&self, bytes: &[u8]) -> Option<f64> {
        let bits = Self::bits(bytes);
        self.is_float.then(|| if self.size == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) })
    }

    fn matches(&self, actual: &[u8], expected: &str) -> bool {
        match (expected, self.float(actual)) {
            ("_", _) => true,
            ("nan", Some(actual)) => actual.is_nan(),
            (_, Some(actual)) if let Some(near) = expected.strip_prefix('~') => {
                near.parse::<f64>().is_ok_and(|near| (actual - near).abs() <= near.abs() * 1e-6)
            }
            _ => self.encode(expected).is_some_and(|expected| expected == actual),
        }
    }

    fn show(&self, bytes: &[u8]) -> String {
        let bits = Self::bits(bytes);
        self.float(bytes).map_or(format!("{bits} ({bits:#x})"), |value| format!("{value:?}"))
    }
}
