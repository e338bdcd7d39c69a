//! Prints a module's types, constants and declarations.

use std::fmt::{self, Display, from_fn};

use rustc_hash::FxHashMap;

use super::{ACCESS_MODES, IMAGES, LINKAGES, PLAIN_TYPES, SPACES, is_word_byte, math_options, word_for};
use crate::{AddressSpace, ArgInfo, Const, ConstKind, Function, Image, Kernel, Module, StructId, Type, TypeKind, eval};

/// The text form of `module`.
pub fn print(module: &Module) -> String {
    let printer = Printer::new(module);
    from_fn(|f| printer.module(f)).to_string()
}

pub(crate) fn type_text(module: &Module, ty: Type) -> String {
    Printer::new(module).ty(ty).to_string()
}

pub(super) struct Printer<'m> {
    pub module: &'m Module,
    /// The spelling of each function, and then of each global.
    pub symbols: Vec<String>,
    structs: FxHashMap<StructId, String>,
}

/// Spells names so that they differ: the second `x` is `x#1`.
fn distinct<'a>(sigil: char, names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = String> {
    let mut uses = FxHashMap::<&str, u32>::default();
    names.map(move |name| {
        let earlier = *uses.entry(name).and_modify(|count| *count += 1).or_default();
        let number = optional((earlier > 0).then_some(earlier), "#");
        if !name.is_empty() && name.bytes().all(is_word_byte) {
            format!("{sigil}{name}{number}")
        } else {
            format!("{sigil}{}{number}", quoted(name))
        }
    })
}

/// Every byte but printable ASCII becomes `\` and two hexadecimal digits.
pub(super) fn quoted(text: impl AsRef<[u8]>) -> impl Display {
    from_fn(move |f| {
        f.write_str("\"")?;
        for &byte in text.as_ref() {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => write!(f, "{}", char::from(byte))?,
                _ => write!(f, "\\{byte:02x}")?,
            }
        }
        f.write_str("\"")
    })
}

pub(super) fn list(items: impl Iterator<Item: Display> + Clone) -> impl Display {
    from_fn(move |f| {
        items.clone().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", if index > 0 { ", " } else { "" }))
    })
}

pub(super) fn optional(value: Option<impl Display>, prefix: &'static str) -> impl Display {
    from_fn(move |f| value.as_ref().map_or(Ok(()), |value| write!(f, "{prefix}{value}")))
}

/// A space and the word, if it holds.
pub(super) fn word_if(holds: bool, word: &'static str) -> impl Display {
    optional(holds.then_some(word), " ")
}

pub(super) fn flag_words(flags: impl bitflags::Flags) -> impl Display {
    from_fn(move |f| flags.iter_names().try_for_each(|(name, _)| write!(f, " {}", name.to_ascii_lowercase())))
}

fn space(space: AddressSpace) -> impl Display {
    from_fn(move |f| match space {
        AddressSpace::Numbered(number) => write!(f, "space({number})"),
        _ => f.write_str(word_for(SPACES, space)),
    })
}

/// Integers are signed decimals. A float is a decimal that reads back exactly, or else its bits in hexadecimal.
fn scalar(ty: Type, bits: u64) -> impl Display {
    from_fn(move |f| match ty {
        Type::BOOL => write!(f, "{}", bits != 0),
        Type::F32 if f32::from_bits(bits as u32).is_finite() => write!(f, "{:?}", f32::from_bits(bits as u32)),
        Type::F64 if f64::from_bits(bits).is_finite() => write!(f, "{:?}", f64::from_bits(bits)),
        _ if ty.is_int() => write!(f, "{}", eval::signed(ty, bits)),
        _ => write!(f, "{bits:#x}"),
    })
}

impl<'m> Printer<'m> {
    pub fn new(module: &'m Module) -> Self {
        let functions = module.functions.iter().map(|function| function.name.as_str());
        let symbols = distinct('@', functions.chain(module.globals.iter().map(|global| global.name.as_str())));
        let ids = Self::structs_in_order(module);
        let names = distinct('$', ids.iter().map(|&id| module.types[id].name.as_str()));
        Self { module, symbols: symbols.collect(), structs: ids.iter().copied().zip(names).collect() }
    }

    /// Each struct after those that it contains.
    fn structs_in_order(module: &Module) -> Vec<StructId> {
        let types = &module.types;
        let contained = |mut ty| loop {
            match types[ty] {
                TypeKind::Array { element, .. } => ty = element,
                TypeKind::Struct(id) => return Some(id),
                _ => return None,
            }
        };
        let declared =
            types.iter().filter_map(|(_, kind)| if let TypeKind::Struct(id) = kind { Some(id) } else { None });
        let mut pending: Vec<_> = declared.map(|id| (id, false)).collect();
        let mut seen = vec![false; pending.len()];
        let mut order = Vec::new();
        pending.reverse();
        while let Some((id, fields_done)) = pending.pop() {
            if fields_done {
                order.push(id);
            } else if !std::mem::replace(&mut seen[id.index()], true) {
                pending.push((id, true));
                pending.extend(types[id].fields.iter().rev().filter_map(|&field| Some((contained(field)?, false))));
            }
        }
        order
    }

    pub fn ty(&self, ty: Type) -> impl Display {
        from_fn(move |f| self.write_type(f, ty))
    }

    fn write_type(&self, f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
        match self.module.types[ty] {
            TypeKind::Vector { element, lanes } => write!(f, "<{lanes} x {}>", self.ty(element)),
            TypeKind::Array { element, len } => write!(f, "[{len} x {}]", self.ty(element)),
            TypeKind::Struct(id) => f.write_str(&self.structs[&id]),
            TypeKind::Pointer { pointee, space: at } => write!(f, "*{} {}", space(at), self.ty(pointee)),
            TypeKind::Image(Image { dim, arrayed, depth, multisampled, access }) => {
                write!(f, "{}({}", word_for(IMAGES, dim), word_for(ACCESS_MODES, access))?;
                let multisampled = word_if(multisampled, "multisampled");
                write!(f, "{}{}{multisampled})", word_if(arrayed, "arrayed"), word_if(depth, "depth"))
            }
            TypeKind::Pipe(access) => write!(f, "pipe({})", word_for(ACCESS_MODES, access)),
            kind => f.write_str(word_for(PLAIN_TYPES, kind)),
        }
    }

    /// A constant without its type.
    pub fn constant(&self, constant: Const) -> impl Display {
        from_fn(move |f| self.write_constant(f, constant))
    }

    fn write_constant(&self, f: &mut fmt::Formatter<'_>, constant: Const) -> fmt::Result {
        let Module { types, constants, functions, .. } = self.module;
        let ty = constants.type_of(constant);
        match &constants[constant] {
            ConstKind::Bits(bits) => scalar(ty, *bits).fmt(f),
            ConstKind::Zero => f.write_str("zero"),
            ConstKind::Undef => f.write_str("undef"),
            ConstKind::Aggregate(members) => {
                write!(f, "[{}]", list(members.iter().map(|&member| self.constant(member))))
            }
            ConstKind::Bytes(bytes) => match types.member(ty, 0) {
                Some(Type::I8) | None => quoted(bytes).fmt(f),
                Some(element) => {
                    let elements = bytes.chunks(types.size(element) as usize);
                    write!(f, "[{}]", list(elements.map(|bytes| scalar(element, eval::little_endian(bytes)))))
                }
            },
            ConstKind::Address { global, offset } => {
                let offset = optional((*offset != 0).then_some(offset), " + ");
                write!(f, "{}{offset}", self.symbols[functions.len() + global.index()])
            }
            ConstKind::Function(function) => f.write_str(&self.symbols[function.index()]),
        }
    }

    fn module(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let module = self.module;
        write!(f, "target {}", quoted(&module.types.target().triple))?;
        let mut math = module.math;
        math_options(&mut math).into_iter().try_for_each(|(on, word)| word_if(*on, word).fmt(f))?;
        writeln!(f)?;
        for id in Self::structs_in_order(module) {
            let data = &module.types[id];
            write!(f, "struct {}{}", self.structs[&id], word_if(data.packed, "packed"))?;
            if data.defined {
                write!(f, " {{{}}}", list(data.fields.iter().map(|&field| self.ty(field))))?;
            }
            writeln!(f)?;
        }
        for (global, symbol) in module.globals.iter().zip(&self.symbols[module.functions.len()..]) {
            write!(f, "variable {symbol}: {} in {}", self.ty(global.ty), space(global.space))?;
            write!(f, " {} align {}", word_for(LINKAGES, global.linkage), global.align.bytes())?;
            let init = optional(global.init.map(|init| self.constant(init)), " = ");
            writeln!(f, "{}{init}", word_if(global.constant, "read_only"))?;
        }
        module.functions.iter().zip(&self.symbols).try_for_each(|(function, symbol)| self.function(f, function, symbol))
    }

    fn function(&self, f: &mut fmt::Formatter<'_>, function: &Function, symbol: &str) -> fmt::Result {
        let params = function.params.iter().enumerate().map(|(index, param)| {
            from_fn(move |f| {
                write!(f, "%a{index}: {}{}", self.ty(param.ty), flag_words(param.flags))?;
                let name = optional((!param.name.is_empty()).then(|| quoted(&param.name)), " ");
                write!(f, "{}{name}", optional(param.align.map(|align| align.bytes()), " align "))
            })
        });
        write!(f, "\n{} {symbol}({})", if function.kernel.is_some() { "kernel" } else { "function" }, list(params))?;
        if function.result != Type::VOID {
            write!(f, " -> {}{}", self.ty(function.result), flag_words(function.result_flags))?;
        }
        write!(f, " {}{}", word_for(LINKAGES, function.linkage), flag_words(function.flags))?;
        for (key, value) in &function.target_attributes {
            write!(f, "\n    attribute {} = {}", quoted(key), quoted(value))?;
        }
        if let Some(kernel) = &function.kernel {
            self.kernel(f, kernel)?;
        }
        match &function.body {
            Some(body) => write!(f, "\n{{\n{}}}\n", self.body(body)),
            None => writeln!(f),
        }
    }

    fn kernel(&self, f: &mut fmt::Formatter<'_>, kernel: &Kernel) -> fmt::Result {
        write!(f, "{}", word_if(kernel.uniform_work_group_size, "uniform_work_group_size"))?;
        let sizes = |sizes: Option<[u32; 3]>| sizes.map(|[x, y, z]| format!("{x} {y} {z}"));
        write!(f, "{}", optional(sizes(kernel.required_work_group_size), "\n    required_work_group_size "))?;
        write!(f, "{}", optional(sizes(kernel.work_group_size_hint), "\n    work_group_size_hint "))?;
        write!(f, "{}", optional(kernel.required_sub_group_size, "\n    required_sub_group_size "))?;
        if let Some(hint) = kernel.vec_type_hint {
            write!(f, "\n    vec_type_hint {}{}", self.ty(hint.ty), word_if(hint.signed, "signed"))?;
        }
        for ArgInfo { type_name, base_type_name, access, is_const, is_restrict, is_volatile, is_pipe } in &kernel.args {
            write!(f, "\n    argument {} {}", quoted(type_name), quoted(base_type_name))?;
            write!(f, "{}", optional(access.map(|access| word_for(ACCESS_MODES, access)), " "))?;
            write!(f, "{}{}", word_if(*is_const, "const"), word_if(*is_restrict, "restrict"))?;
            write!(f, "{}{}", word_if(*is_volatile, "volatile"), word_if(*is_pipe, "pipe"))?;
        }
        Ok(())
    }
}
