//! Writes an IR module as SPIR-V.
//!
//! One pass over each reached function appends words to the module's sections. Types, constants and builtin
//! variables are declared when first used, and each use records what it needs, so capabilities are exact and the
//! version is the lowest that serves.

mod builtin;
mod constant;
mod function;
mod inst;
mod kernel;
mod legalize;
mod memory;
mod needs;
mod section;
mod types;

use oxcl_base::{Arena, Diagnostic, Options, Sources, Span};
use oxcl_ir::{Const, FuncId, GlobalId, Linkage, Module, Reach, Type, Types};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{AddressingModel, BuiltIn, Capability, Decoration, LinkageType, MemoryModel, Op, SourceLanguage};

use self::{
    function::FunctionWriter,
    kernel::Traits,
    needs::Needs,
    section::{Id, MAX_INSTRUCTION_WORDS, Section},
    types::Declared,
};

/// The words of `module`, which must be one that the IR's verifier accepts.
pub fn write(module: &Module, options: &Options, sources: &Sources) -> Result<Vec<u32>, Vec<Diagnostic>> {
    let module = legalize::legalize(module);
    Writer::new(&module, &Reach::new(&module), options, sources).write()
}

/// The state that lasts for a whole module.
struct Writer<'a> {
    pub module: &'a Module,
    pub reach: &'a Reach,
    pub options: &'a Options,
    pub sources: &'a Sources,
    /// The module's types, and those that writing it calls for.
    pub types: Types,
    pub needs: Needs,
    /// The place of what is being written, for errors.
    pub span: Span,
    errors: Vec<Diagnostic>,
    reported: FxHashSet<(Span, String)>,
    bound: Id,

    pub entry_points: Section,
    pub execution_modes: Section,
    pub strings: Section,
    pub names: Section,
    pub decorations: Section,
    /// Types, constants and global variables.
    pub declarations: Section,
    pub code: Section,

    pub declared_types: Declared,
    /// Types and other constants by their opcode and operands.
    by_words: FxHashMap<SmallVec<[u32; 4]>, Id>,
    /// Numbers by their type and bits, apart from the rest since they are asked for so often.
    pub scalars: FxHashMap<(Type, u64), Id>,
    /// In these three, 0 stands for none yet.
    pub constant_ids: Arena<Const, Id>,
    pub global_ids: Arena<GlobalId, Id>,
    function_ids: Arena<FuncId, Id>,
    /// Constants that hold an address, which only the driver can work out.
    pub relocated: FxHashSet<Id>,
    /// Variables that the writer adds to the module's own.
    pub builtin_variables: Vec<(BuiltIn, Id)>,
    pub zero_variables: FxHashMap<u64, Id>,
    pub traits: Arena<FuncId, Traits>,
    pub file_ids: FxHashMap<&'a str, Id>,
    opencl_std: Option<Id>,
    link_once: bool,
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module, reach: &'a Reach, options: &'a Options, sources: &'a Sources) -> Self {
        let mut needs = Needs::default();
        needs.minor = options.target.spirv_minor.unwrap_or(0);
        needs.add(Capability::Addresses);
        needs.add(Capability::Kernel);
        Self {
            module,
            reach,
            options,
            sources,
            types: module.types.clone(),
            needs,
            span: Span::NONE,
            errors: Vec::new(),
            reported: FxHashSet::default(),
            bound: 1,
            entry_points: Section::default(),
            execution_modes: Section::default(),
            strings: Section::default(),
            names: Section::default(),
            decorations: Section::default(),
            declarations: Section::default(),
            code: Section::default(),
            declared_types: Declared::default(),
            by_words: FxHashMap::default(),
            scalars: FxHashMap::default(),
            constant_ids: vec![0; module.constants.ids().len()].into(),
            global_ids: vec![0; module.globals.len()].into(),
            function_ids: vec![0; module.functions.len()].into(),
            relocated: FxHashSet::default(),
            builtin_variables: Vec::new(),
            zero_variables: FxHashMap::default(),
            traits: vec![Traits::default(); module.functions.len()].into(),
            file_ids: FxHashMap::default(),
            opencl_std: None,
            link_once: false,
        }
    }

    pub fn write(mut self) -> Result<Vec<u32>, Vec<Diagnostic>> {
        let (module, reach) = (self.module, self.reach);
        let mut callees_first = Vec::new();
        self.errors = reach.walk_kernel_calls(module, |function, _| callees_first.push(function));
        self.declare_globals();
        // SPIR-V wants every imported function before the first body.
        for (id, _) in reach.reached_functions().filter(|&(id, _)| module.functions[id].body.is_none()) {
            self.import_function(id);
        }
        for (id, uses) in reach.reached_functions() {
            if let Some(body) = &module.functions[id].body {
                FunctionWriter::new(&mut self, id, body).write(&uses.blocks);
            }
        }
        self.declare_entry_points(&callees_first);
        self.join()
    }

    /// Puts the sections in the order of "Logical Layout of a Module".
    fn join(mut self) -> Result<Vec<u32>, Vec<Diagnostic>> {
        if self.entry_points.words.is_empty() {
            self.needs.add(Capability::Linkage);
        }
        let mut head = self.needs.declare(self.link_once);
        if let Some(id) = self.opencl_std {
            head.add_with_text(Op::ExtInstImport, &[id], "OpenCL.std", &[]);
        }
        let is_64_bit = self.types.size_type() == Type::I64;
        let addressing = if is_64_bit { AddressingModel::Physical64 } else { AddressingModel::Physical32 };
        head.add(Op::MemoryModel, &[addressing as u32, MemoryModel::OpenCL as u32]);
        self.strings.add(Op::Source, &source_language(self.options));
        let sections = [
            &head,
            &self.entry_points,
            &self.execution_modes,
            &self.strings,
            &self.names,
            &self.decorations,
            &self.declarations,
            &self.code,
        ];
        if let Some(op) = sections.iter().find_map(|section| section.too_long) {
            let message = format!("an Op{op:?} needs more than the {MAX_INSTRUCTION_WORDS} words that SPIR-V allows");
            self.errors.push(Diagnostic::error(Span::NONE, message));
        }
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        let (version, generator, schema) = (1 << 16 | u32::from(self.needs.minor) << 8, 0, 0);
        let header = [spirv::MAGIC_NUMBER, version, generator, self.bound, schema];
        let parts: Vec<&[u32]> = [&header[..]].into_iter().chain(sections.map(|section| &section.words[..])).collect();
        Ok(parts.concat())
    }

    #[inline]
    pub fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// Reports what SPIR-V cannot express. The id stands in for it, so that writing can go on to the next error.
    #[cold]
    pub fn error(&mut self, message: impl Into<String>, help: Option<String>) -> Id {
        let message = message.into();
        if self.reported.insert((self.span, message.clone())) {
            self.errors.push(Diagnostic { help, ..Diagnostic::error(self.span, message) });
        }
        self.new_id()
    }

    pub fn require(&mut self, capability: Capability) {
        let minor = needs::first_minor(capability);
        match self.options.target.spirv_minor {
            Some(fixed) if fixed < minor => {
                let bits = self.options.target.address_bits;
                self.error(
                    format!("this needs SPIR-V 1.{minor}, for the {capability:?} capability, but the target is 1.{fixed}"),
                    Some(format!("pass --target=spirv{bits}v1.{minor}, or --target=spirv{bits} for the lowest version that serves")),
                );
            }
            _ => self.needs.add(capability),
        }
    }

    /// Whether the target names this version or a later one, so that its optional features cost nothing.
    pub fn targets(&self, minor: u8) -> bool {
        self.options.target.spirv_minor >= Some(minor)
    }

    /// Declares a type, or with `ty` a constant, unless the same one is declared already.
    pub fn declare_once(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = [op as u32].into_iter().chain(ty).chain(operands.iter().copied()).collect();
        if let Some(&id) = self.by_words.get(&key) {
            return id;
        }
        let id = self.declare(op, ty, operands);
        self.by_words.insert(key, id);
        id
    }

    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.new_id();
        match ty {
            Some(ty) => self.declarations.add_joined(op, &[ty, id], operands),
            None => self.declarations.add_joined(op, &[id], operands),
        }
        id
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.add_joined(Op::Decorate, &[id, decoration as u32], operands);
    }

    pub fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.names.add_with_text(Op::Name, &[id], name, &[]);
        }
    }

    pub fn string(&mut self, text: &str) -> Id {
        let id = self.new_id();
        self.strings.add_with_text(Op::String, &[id], text, &[]);
        id
    }

    pub fn link(&mut self, id: Id, symbol: &str, linkage: Linkage) {
        let linkage = match linkage {
            Linkage::Internal => return,
            Linkage::Exported => LinkageType::Export,
            Linkage::Imported => LinkageType::Import,
            Linkage::LinkOnce => LinkageType::LinkOnceODR,
        };
        self.link_once |= linkage == LinkageType::LinkOnceODR;
        self.require(Capability::Linkage);
        self.decorations.add_with_text(
            Op::Decorate,
            &[id, Decoration::LinkageAttributes as u32],
            symbol,
            &[linkage as u32],
        );
    }

    /// The id that calls name.
    pub fn function_id(&mut self, function: FuncId) -> Id {
        if self.function_ids[function] == 0 {
            self.function_ids[function] = self.new_id();
        }
        self.function_ids[function]
    }

    pub fn opencl_std(&mut self) -> Id {
        let id = self.opencl_std.unwrap_or_else(|| self.new_id());
        *self.opencl_std.insert(id)
    }
}

/// The operands of `OpSource`, as the OpenCL environment's "Source Language Encoding" has them.
fn source_language(options: &Options) -> [u32; 2] {
    let number = options.language.version as u32;
    match (options.language.cxx, number) {
        (false, _) => [SourceLanguage::OpenCL_C as u32, number / 100 * 100_000 + number / 10 % 10 * 1000],
        (true, 200) => [SourceLanguage::CPP_for_OpenCL as u32, 100_000],
        (true, _) => [SourceLanguage::CPP_for_OpenCL as u32, 202_100],
    }
}
