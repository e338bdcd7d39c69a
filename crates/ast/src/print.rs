//! Types as text, spelled as the user spelled them.

use oxcl_base::{List, Name, Names};

use crate::{
    Access, Argument, Image, ImageDim, Opaque, Origin, Parent, QualType, Qualifiers, Reference, Term, TypeKind, Types,
};

/// Past this many levels a type is cut short with `...`.
const DEEPEST_SHOWN: u32 = 24;

impl Types {
    pub fn display(&self, ty: QualType, names: &Names) -> String {
        self.declaration(ty, "", names)
    }

    /// `name` after its namespaces and classes, and before its template arguments.
    pub fn qualified_name(&self, name: &str, origin: Origin, names: &Names) -> String {
        Printer { types: self, names }.qualified(name, origin, DEEPEST_SHOWN)
    }

    pub fn display_argument(&self, argument: Argument, names: &Names) -> String {
        Printer { types: self, names }.argument(argument, DEEPEST_SHOWN)
    }

    /// Template arguments, between their brackets.
    pub fn display_arguments(&self, arguments: List<Argument>, names: &Names) -> String {
        format!("<{}>", Printer { types: self, names }.arguments(arguments, DEEPEST_SHOWN))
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
            TypeKind::Reference(referent, kind) => return indirect(kind.spelling(), referent),
            TypeKind::MemberPointer(member, class) => {
                return indirect(&format!("{}::*", self.declare(class, String::new(), budget / 2)), member);
            }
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
                let reference = signature.receiver.reference.map_or("", Reference::spelling);
                let text =
                    words([&format!("{declarator}({params})"), &signature.receiver.qualifiers.spelling(), reference]);
                return self.declare(signature.result, text, budget);
            }
            TypeKind::Error => "<error>".to_owned(),
            TypeKind::Void => "void".to_owned(),
            TypeKind::Scalar(scalar) => scalar.name().to_owned(),
            TypeKind::Vector(element, len) => format!("{}{len}", element.name()),
            TypeKind::NullPointer => "nullptr_t".to_owned(),
            TypeKind::Dependent(term) => self.term(types[term], budget),
            TypeKind::Record(id) if types[id].lambda.is_some() => "(lambda)".to_owned(),
            TypeKind::Record(id) if types.is_cxx && !types[id].name.is_empty() => {
                self.qualified(&self.names.text(types[id].name), types[id].origin, budget)
            }
            TypeKind::Enum(id) if types.is_cxx && !types[id].name.is_empty() => {
                self.qualified(&self.names.text(types[id].name), types[id].origin, budget)
            }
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

    fn qualified(&self, name: &str, origin: Origin, budget: u32) -> String {
        let Some(budget) = budget.checked_sub(1) else { return "...".to_owned() };
        let outer = |name: Name, origin| self.qualified(&self.names.text(name), origin, budget / 2) + "::";
        let prefix = match origin.parent {
            Parent::Namespace(id) if !self.types[id].name.is_empty() => {
                outer(self.types[id].name, Origin::within(self.types[id].parent))
            }
            Parent::Record(id) if !self.types[id].name.is_empty() => outer(self.types[id].name, self.types[id].origin),
            _ => String::new(),
        };
        let arguments = origin.template.map(|_| format!("<{}>", self.arguments(origin.arguments, budget)));
        format!("{prefix}{name}{}", arguments.unwrap_or_default())
    }

    /// The arguments share the budget, since a type can hold the one before it twice.
    fn arguments(&self, list: List<Argument>, budget: u32) -> String {
        let share = if self.types.flat_arguments(list).nth(1).is_some() { budget * 2 / 3 } else { budget };
        let shown = self.types.flat_arguments(list).take(budget as usize + 2).map(|it| self.argument(it, share));
        shown.collect::<Vec<_>>().join(", ")
    }

    fn argument(&self, argument: Argument, budget: u32) -> String {
        match argument {
            Argument::Type(ty) => self.declare(ty, String::new(), budget),
            Argument::Value(QualType::BOOL, bits) => (bits != 0).to_string(),
            Argument::Value(ty, bits) if self.types.scalar(ty).is_some_and(|it| it.is_signed_integer()) => {
                (bits as i64).to_string()
            }
            Argument::Value(_, bits) => bits.to_string(),
            Argument::Template(id) => self.names.text(self.types[id].name).into_owned(),
            Argument::Term(term) => self.term(self.types[term], budget),
            Argument::Pack(pack) => self.arguments(pack, budget),
        }
    }

    fn term(&self, term: Term, budget: u32) -> String {
        let Some(budget) = budget.checked_sub(1) else { return "...".to_owned() };
        let show = |argument| self.argument(argument, budget);
        match term {
            Term::Parameter { index, .. } => format!("T{}", u32::from(index) + 1),
            Term::Auto(false) => "auto".to_owned(),
            Term::Auto(true) => "decltype(auto)".to_owned(),
            Term::Deduced(id) => show(Argument::Template(id)),
            Term::Specialization(template, list) => format!("{}<{}>", show(template), self.arguments(list, budget)),
            Term::Member(scope, name) => format!("{}::{}", show(Argument::Type(scope)), self.names.text(name)),
            Term::Decltype(operand) => format!("decltype({})", show(operand)),
            Term::Array(element, len) | Term::Vector(element, len) => {
                format!("{}[{}]", show(Argument::Type(element)), show(len))
            }
            Term::Expansion(pattern) => show(pattern) + "...",
            Term::Name(name) => self.names.text(name).into_owned(),
            Term::FunctionParameter(_) | Term::Operation(..) => "(expression)".to_owned(),
        }
    }

    fn tag(&self, keyword: &str, name: Name, typedef_name: Name) -> String {
        match (name.is_empty(), typedef_name.is_empty()) {
            (false, _) => format!("{keyword} {}", self.names.text(name)),
            (true, false) => self.names.text(typedef_name).into_owned(),
            (true, true) => format!("{keyword} (unnamed)"),
        }
    }
}

impl Reference {
    pub fn spelling(self) -> &'static str {
        if self == Self::LValue { "&" } else { "&&" }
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
