//! GNU inline assembly, rewritten in LLVM's syntax.

use std::fmt::Write;

use oxcl_ast::{Asm, AsmOperand};
use oxcl_base::{Arch, Span};
use oxcl_ir::{InlineAsm, Type};

use crate::function::Lowering;

impl Lowering<'_, '_> {
    pub fn asm(&mut self, asm: &Asm, span: Span) {
        let (template, constraints) = match self.asm_template(asm).and_then(|text| Ok((text, self.constraints(asm)?))) {
            Ok(parts) => parts,
            Err(message) => {
                self.cx.session.diagnostics.error(span, message);
                return;
            }
        };
        let places: Vec<_> = asm.outputs.iter().map(|output| self.place(output.value)).collect();
        let mut args: Vec<_> = asm.inputs.iter().map(|input| self.value(input.value)).collect();
        for (output, &place) in asm.outputs.iter().zip(&places) {
            if self.is_read_too(output) {
                args.push(self.read(place, self.unit[output.value].ty));
            }
        }
        let types: Vec<_> = asm.outputs.iter().map(|output| self.value_type(self.unit[output.value].ty)).collect();
        let ty = match types[..] {
            [] => Type::VOID,
            [only] => only,
            _ => {
                let in_memory = types.iter().map(|&ty| if ty == Type::BOOL { Type::I8 } else { ty }).collect();
                self.b.module.types.new_struct("", in_memory, false)
            }
        };
        let has_side_effects = asm.volatile || asm.outputs.is_empty();
        let id = self.b.module.asms.push_and_get_key(InlineAsm { template, constraints, has_side_effects });
        let results = self.b.asm(id, &args, ty);
        for (index, &place) in places.iter().enumerate() {
            let value = if places.len() == 1 { results } else { self.b.extract(results, index as u32) };
            self.write(place, value);
        }
    }

    fn is_read_too(&self, output: &AsmOperand) -> bool {
        self.cx.session.names.bytes(output.constraint).contains(&b'+')
    }

    fn operand_named(&self, asm: &Asm, name: &str) -> Result<usize, String> {
        let mut operands = asm.outputs.iter().chain(&asm.inputs);
        let position = operands.position(|operand| self.cx.session.names.bytes(operand.name) == name.as_bytes());
        position.ok_or_else(|| format!("this assembly statement has no operand named '{name}'"))
    }

    fn asm_template(&self, asm: &Asm) -> Result<String, String> {
        let text = self.cx.text(asm.text).replace('$', "$$");
        if asm.basic {
            return Ok(text);
        }
        let count = asm.outputs.len() + asm.inputs.len() + asm.outputs.iter().filter(|it| self.is_read_too(it)).count();
        let (mut template, mut rest) = (String::new(), text.as_str());
        while let Some((before, after)) = rest.split_once('%') {
            template += before;
            if let Some(escaped) = after.get(..1).filter(|next| "%={|}".contains(next)) {
                template += if escaped == "=" { "${:uid}" } else { escaped };
                rest = &after[1..];
                continue;
            }
            let (modifier, after) = after.split_at(usize::from(after.starts_with(|c: char| c.is_ascii_alphabetic())));
            let index = if let Some((name, after)) = after.strip_prefix('[').and_then(|it| it.split_once(']')) {
                rest = after;
                self.operand_named(asm, name)?
            } else {
                rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
                let index = after[..after.len() - rest.len()].parse().ok().filter(|&index: &usize| index < count);
                index.ok_or("a '%' in this assembly text names no operand; write '%%' for the character itself")?
            };
            _ = write!(template, "${{{index}{}{modifier}}}", if modifier.is_empty() { "" } else { ":" });
        }
        Ok(template + rest)
    }

    fn constraints(&self, asm: &Asm) -> Result<String, String> {
        let mut constraints = Vec::new();
        for output in &asm.outputs {
            constraints.push(format!("={}", self.constraint(asm, output)?));
        }
        for input in &asm.inputs {
            constraints.push(self.constraint(asm, input)?);
        }
        let tied = asm.outputs.iter().enumerate().filter(|(_, output)| self.is_read_too(output));
        constraints.extend(tied.map(|(index, _)| index.to_string()));
        let clobbers = asm.clobbers.iter().map(|&clobber| self.cx.text(clobber));
        constraints.extend(clobbers.map(|clobber| format!("~{{{}}}", clobber.trim_start_matches('%'))));
        if self.cx.session.options.target.arch == Arch::X86 {
            constraints.push("~{dirflag},~{fpsr},~{flags}".to_owned());
        }
        Ok(constraints.join(","))
    }

    /// One operand's constraint without its `=` or `+`. Of several alternatives, the first.
    fn constraint(&self, asm: &Asm, operand: &AsmOperand) -> Result<String, String> {
        let written = self.cx.text(operand.constraint);
        let text = written.split(',').next().unwrap_or_default().replace(['=', '+', '%'], "");
        let (early_clobber, text) = (if text.contains('&') { "&" } else { "" }, text.replace('&', ""));
        if let Some(name) = text.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            return Ok(self.operand_named(asm, name)?.to_string());
        }
        let letters = match (self.cx.session.options.target.arch, text.as_str()) {
            (_, register) if register.starts_with('{') => text,
            (Arch::Amdgcn, "DA" | "DB") => format!("^{text}"),
            (Arch::X86, "a" | "b" | "c" | "d") => format!("{{{text}x}}"),
            (Arch::X86, "S" | "D") => format!("{{{}i}}", text.to_lowercase()),
            _ => text.replace('g', "ir").replace(['m', 'o'], ""),
        };
        if letters.is_empty() {
            return Err(format!("the constraint '{written}' is not supported: pass the address in a register instead"));
        }
        Ok(format!("{early_clobber}{letters}"))
    }
}
