//! Itanium C++ ABI, "External Names". OpenCL's types and address spaces are vendor extensions.

mod name;
mod term;

use std::fmt::Write;

use oxcl_ast::{
    FunctionId, NamespaceId, QualType, Qualifiers, Receiver, Reference, Scalar, Signature, TemplateId, Term, TermId,
    TypeKind, Types, Unit, VarId,
};
use oxcl_base::{AddressSpace, Arch, Session};
use rustc_hash::FxHashMap;

use self::name::Leaf;
use super::{image_name, opaque_name};

pub(super) fn function(session: &Session, unit: &Unit, id: FunctionId) -> String {
    let mut mangler = Mangler::new(session, unit);
    mangler.encoding(id);
    mangler.out
}

pub(crate) fn variable(session: &Session, unit: &Unit, id: VarId) -> String {
    let mut mangler = Mangler::new(session, unit);
    mangler.name(Leaf::Var(id), unit[id].origin, Receiver::default());
    mangler.out
}

/// A component that a later one may refer back to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Component {
    /// Canonical.
    Type(QualType),
    Namespace(NamespaceId),
    Template(TemplateId),
    /// A dependent template.
    Term(TermId),
}

struct Mangler<'a> {
    session: &'a Session,
    unit: &'a Unit,
    types: &'a Types,
    out: String,
    /// Numbered in the order in which they end.
    seen: FxHashMap<Component, usize>,
    /// The `auto...` of the lambda being named, which is not the enclosing template's parameter of the same number.
    lambda_pack: Option<QualType>,
}

impl<'a> Mangler<'a> {
    fn new(session: &'a Session, unit: &'a Unit) -> Self {
        Self { session, unit, types: &unit.types, out: "_Z".to_owned(), seen: FxHashMap::default(), lambda_pack: None }
    }

    fn source_name(&mut self, name: &str) {
        _ = write!(self.out, "{}{name}", name.len());
    }

    fn parameters(&mut self, signature: Signature) {
        let params = self.types.list(signature.params);
        params.iter().for_each(|&param| self.ty(param.unqualified()));
        match (signature.variadic, params.is_empty()) {
            (true, _) => self.out.push('z'),
            (false, true) => self.out.push('v'),
            (false, false) => {}
        }
    }

    /// Writes `S_`, `S0_` and so on for a component that has been written, and otherwise the component itself.
    fn substitutable(&mut self, component: Component, write: impl FnOnce(&mut Self)) {
        let Some(&index) = self.seen.get(&component) else {
            write(self);
            self.seen.insert(component, self.seen.len());
            return;
        };
        self.out.push('S');
        if let Some(number) = index.checked_sub(1) {
            let digit = |place| char::from_digit((number / 36_usize.pow(place) % 36) as u32, 36);
            self.out.extend((0..=number.max(1).ilog(36)).rev().filter_map(digit).map(|it| it.to_ascii_uppercase()));
        }
        self.out.push('_');
    }

    fn ty(&mut self, ty: QualType) {
        let ty = self.types.canonical(ty);
        let is_qualified = ty.qualifiers() != Qualifiers::NONE;
        match self.types.kind(ty) {
            TypeKind::Void | TypeKind::Error if !is_qualified => self.out.push('v'),
            TypeKind::Scalar(scalar) if !is_qualified => self.out.push_str(builtin_type(scalar)),
            TypeKind::NullPointer if !is_qualified => self.compound(ty),
            TypeKind::Dependent(term) if !is_qualified && matches!(self.types[term], Term::Auto(_)) => {
                self.compound(ty)
            }
            // The qualifiers of an array are written on its elements.
            TypeKind::Array(..) => self.substitutable(Component::Type(ty), |this| this.compound(ty)),
            TypeKind::Dependent(term) if let Term::Array(element, len) = self.types[term] => {
                let array = Term::Array(element.qualified(ty.qualifiers()), len);
                self.substitutable(Component::Type(ty), |this| this.dependent_type(array));
            }
            TypeKind::Dependent(term) if self.lambda_pack == Some(ty) => {
                self.substitutable(Component::Term(term), |this| this.compound(ty));
            }
            _ if is_qualified => self.substitutable(Component::Type(ty), |this| {
                this.qualifiers(ty.qualifiers());
                this.ty(ty.unqualified());
            }),
            _ => self.substitutable(Component::Type(ty), |this| this.compound(ty)),
        }
    }

    fn qualifiers(&mut self, qualifiers: Qualifiers) {
        if let Some(space) = qualifiers.space().and_then(|space| self.space_name(space)) {
            self.out.push('U');
            self.source_name(&space);
        }
        let letters = [(Qualifiers::RESTRICT, 'r'), (Qualifiers::VOLATILE, 'V'), (Qualifiers::CONST, 'K')];
        self.out.extend(letters.iter().filter(|it| qualifiers.includes(it.0)).map(|it| it.1));
    }

    fn space_name(&self, space: AddressSpace) -> Option<String> {
        let target = &self.session.options.target;
        match (target.arch, space, target.space_number(space)) {
            (_, AddressSpace::Numbered(_), number @ 1..) | (Arch::R600, _, number) => Some(format!("AS{number}")),
            (_, AddressSpace::Numbered(_), 0) => None,
            // On a CPU the spaces are all one, and overloads are told apart by the language's names for them.
            (Arch::X86 | Arch::Aarch64, ..) => Some(format!("CL{space}")),
            (_, _, 0) => None,
            (_, _, number) => Some(format!("AS{number}")),
        }
    }

    fn compound(&mut self, ty: QualType) {
        let names = &self.session.names;
        match self.types.kind(ty) {
            TypeKind::Void | TypeKind::Error | TypeKind::Scalar(_) => self.ty(ty),
            TypeKind::Vector(element, len) => _ = write!(self.out, "Dv{len}_{}", builtin_type(element)),
            TypeKind::Pointer(pointee) => self.prefixed("P", self.written_pointee(pointee)),
            TypeKind::Array(element, len) => {
                let len = len.map(|len| len.to_string()).unwrap_or_default();
                self.prefixed(&format!("A{len}_"), element.qualified(ty.qualifiers()));
            }
            TypeKind::Function(signature) => {
                self.prefixed("F", signature.result);
                self.parameters(signature);
                self.out.push('E');
            }
            TypeKind::Record(_) | TypeKind::Enum(_) => {
                self.name(Leaf::Tag(ty), self.origin_of(ty), Receiver::default())
            }
            TypeKind::Reference(referent, Reference::LValue) => self.prefixed("R", self.written_pointee(referent)),
            TypeKind::Reference(referent, Reference::RValue) => self.prefixed("O", self.written_pointee(referent)),
            TypeKind::MemberPointer(member, class) => {
                self.prefixed("M", class);
                self.ty(member);
            }
            TypeKind::NullPointer => self.out.push_str("Dn"),
            TypeKind::Dependent(term) => self.dependent_type(self.types[term]),
            TypeKind::Atomic(value) => self.prefixed("U7_Atomic", value),
            TypeKind::Block(function) => self.prefixed("U13block_pointer", function),
            TypeKind::Image(image) => self.source_name(&image_name(image)),
            TypeKind::Opaque(opaque) => self.source_name(&opaque_name(opaque, names)),
            TypeKind::Pipe(..) => self.source_name("ocl_pipe"),
        }
    }

    /// A dependent pointee gets its default address space only when it is instantiated.
    fn written_pointee(&self, pointee: QualType) -> QualType {
        let is_default = self.types.is_dependent(pointee) && pointee.space() == Some(AddressSpace::Generic);
        if is_default { pointee.without_space() } else { pointee }
    }

    fn prefixed(&mut self, prefix: &str, ty: QualType) {
        self.out.push_str(prefix);
        self.ty(ty);
    }
}

fn builtin_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "b",
        Scalar::Char => "c",
        Scalar::SChar => "a",
        Scalar::UChar => "h",
        Scalar::Short => "s",
        Scalar::UShort => "t",
        Scalar::Int => "i",
        Scalar::UInt => "j",
        Scalar::Long => "l",
        Scalar::ULong => "m",
        Scalar::LongLong => "x",
        Scalar::ULongLong => "y",
        Scalar::Half => "Dh",
        Scalar::Float => "f",
        Scalar::Double => "d",
        Scalar::LongDouble => "e",
        Scalar::WChar => "w",
        Scalar::Char16 => "Ds",
        Scalar::Char32 => "Di",
    }
}
