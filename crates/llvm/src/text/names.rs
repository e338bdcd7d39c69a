//! The spellings of types and symbols.

use std::fmt::Write;

use oxcl_base::{AddressSpace, Arch, Arena, Target};
use oxcl_ir::{FuncId, GlobalId, ImageDim, Linkage, Module, Reach, StructData, Type, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// A string as LLVM reads it, whatever is in it.
pub(super) fn quoted(text: impl AsRef<[u8]>) -> String {
    let mut quoted = String::from('"');
    for &byte in text.as_ref() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => quoted.push(byte.into()),
            _ => _ = write!(quoted, "\\{byte:02X}"),
        }
    }
    quoted + "\""
}

pub(super) fn identifier(sigil: char, name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._$".contains(&byte))
        && name.starts_with(|first: char| !first.is_ascii_digit());
    if is_plain { format!("{sigil}{name}") } else { format!("{sigil}{}", quoted(name)) }
}

pub(super) fn pointer(target: &Target, space: AddressSpace) -> String {
    match target.space_number(space) {
        0 => "ptr".to_owned(),
        number => format!("ptr addrspace({number})"),
    }
}

/// Hands out names that differ from each other.
#[derive(Default)]
struct Unique(FxHashMap<String, u32>);

impl Unique {
    fn name(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            let clashes = self.0.entry(wanted.to_owned()).or_default();
            *clashes += 1;
            name = format!("{wanted}.{clashes}");
        }
        self.0.insert(name.clone(), 0);
        name
    }
}

pub(super) fn type_names(module: &Module) -> Arena<Type, String> {
    let target = module.types.target();
    let mut names = Arena::<Type, String>::new();
    let mut structs = Unique::default();
    for (_, kind) in module.types.iter() {
        let name = match kind {
            TypeKind::Void => "void".to_owned(),
            TypeKind::Bool => "i1".to_owned(),
            TypeKind::Int(bits) => format!("i{bits}"),
            TypeKind::Float(16) => "half".to_owned(),
            TypeKind::Float(32) => "float".to_owned(),
            TypeKind::Float(_) => "double".to_owned(),
            TypeKind::Vector { element, lanes } => format!("<{lanes} x {}>", names[element]),
            TypeKind::Array { element, len } => format!("[{len} x {}]", names[element]),
            // One without a name carries values through a call, and is made after its fields.
            TypeKind::Struct(id) => match &module.types[id] {
                data if !data.name.is_empty() => identifier('%', &structs.name(&data.name)),
                data if data.fields.iter().all(|field| field.index() < names.len()) => struct_body(data, &names),
                _ => identifier('%', &structs.name("anon")),
            },
            TypeKind::Pointer { space, .. } => pointer(target, space),
            _ if target.arch == Arch::Spir => spirv_handle(kind),
            _ => pointer(target, handle_space(kind, target.arch)),
        };
        names.push(name);
    }
    names
}

pub(super) fn struct_body(data: &StructData, names: &Arena<Type, String>) -> String {
    let fields = data.fields.iter().map(|&field| names[field].as_str()).collect::<Vec<_>>().join(", ");
    if data.packed { format!("<{{ {fields} }}>") } else { format!("{{ {fields} }}") }
}

/// Where the object behind a handle lives, on targets where a handle is a pointer.
fn handle_space(kind: TypeKind, arch: Arch) -> AddressSpace {
    match (kind, matches!(arch, Arch::Amdgcn | Arch::R600)) {
        (TypeKind::Sampler, _) | (TypeKind::Image(_), true) => AddressSpace::Constant,
        (TypeKind::Event, _) => AddressSpace::Generic,
        (TypeKind::Image(_) | TypeKind::Pipe(_), false) | (_, true) => AddressSpace::Global,
        (_, false) => AddressSpace::Generic,
    }
}

/// LLVM's "SPIR-V types": the operands of the `OpType*` instruction.
fn spirv_handle(kind: TypeKind) -> String {
    let (name, operands) = match kind {
        TypeKind::Image(image) => {
            let dim = match image.dim {
                ImageDim::D1 => 0,
                ImageDim::D2 => 1,
                ImageDim::D3 => 2,
                ImageDim::Buffer => 5,
            };
            let [depth, arrayed, multisampled] = [image.depth, image.arrayed, image.multisampled].map(u8::from);
            ("Image", format!(", void, {dim}, {depth}, {arrayed}, {multisampled}, 0, 0, {}", image.access as u8))
        }
        TypeKind::Pipe(access) => ("Pipe", format!(", {}", access as u8)),
        TypeKind::Sampler => ("Sampler", String::new()),
        TypeKind::Event => ("Event", String::new()),
        TypeKind::ClkEvent => ("DeviceEvent", String::new()),
        TypeKind::Queue => ("Queue", String::new()),
        _ => ("ReserveId", String::new()),
    };
    format!("target(\"spirv.{name}\"{operands})")
}

/// The name of each reached function and global, with its `@`.
pub(super) struct Symbols {
    pub functions: Arena<FuncId, String>,
    pub globals: Arena<GlobalId, String>,
    /// Imports of a symbol that another function of the module declares or defines.
    pub repeated: FxHashSet<FuncId>,
    external: FxHashSet<String>,
}

impl Symbols {
    pub fn new(module: &Module, reach: &Reach) -> Self {
        let mut functions: Vec<_> = reach.reached_functions().map(|(id, _)| (id, &module.functions[id])).collect();
        functions.sort_by_key(|(_, function)| function.linkage == Linkage::Imported);
        let globals = module.globals.iter_enumerated().filter(|&(id, _)| reach.globals[id].is_some());

        let (mut external, mut repeated) = (FxHashSet::default(), FxHashSet::default());
        for (id, function) in functions.iter().filter(|(_, function)| function.linkage != Linkage::Internal) {
            if !external.insert(function.name.clone()) {
                repeated.insert(*id);
            }
        }
        external
            .extend(globals.clone().filter(|(_, it)| it.linkage != Linkage::Internal).map(|(_, it)| it.name.clone()));

        let mut unique = Unique(external.iter().map(|name| (name.clone(), 0)).collect());
        let mut spell = |name: &str, linkage| match linkage {
            // The writer itself may come to call a function with such a name.
            Linkage::Internal if name.is_empty() || name == "printf" || name.starts_with("__") => {
                identifier('@', &unique.name(&format!("{name}.internal")))
            }
            Linkage::Internal => identifier('@', &unique.name(name)),
            _ => identifier('@', name),
        };
        let mut symbols = Self {
            functions: vec![String::new(); module.functions.len()].into(),
            globals: vec![String::new(); module.globals.len()].into(),
            repeated,
            external,
        };
        functions.iter().for_each(|&(id, it)| symbols.functions[id] = spell(&it.name, it.linkage));
        globals.for_each(|(id, it)| symbols.globals[id] = spell(&it.name, it.linkage));
        symbols
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.external.contains(name)
    }
}
