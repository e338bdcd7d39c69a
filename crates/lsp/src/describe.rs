//! Entities as text: their declarations, and the comments above them.

use oxcl_ast::{FunctionId, Origin, Parent, QualType, Role, TypeKind};
use oxcl_base::{AddressSpace, Name, Span};
use oxcl_defs::{Definition, Entry};
use oxcl_preprocess::MacroDefinition;
use oxcl_sema::index::Symbol;

use crate::{analysis::Analysis, text};

/// A function's declaration in pieces: `head(parameters)`.
#[derive(Clone, PartialEq, Eq)]
pub struct Prototype {
    pub head: String,
    pub parameters: Vec<String>,
}

impl Prototype {
    pub fn text(&self) -> String {
        format!("{}({})", self.head, self.parameters.join(", "))
    }

    /// From the text of a builtin's declaration, whose parameters may be blocks.
    pub fn parse(text: &str) -> Self {
        let (head, rest) = text.split_once('(').unwrap_or((text, ")"));
        let mut depth = 0;
        let parameters = rest[..rest.len() - 1].split(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ',' && depth == 0
        });
        let parameters = parameters.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        Self { head: head.to_owned(), parameters: parameters.collect() }
    }
}

impl Analysis {
    /// Nobody writes `private` on a variable.
    pub fn declare(&self, ty: QualType, name: &str) -> String {
        let ty = if ty.space() == Some(AddressSpace::Private) { ty.without_space() } else { ty };
        self.unit.types.declaration(ty, name, &self.session.names)
    }

    fn qualified(&self, name: Name, origin: Origin) -> String {
        let is_local = matches!(origin.parent, Parent::Function(_));
        let origin = if is_local { Origin::default() } else { origin };
        self.unit.types.qualified_name(&self.session.names.text(name), origin, &self.session.names)
    }

    /// A name as it is written. The checker has names of its own for constructors and destructors.
    pub fn label(&self, name: Name, symbol: Symbol) -> String {
        let names = &self.session.names;
        let Symbol::Function(function) = symbol else { return names.text(name).into_owned() };
        match (self.unit[function].role, self.unit[function].origin.parent) {
            (Role::Constructor, Parent::Record(class)) => names.text(self.unit.types[class].name).into_owned(),
            (Role::Destructor, Parent::Record(class)) => format!("~{}", names.text(self.unit.types[class].name)),
            _ => names.text(name).into_owned(),
        }
    }

    pub fn prototype(&self, id: FunctionId) -> Prototype {
        let (unit, function) = (&self.unit, &self.unit[id]);
        if let Some(builtin) = function.builtin {
            return Prototype::parse(&format!("{:#}", self.table.overload(builtin)));
        }
        let signature = unit.types.signature(function.ty);
        let mut head = self.qualified(function.name, function.origin);
        if matches!(function.role, Role::Constructor | Role::Destructor) {
            head = head
                .replace(&*self.session.names.text(function.name), &self.label(function.name, Symbol::Function(id)));
        }
        if matches!(function.role, Role::Free | Role::Method) {
            head = self.declare(signature.map_or(QualType::ERROR, |signature| signature.result), &head);
        }
        let written = unit[function.params].iter().skip((function.role != Role::Free).into());
        let parameters = written.map(|&param| self.declare(unit[param].ty, &self.session.names.text(unit[param].name)));
        let ellipsis = signature.filter(|signature| signature.variadic).map(|_| "...".to_owned());
        let head = if function.is_kernel() { format!("kernel {head}") } else { head };
        Prototype { head, parameters: parameters.chain(ellipsis).collect() }
    }

    pub fn macro_prototype(&self, definition: &MacroDefinition) -> Option<Prototype> {
        let text = |&name| self.session.names.text(name).replace("__VA_ARGS__", "...");
        let parameters = definition.parameters.as_ref()?.iter().map(text).collect();
        Some(Prototype { head: text(&definition.name), parameters })
    }

    pub fn macro_declaration(&self, definition: &MacroDefinition) -> String {
        const MOST_LINES: usize = 20;
        let name = || self.session.names.text(definition.name).into_owned();
        let head = self.macro_prototype(definition).map_or_else(name, |prototype| prototype.text());
        let body = String::from_utf8_lossy(self.session.sources.text(definition.body).unwrap_or_default());
        let cut = body.lines().nth(MOST_LINES).map(|_| "...");
        let lines: Vec<_> = body.lines().take(MOST_LINES).chain(cut).collect();
        format!("#define {head} {}", lines.join("\n")).trim_end().to_owned()
    }

    /// On one line.
    pub fn declaration(&self, name: Name, symbol: Symbol) -> String {
        let (unit, types, text) = (&self.unit, &self.unit.types, self.session.names.text(name));
        match symbol {
            Symbol::Var(var) => self.declare(unit[var].ty, &self.qualified(name, unit[var].origin)),
            Symbol::Function(function) => self.prototype(function).text(),
            Symbol::Field(field) => self.declare(types[field].ty, &text),
            Symbol::Swizzle(ty) => self.declare(ty.unqualified(), &text),
            Symbol::Type(_) if let Some((keyword, _)) = self.unnamed_body(name, symbol) => {
                format!("typedef {keyword} {{ ... }} {text}")
            }
            Symbol::Type(ty) => match types.alias(ty) {
                Some(alias) if !alias.span.is_none() || self.declare(alias.ty, "") != text => {
                    format!("typedef {}", self.declare(alias.ty, &text))
                }
                _ => self.declare(ty.unqualified(), ""),
            },
            Symbol::Enumerator(ty, value) => match types.scalar(ty) {
                Some(scalar) if !scalar.is_signed_integer() => format!("{text} = {value}"),
                _ => format!("{text} = {}", value as i64),
            },
            Symbol::Namespace(id) => format!("namespace {}", self.qualified(name, Origin::within(types[id].parent))),
            Symbol::Template(id) => {
                let name = self.qualified(name, Origin::within(types[id].parent));
                let is_function = self.is_function_template(id);
                format!("template <...> {}", if is_function { self.declare(types[id].pattern, &name) } else { name })
            }
            Symbol::Label(_) => format!("{text}:"),
            _ => text.into_owned(),
        }
    }

    /// The type whose members a symbol stands for: that of a tag, or of a typedef's unnamed struct or enumeration.
    pub fn defined_type(&self, name: Name, symbol: Symbol) -> Option<TypeKind> {
        let (Symbol::Type(ty), types) = (symbol, &self.unit.types) else { return None };
        let (own, typedef_name) = match types.kind(ty) {
            TypeKind::Record(id) => (types[id].name, types[id].typedef_name),
            TypeKind::Enum(id) => (types[id].name, types[id].typedef_name),
            _ => return None,
        };
        (types.alias(ty).is_none() || (own.is_empty() && typedef_name == name)).then(|| types.kind(ty))
    }

    /// For `typedef struct { ... } name;` and its like, the keyword and its place.
    pub fn unnamed_body(&self, name: Name, symbol: Symbol) -> Option<(&'static str, Span)> {
        let types = &self.unit.types;
        match self.defined_type(name, symbol)? {
            TypeKind::Record(id) if types[id].name.is_empty() => {
                Some((if types[id].is_union { "union" } else { "struct" }, types[id].span))
            }
            TypeKind::Enum(id) if types[id].name.is_empty() => Some(("enum", types[id].span)),
            _ => None,
        }
    }

    /// The table's definitions that hold here.
    pub fn available<'t>(&self, entry: Entry<'t>) -> Vec<Definition<'t>> {
        self.with_environment(|environment| entry.available(environment).collect())
    }

    /// The declarations of a builtin function, with their type families.
    pub fn builtin_forms(&self, entry: Entry<'_>) -> Vec<String> {
        let mut forms = Vec::new();
        for form in self.available(entry).into_iter().filter_map(Definition::family).map(|it| format!("{it:#}")) {
            if !forms.contains(&form) {
                forms.push(form);
            }
        }
        forms
    }

    /// The comment that ends on the line above `declared`, without its markers.
    pub fn comment_above(&self, declared: Span) -> Option<String> {
        let (_, file, offset) = self.place(declared.start)?;
        let above = String::from_utf8_lossy(&file.text[..text::line_start(&file.text, offset)]);
        let mut lines: Vec<_> = above.lines().rev().map(str::trim).take_while(|line| line.starts_with("//")).collect();
        if above.lines().next_back()?.trim_end().ends_with("*/") && lines.is_empty() {
            let (before, comment) = above.split_at(above.rfind("/*")?);
            // A comment after code belongs to that code.
            before.rsplit('\n').next().filter(|code| code.trim().is_empty())?;
            lines = comment.lines().rev().map(str::trim).collect();
        }
        let bare = lines.iter().rev().map(|line| line.trim_start_matches(['/', '*', '!']).trim_end_matches(['/', '*']));
        Some(bare.map(str::trim).collect::<Vec<_>>().join("\n").trim().to_owned()).filter(|text| !text.is_empty())
    }
}
