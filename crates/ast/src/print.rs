//! Types as text, spelled as the user spelled them.

use oxcl_base::{Name, Names};

use crate::{Access, Image, ImageDim, Opaque, QualType, Qualifiers, TypeKind, Types};

/// Past this many levels a type is cut short with `...`.
const DEEPEST_SHOWN: u32 = 24;

impl Types {
    pub fn display(&self, ty: QualType, names: &Names) -> String {
        self.declaration(ty, "", names)
    }

    /// A declaration of `name` with this type, such as `int (*name)[4]`.
    pub fn declaration(&self, ty: QualType, name: &str, names: &Names) -> String {
        Printer { types: self, names }.declare(ty, name.to_owned(), DEEPEST_SHOWN)
    }
}

struct Printer<'a> {
    types: &'a Types,
    names: &'a Names,
}

/// Joins the words that are not empty.
fn words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

impl Qualifiers {
    pub fn spelling(self) -> String {
        let space = self.space().map(|space| space.to_string()).unwrap_or_default();
        let cvr = [(Self::CONST, "const"), (Self::VOLATILE, "volatile"), (Self::RESTRICT, "restrict")];
        words(cvr.into_iter().filter(|&(it, _)| self.includes(it)).map(|(_, word)| word).chain([space.as_str()]))
    }
}

impl Printer<'_> {
    /// Wraps `declarator` in the outermost layer of `ty`, and goes on inwards.
    fn declare(&self, ty: QualType, declarator: String, budget: u32) -> String {
        let types = self.types;
        let finish = |qualifiers: Qualifiers, base: &str| words([qualifiers.spelling().as_str(), base, &declarator]);
        let Some(budget) = budget.checked_sub(1) else { return finish(Qualifiers::NONE, "...") };
        if let Some(alias) = types.alias(ty) {
            let own = alias.ty.qualifiers();
            if ty.qualifiers().union(own) == ty.qualifiers() {
                return finish(ty.qualifiers().without(own), &self.names.text(alias.name));
            }
        }
        let indirect = |sigil: &str, inner: QualType| {
            let text = format!("{sigil}{}", words([ty.qualifiers().spelling().as_str(), &declarator]));
            let binds_tighter = matches!(types.kind(inner), TypeKind::Array(..) | TypeKind::Function(_));
            let text = if binds_tighter && types.alias(inner).is_none() { format!("({text})") } else { text };
            self.declare(inner, text, budget)
        };
        let base = match types.kind(ty) {
            TypeKind::Pointer(pointee) => return indirect("*", pointee),
            TypeKind::Block(function) => return indirect("^", function),
            TypeKind::Array(element, len) => {
                let len = len.map(|len| len.to_string()).unwrap_or_default();
                return self.declare(element.qualified(ty.qualifiers()), format!("{declarator}[{len}]"), budget);
            }
            TypeKind::Function(signature) => {
                let params = types.list(signature.params).iter();
                let mut params: Vec<_> = params.map(|&param| self.declare(param, String::new(), budget / 2)).collect();
                params.extend(signature.variadic.then(|| "...".to_owned()));
                let params = if params.is_empty() { "void".to_owned() } else { params.join(", ") };
                return self.declare(signature.result, format!("{declarator}({params})"), budget);
            }
            TypeKind::Error => "<error>".to_owned(),
            TypeKind::Void => "void".to_owned(),
            TypeKind::Scalar(scalar) => scalar.name().to_owned(),
            TypeKind::Vector(element, len) => format!("{}{len}", element.name()),
            TypeKind::Record(id) => {
                let record = &types[id];
                self.tag(if record.is_union { "union" } else { "struct" }, record.name, record.typedef_name)
            }
            TypeKind::Enum(id) => self.tag("enum", types[id].name, types[id].typedef_name),
            TypeKind::Atomic(value) => format!("_Atomic({})", self.declare(value, String::new(), budget)),
            TypeKind::Image(image) => format!("{} {}", image.access.spelling(), image.type_name()),
            TypeKind::Opaque(opaque) => opaque.spelling(self.names),
            TypeKind::Pipe(packet, access) => {
                format!("{} pipe {}", access.spelling(), self.declare(packet, String::new(), budget))
            }
        };
        finish(ty.qualifiers(), &base)
    }

    fn tag(&self, keyword: &str, name: Name, typedef_name: Name) -> String {
        match (name.is_empty(), typedef_name.is_empty()) {
            (false, _) => format!("{keyword} {}", self.names.text(name)),
            (true, false) => self.names.text(typedef_name).into_owned(),
            (true, true) => format!("{keyword} (unnamed)"),
        }
    }
}

impl Access {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::WriteOnly => "write_only",
            Self::ReadWrite => "read_write",
        }
    }
}

impl Image {
    /// Such as `image2d_array_depth_t`.
    pub fn type_name(self) -> String {
        let dim = match self.dim {
            ImageDim::D1 => "1d",
            ImageDim::D2 => "2d",
            ImageDim::D3 => "3d",
            ImageDim::Buffer => "1d_buffer",
        };
        let part = |present: bool, text: &'static str| if present { text } else { "" };
        let (array, msaa) = (part(self.arrayed, "_array"), part(self.multisampled, "_msaa"));
        format!("image{dim}{array}{msaa}{}_t", part(self.depth, "_depth"))
    }
}

impl Opaque {
    pub fn spelling(self, names: &Names) -> String {
        match self {
            Self::Sampler => "sampler_t".into(),
            Self::Event => "event_t".into(),
            Self::ClkEvent => "clk_event_t".into(),
            Self::Queue => "queue_t".into(),
            Self::ReserveId => "reserve_id_t".into(),
            Self::Vendor(name) => names.text(name).into_owned(),
        }
    }
}
