//! Microsoft's mangling of functions at global scope.
//!
//! It has no spelling for OpenCL's types, so clang writes them as templates in a namespace `__clang`, as this does.

use oxcl_ast::{Access, FunctionId, Linkage, Origin, Parent, QualType, Reference, Role, Scalar, TypeKind, Types, Unit};
use oxcl_base::{AddressSpace, Session};

use super::{image_name, opaque_name, tag_name};

/// A digit refers back to one of the first ten names, or parameter types.
const MOST_REMEMBERED: usize = 10;

/// `None` if the name needs more of C++ than references.
pub(super) fn function(session: &Session, unit: &Unit, id: FunctionId) -> Option<String> {
    let (function, types) = (&unit[id], &unit.types);
    let signature = types.signature(function.ty)?;
    let name = session.names.text(function.name);
    let is_operator = name.contains(|it: char| it.is_ascii() && !it.is_alphanumeric() && it != '_' && it != '$');
    (is_global(function.origin) && function.role == Role::Free && !is_operator).then_some(())?;

    let mut mangler = Mangler { session, types, out: "?".to_owned(), names: Vec::new() };
    mangler.name(&name);
    let is_static = function.linkage == Linkage::Internal && function.body.is_some();
    mangler.out += if types.is_cxx || is_static { "@YA" } else { "@$$J0YA" };
    let result = types.canonical(signature.result);
    if matches!(types.kind(result), TypeKind::Record(_) | TypeKind::Enum(_))
        || constness(result) > 0 && !mangler.is_pointer(result)
    {
        mangler.out.extend(['?', letter('A', result)]);
    }
    mangler.ty(result)?;

    let mut remembered = Vec::new();
    for (index, &ty) in types.list(signature.params).iter().enumerate() {
        // Unlike any other top-level qualifier, a pointer's counts.
        let declared = unit[function.params].get(index).map(|&var| unit[var].ty).filter(|&it| mangler.is_pointer(it));
        let ty = types.canonical(declared.unwrap_or(ty));
        let key = (ty.unqualified(), declared.map_or((0, false), |it| (constness(it), it.is_restrict())));
        if let Some(number) = remembered.iter().position(|&known| known == key) {
            mangler.out += &number.to_string();
            continue;
        }
        let start = mangler.out.len();
        mangler.ty(ty)?;
        if mangler.out.len() > start + 1 && remembered.len() < MOST_REMEMBERED {
            remembered.push(key);
        }
    }
    let end = match (signature.variadic, types.list(signature.params)) {
        (true, _) => "ZZ",
        (false, []) => "XZ",
        (false, _) => "@Z",
    };
    Some(mangler.out + end)
}

fn is_global(origin: Origin) -> bool {
    origin.template.is_none() && origin.parent == Parent::default()
}

fn constness(ty: QualType) -> u8 {
    u8::from(ty.is_const()) + 2 * u8::from(ty.is_volatile())
}

/// One of four letters from `first` on: for no qualifier, `const`, `volatile` and both.
fn letter(first: char, ty: QualType) -> char {
    char::from(first as u8 + constness(ty))
}

fn number(value: u64) -> String {
    match value {
        1..=10 => (value - 1).to_string(),
        _ => format!("{value:x}")
            .chars()
            .filter_map(|it| it.to_digit(16))
            .map(|it| char::from(b'A' + it as u8))
            .chain(['@'])
            .collect(),
    }
}

struct Mangler<'a> {
    session: &'a Session,
    types: &'a Types,
    out: String,
    names: Vec<String>,
}

impl Mangler<'_> {
    fn is_pointer(&self, ty: QualType) -> bool {
        matches!(self.types.kind(ty), TypeKind::Pointer(_))
    }

    fn name(&mut self, name: &str) {
        match self.names.iter().position(|known| known == name) {
            Some(number) => self.out += &number.to_string(),
            None => {
                self.names.extend((self.names.len() < MOST_REMEMBERED).then(|| name.to_owned()));
                self.out.extend([name, "@"]);
            }
        }
    }

    fn tag(&mut self, kind: &str, path: &[&str]) {
        self.out += kind;
        path.iter().for_each(|name| self.name(name));
        self.out.push('@');
    }

    /// A template's arguments refer back only among themselves.
    fn template(&mut self, kind: &str, name: &str, arguments: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let mut inner = Self { out: "?$".to_owned(), names: Vec::new(), ..*self };
        inner.name(name);
        arguments(&mut inner)?;
        self.tag(kind, &[&inner.out, "__clang"]);
        Some(())
    }

    fn integer_argument(&mut self, value: u64) -> Option<()> {
        self.out.extend(["$0", &number(value)]);
        Some(())
    }

    /// A type as a template's argument or an array's element, where its qualifiers are written.
    fn type_argument(&mut self, ty: QualType) -> Option<()> {
        match self.types.kind(ty) {
            TypeKind::Array(..) => self.out += "$$B",
            TypeKind::Pointer(_) => {}
            _ if ty != ty.unqualified() => self.out.extend(['$', '$', 'C', letter('A', ty)]),
            _ => {}
        }
        self.ty(ty)
    }

    fn ty(&mut self, ty: QualType) -> Option<()> {
        let (ty, names) = (self.types.canonical(ty), &self.session.names);
        match self.types.kind(ty) {
            TypeKind::Void => self.out.push('X'),
            TypeKind::NullPointer => self.out += "$$T",
            TypeKind::Scalar(scalar) => self.scalar(scalar),
            TypeKind::Vector(element, len) => self.template("T", "__vector", |this| {
                this.scalar(element);
                this.integer_argument(len.into())
            })?,
            TypeKind::Pointer(pointee) => self.pointer(ty, pointee)?,
            // Clang leaves the address space of a reference out.
            TypeKind::Reference(referent, kind) => {
                self.out.extend([if kind == Reference::LValue { "A" } else { "$$Q" }, self.width()]);
                let is_array = matches!(self.types.kind(referent), TypeKind::Array(..));
                self.out.push(if is_array { 'A' } else { letter('A', referent) });
                self.ty(referent)?;
            }
            TypeKind::Array(..) => {
                let (mut element, mut lengths) = (ty, Vec::new());
                while let TypeKind::Array(inner, len) = self.types.kind(element) {
                    lengths.push(number(len.unwrap_or(0)));
                    element = inner.qualified(element.qualifiers());
                }
                self.out.extend(["Y", &number(lengths.len() as u64), &lengths.concat()]);
                self.type_argument(element)?;
            }
            TypeKind::Record(id) if is_global(self.types[id].origin) => {
                self.named(if self.types[id].is_union { "T" } else { "U" }, ty)?
            }
            TypeKind::Enum(id) if is_global(self.types[id].origin) => self.named("W4", ty)?,
            TypeKind::Atomic(value) => self.template("U", "_Atomic", |this| this.type_argument(value))?,
            TypeKind::Image(image) => self.tag("PAU", &[&image_name(image)]),
            TypeKind::Opaque(opaque) => self.tag("PAU", &[&opaque_name(opaque, names)]),
            TypeKind::Pipe(packet, access) => self.template("U", "ocl_pipe", |this| {
                this.type_argument(packet)?;
                this.integer_argument((access == Access::ReadOnly).into())
            })?,
            _ => return None,
        }
        Some(())
    }

    fn named(&mut self, kind: &str, ty: QualType) -> Option<()> {
        let name = Some(tag_name(self.types, ty)).filter(|name| !name.is_empty())?;
        self.tag(kind, &[&self.session.names.text(name)]);
        Some(())
    }

    fn width(&self) -> &'static str {
        if self.session.options.target.address_bits == 64 { "E" } else { "" }
    }

    fn pointer(&mut self, ty: QualType, to: QualType) -> Option<()> {
        self.out.push(letter('P', ty));
        self.out.extend([self.width(), if ty.is_restrict() { "IA" } else { "A" }]);
        match to.space().unwrap_or(AddressSpace::Generic) {
            AddressSpace::Numbered(space) => self.template("U", "_AS", |this| {
                this.integer_argument(space.into())?;
                this.type_argument(to)
            }),
            space => self.template("U", &format!("_ASCL{space}"), |this| this.type_argument(to)),
        }
    }

    fn scalar(&mut self, scalar: Scalar) {
        self.out += match scalar {
            Scalar::Half => return self.tag("U", &["_Half", "__clang"]),
            Scalar::Bool => "_N",
            Scalar::SChar => "C",
            Scalar::Char => "D",
            Scalar::UChar => "E",
            Scalar::Short => "F",
            Scalar::UShort => "G",
            Scalar::Int => "H",
            Scalar::UInt => "I",
            Scalar::Long => "J",
            Scalar::ULong => "K",
            Scalar::LongLong => "_J",
            Scalar::ULongLong => "_K",
            Scalar::Char16 => "_S",
            Scalar::Char32 => "_U",
            Scalar::WChar => "_W",
            Scalar::Float => "M",
            Scalar::Double => "N",
            Scalar::LongDouble => "O",
        };
    }
}
