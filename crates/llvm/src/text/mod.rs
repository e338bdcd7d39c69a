//! Writes a module as LLVM IR text, in the syntax that LLVM 15 to 22 all read.
//!
//! Lowering has already applied the target's calling convention and turned the library's builtins into calls, so
//! this is a translation instruction by instruction. Its attributes and metadata are those that clang writes, which
//! back ends and drivers look for.

mod atomic;
mod attributes;
mod composite;
mod constant;
mod convert;
mod debug;
mod enqueue;
mod function;
mod instruction;
mod intrinsic;
mod kernel;
mod library;
mod names;

use std::{collections::BTreeMap, fmt::Write};

use oxcl_base::{Arch, Arena, Diagnostic, MathOptions, Options, Sources, Target};
use oxcl_ir::{FuncId, GlobalId, Linkage, Module, Reach, Type, TypeKind};
use rustc_hash::FxHashMap;

pub(crate) use self::attributes::common as common_attributes;
use self::names::{Symbols, quoted};

/// What the writer needs to know beyond the options of the language.
#[derive(Clone, Copy)]
pub struct Style {
    /// Whether loads and stores carry C's aliasing rule.
    pub strict_aliasing: bool,
    /// Whether the ROCm device libraries will be linked, so that common builtins can be defined on top of them.
    pub defines_builtins: bool,
    /// Whether a back end reads the text, and not a driver.
    pub is_for_back_end: bool,
}

/// The lines before the body.
pub fn header(triple: &str, layout: &str) -> String {
    format!("target datalayout = {}\ntarget triple = {}\n", quoted(layout), quoted(triple))
}

/// LLVM's features for a target, beyond those that come with its processor.
pub fn features(target: &Target) -> Vec<String> {
    if target.arch == Arch::Amdgcn { crate::amdgpu::features(target) } else { target.features.clone() }
}

/// Before gfx9, AMD's processors are much slower with subnormal `float`s, and flush them by default.
pub fn flushes_float_subnormals(target: &Target, math: MathOptions) -> bool {
    math.denorms_are_zero || crate::amdgpu::Processor::of(target).is_some_and(|it| it.generation < 9)
}

/// The data layout that LLVM 22 has for a target, or `None` if it would not place things as OpenCL does.
pub fn data_layout(target: &Target) -> Option<String> {
    const VECTORS: &str = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
    const APPLE: [&str; 7] = ["darwin", "driverkit", "ios", "macos", "tvos", "watchos", "xros"];
    const SEGMENTS: &str = "p270:32:32-p271:32:32-p272:64:64";
    let format = match target.system() {
        _ if target.is_windows() => 'w',
        system if APPLE.iter().any(|name| system.starts_with(name)) => return None,
        _ => 'e',
    };
    Some(match (target.arch, target.address_bits) {
        (Arch::Spir, 32) => format!("e-p:32:32-{VECTORS}-G1"),
        (Arch::Spir, _) => format!("e-{VECTORS}-G1"),
        (Arch::Amdgcn, _) => format!(
            "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
             p8:128:128:128:48-p9:192:256:256:32-{VECTORS}-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
        ),
        (Arch::R600, _) => format!("e-m:e-p:32:32-{VECTORS}-v2048:2048-n32:64-S32-A5-G1"),
        (Arch::Nvptx, 32) => "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64".to_owned(),
        (Arch::Nvptx, _) => "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64".to_owned(),
        (Arch::X86, 64) => format!("e-m:{format}-{SEGMENTS}-i64:64-i128:128-f80:128-n8:16:32:64-S128"),
        (Arch::Aarch64, _) if format == 'e' => {
            format!("e-m:e-{SEGMENTS}-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32")
        }
        (Arch::Spirv | Arch::X86 | Arch::Aarch64, _) => return None,
    })
}

/// All of a module but its [`header`].
pub fn write(module: &Module, options: &Options, sources: &Sources, style: Style) -> Result<String, Vec<Diagnostic>> {
    let reach = Reach::new(module);
    let mut is_called_by_kernel: Arena<FuncId, bool> = vec![false; module.functions.len()].into();
    let errors = reach.walk_kernel_calls(module, |id, _| is_called_by_kernel[id] = true);
    let mut writer = Writer {
        module,
        options,
        sources,
        style,
        target: &options.target,
        type_names: names::type_names(module),
        symbols: Symbols::new(module, &reach),
        out: String::new(),
        declarations: BTreeMap::new(),
        attribute_groups: Numbered::default(),
        metadata: Numbered::default(),
        compile_unit: None,
        alias_tags: FxHashMap::default(),
        errors,
    };

    writer.struct_definitions();
    for (id, _) in reach.globals.iter_enumerated().filter(|(_, reached)| reached.is_some()) {
        writer.global(id);
    }
    for (id, uses) in reach.reached_functions() {
        writer.function(id, &uses.blocks, is_called_by_kernel[id]);
    }
    writer.constructors(&reach);
    writer.finish()
}

/// Texts that are written once and named by number.
#[derive(Default)]
struct Numbered {
    texts: Vec<String>,
    numbers: FxHashMap<String, usize>,
}

impl Numbered {
    /// From 1, as `!0` is kept for the version of an AMD code object.
    fn number(&mut self, text: String) -> usize {
        if let Some(&known) = self.numbers.get(&text) {
            return known;
        }
        let number = self.distinct(|_| text.clone());
        self.numbers.insert(text, number);
        number
    }

    /// A new entry, whose text may hold its own number.
    fn distinct(&mut self, text: impl FnOnce(usize) -> String) -> usize {
        self.texts.push(text(self.texts.len() + 1));
        self.texts.len()
    }
}

struct Writer<'a> {
    module: &'a Module,
    options: &'a Options,
    sources: &'a Sources,
    style: Style,
    target: &'a Target,
    type_names: Arena<Type, String>,
    symbols: Symbols,
    out: String,
    /// The functions that the writer's own code calls, by name.
    declarations: BTreeMap<String, String>,
    attribute_groups: Numbered,
    metadata: Numbered,
    compile_unit: Option<usize>,
    alias_tags: FxHashMap<&'static str, String>,
    errors: Vec<Diagnostic>,
}

impl Writer<'_> {
    fn is_amdgpu(&self) -> bool {
        matches!(self.target.arch, Arch::Amdgcn | Arch::R600)
    }

    /// The tuple of these items, as `!N`.
    fn tuple(&mut self, items: impl IntoIterator<Item = String>) -> String {
        let items: Vec<_> = items.into_iter().collect();
        format!("!{}", self.metadata.number(format!("!{{{}}}", items.join(", "))))
    }

    fn struct_definitions(&mut self) {
        for (ty, kind) in self.module.types.iter() {
            let TypeKind::Struct(id) = kind else { continue };
            let data = &self.module.types[id];
            if self.type_names[ty].starts_with('%') {
                let fields =
                    if data.defined { names::struct_body(data, &self.type_names) } else { "opaque".to_owned() };
                _ = writeln!(self.out, "{} = type {fields}", self.type_names[ty]);
            }
        }
    }

    fn global(&mut self, id: GlobalId) {
        let global = &self.module.globals[id];
        let linkage = match global.linkage {
            Linkage::Internal if global.span.is_none() => "private unnamed_addr ".to_owned(),
            Linkage::Internal => "internal ".to_owned(),
            Linkage::Exported => self.visibility(false, true).to_owned(),
            Linkage::Imported => format!("external {}", self.visibility(false, false)),
            Linkage::LinkOnce => format!("linkonce_odr {}", self.visibility(false, true)),
        };
        let space = match self.target.space_number(global.space) {
            0 => String::new(),
            number => format!("addrspace({number}) "),
        };
        let kind = if global.constant { "constant" } else { "global" };
        let mut line = format!("{} = {linkage}{space}{kind} {}", self.symbols.globals[id], self.type_names[global.ty]);
        if global.linkage != Linkage::Imported {
            line.push(' ');
            match global.init {
                Some(init) => self.constant(&mut line, init),
                None => line += "undef",
            }
        }
        _ = writeln!(self.out, "{line}, align {}", global.align.bytes());
    }

    /// The back ends for GPUs have no use for this list.
    fn constructors(&mut self, reach: &Reach) {
        let startups = reach.reached_functions().filter(|&(id, _)| self.module.functions[id].is_startup());
        let entries: Vec<_> = startups
            .map(|(id, _)| format!("{{ i32, ptr, ptr }} {{ i32 65535, ptr {}, ptr null }}", self.symbols.functions[id]))
            .collect();
        if !entries.is_empty() && matches!(self.target.arch, Arch::Spir | Arch::X86 | Arch::Aarch64) {
            let (count, entries) = (entries.len(), entries.join(", "));
            _ = writeln!(
                self.out,
                "\n@llvm.global_ctors = appending global [{count} x {{ i32, ptr, ptr }}] [{entries}]"
            );
        }
    }

    fn finish(mut self) -> Result<String, Vec<Diagnostic>> {
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        let version = self.options.language.version as u32;
        let version = self.tuple([format!("i32 {}", version / 100), format!("i32 {}", version / 10 % 10)]);
        let producer = self.tuple([format!("!\"oxcl version {}\"", env!("CARGO_PKG_VERSION"))]);
        let mut named = vec![("opencl.ocl.version", version.clone()), ("llvm.ident", producer)];
        if self.target.arch == Arch::Spir {
            let legacy = self.tuple(["i32 1".to_owned(), "i32 2".to_owned()]);
            let is_legacy = self.options.language.version < oxcl_base::Version::V2_0;
            named.push(("opencl.spir.version", if is_legacy { legacy } else { version }));
        }
        if let Some(unit) = self.compile_unit {
            named.push(("llvm.dbg.cu", format!("!{unit}")));
            for (behaviour, key, value) in [(7, "Dwarf Version", 5), (2, "Debug Info Version", 3)] {
                named.push(("llvm.module.flags", self.tuple([format!("i32 {behaviour}, !\"{key}\", i32 {value}")])));
            }
        }

        let mut body = self.out;
        body.push('\n');
        for (_, declaration) in self.declarations.iter().filter(|(name, _)| !self.symbols.is_taken(name)) {
            _ = writeln!(body, "{declaration}");
        }
        for (number, group) in (1..).zip(&self.attribute_groups.texts) {
            _ = writeln!(body, "attributes #{number} = {{{group} }}");
        }
        for (name, node) in named {
            _ = writeln!(body, "!{name} = !{{{node}}}");
        }
        for (number, node) in (1..).zip(&self.metadata.texts) {
            _ = writeln!(body, "!{number} = {node}");
        }
        Ok(body)
    }
}
