//! Views of what a table holds under a name. Each is a few words, and decodes only what it is asked for.

use std::fmt;

use crate::{
    Check, Condition, Environment, Field, Meaning, Missing, Type, TypeDefinition,
    table::{Id, Table},
};

/// A name's definitions are *runs*: tuples `(tag, condition, ...)`, which go on as each tag says.
pub(crate) mod tag {
    /// `family, meaning, signatures`. A signature is a tuple of types, the result first.
    pub const FUNCTIONS: u16 = 0;
    /// `family, check, detail`.
    pub const CUSTOM: u16 = 1;
    /// `type`.
    pub const ALIAS: u16 = 2;
    pub const ENUM: u16 = 3;
    /// `name, type, length` for each field.
    pub const STRUCT: u16 = 4;
    /// `enumeration's name, value`.
    pub const CONSTANT: u16 = 5;
    /// `text after the name`.
    pub const MACRO: u16 = 6;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Type,
    Constant,
    Macro,
}

impl Kind {
    pub(crate) fn of_run(run: &[Id]) -> Kind {
        match run[0] {
            tag::FUNCTIONS | tag::CUSTOM => Kind::Function,
            tag::CONSTANT => Kind::Constant,
            tag::MACRO => Kind::Macro,
            _ => Kind::Type,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Kind::Function => "function",
            Kind::Type => "type",
            Kind::Constant => "constant",
            Kind::Macro => "macro",
        }
    }
}

/// A name with its definitions, for every version and target. They are all of one [`Kind`].
#[derive(Clone, Copy)]
pub struct Entry<'t> {
    table: &'t Table,
    name: Id,
    runs: &'t [Id],
}

/// What a name is in one compilation.
pub enum Item<'t> {
    /// Never empty.
    Functions(Vec<Overload<'t>>),
    /// A function whose calls the checker examines itself.
    Custom(Custom<'t>),
    Type(TypeDefinition<'t>),
    Constant(Constant<'t>),
    Macro(Macro<'t>),
}

#[derive(Clone, Copy, Debug)]
pub struct Custom<'t> {
    pub check: Check,
    /// Tells apart the functions that share a check.
    pub detail: &'t str,
}

/// A member of an enumeration. In C its type is `int`.
#[derive(Clone, Copy, Debug)]
pub struct Constant<'t> {
    pub enumeration: &'t str,
    pub value: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct Macro<'t> {
    /// What follows the name in a `#define` line: ` 3.14` or `(x) (x)`.
    pub text: &'t str,
}

impl<'t> Entry<'t> {
    #[inline]
    pub(crate) fn new(table: &'t Table, tuple: &'t [Id]) -> Self {
        Self { table, name: tuple[0], runs: &tuple[1..] }
    }

    pub fn name(self) -> &'t str {
        self.table.string(self.name)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        Kind::of_run(self.table.tuple(self.runs[0]))
    }

    /// Whether this is the compiler's own, as `__builtin_clz` is, and so no part of OpenCL's library.
    pub fn is_compilers_own(self) -> bool {
        self.kind() == Kind::Function && is_compilers_own(self.name())
    }

    pub fn definitions(self) -> impl Iterator<Item = Definition<'t>> {
        self.runs.iter().map(move |&run| Definition { table: self.table, name: self.name, run })
    }

    /// Every overload, available or not.
    pub fn overloads(self) -> impl Iterator<Item = Overload<'t>> {
        self.definitions().flat_map(Definition::overloads)
    }

    /// The definitions that hold in `environment`.
    #[inline]
    pub fn available(self, environment: Environment<'_>) -> impl Iterator<Item = Definition<'t>> {
        self.definitions().filter(move |definition| definition.condition().holds(environment))
    }

    pub fn is_available(self, environment: Environment<'_>) -> bool {
        self.available(environment).next().is_some()
    }

    /// What the name is in `environment`. Where it is nothing, [`Entry::missing`] says why.
    pub fn resolve(self, environment: Environment<'_>) -> Option<Item<'t>> {
        let mut available = self.available(environment);
        let mut item = available.next()?.item();
        if let Item::Functions(overloads) = &mut item {
            overloads.extend(available.flat_map(Definition::overloads));
        }
        Some(item)
    }

    /// The least that would make the name available.
    pub fn missing(self, environment: Environment<'_>) -> Missing<'t> {
        let each = self.definitions().map(|definition| definition.condition().missing(environment));
        each.min_by_key(Missing::cost).unwrap_or_default()
    }
}

/// A type, constant or macro; or overloads that share their declaration, condition and meaning.
#[derive(Clone, Copy)]
pub struct Definition<'t> {
    table: &'t Table,
    name: Id,
    run: Id,
}

impl<'t> Definition<'t> {
    #[inline]
    pub fn condition(self) -> Condition<'t> {
        Condition { table: self.table, id: self.table.tuple(self.run)[1] }
    }

    /// The declaration, if this defines a function.
    pub fn family(self) -> Option<Family<'t>> {
        let run = self.table.tuple(self.run);
        (Kind::of_run(run) == Kind::Function).then(|| Family { table: self.table, name: self.name, id: run[2] })
    }

    pub fn overloads(self) -> impl Iterator<Item = Overload<'t>> {
        let Self { table, name, run } = self;
        let signatures = match *table.tuple(run) {
            [tag::FUNCTIONS, .., signatures] => table.tuple(signatures),
            _ => &[],
        };
        signatures.iter().map(move |&signature| Overload { table, id: OverloadId { name, run, signature } })
    }

    pub fn item(self) -> Item<'t> {
        let table = self.table;
        let (head, rest) = table.tuple(self.run).split_at(2);
        match head[0] {
            tag::FUNCTIONS => Item::Functions(self.overloads().collect()),
            tag::CUSTOM => Item::Custom(Custom { check: Check::decode(rest[1]), detail: table.string(rest[2]) }),
            tag::ALIAS => Item::Type(TypeDefinition::Alias(Type::decode(table, rest[0]))),
            tag::ENUM => Item::Type(TypeDefinition::Enum),
            tag::STRUCT => {
                let field = |&[name, ty, length]: &[Id; 3]| Field {
                    name: table.string(name),
                    ty: Type::decode(table, ty),
                    length: (length != 0).then_some(length),
                };
                Item::Type(TypeDefinition::Struct(rest.as_chunks().0.iter().map(field).collect()))
            }
            tag::CONSTANT => Item::Constant(Constant { enumeration: table.string(rest[0]), value: rest[1] }),
            _ => Item::Macro(Macro { text: table.string(rest[0]) }),
        }
    }
}

/// Names an overload without borrowing its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OverloadId {
    name: Id,
    run: Id,
    signature: Id,
}

#[derive(Clone, Copy)]
pub struct Overload<'t> {
    table: &'t Table,
    pub id: OverloadId,
}

impl Table {
    #[inline]
    pub fn overload(&self, id: OverloadId) -> Overload<'_> {
        Overload { table: self, id }
    }
}

impl<'t> Overload<'t> {
    pub fn name(self) -> &'t str {
        self.table.string(self.id.name)
    }

    /// See [`Entry::is_compilers_own`].
    pub fn is_compilers_own(self) -> bool {
        is_compilers_own(self.name())
    }

    #[inline]
    pub fn result(self) -> Type<'t> {
        Type::decode(self.table, self.table.tuple(self.id.signature)[0])
    }

    #[inline]
    pub fn parameters(self) -> impl ExactSizeIterator<Item = Type<'t>> + Clone {
        self.table.tuple(self.id.signature)[1..].iter().map(move |&ty| Type::decode(self.table, ty))
    }

    /// Whether `...` follows the parameters.
    pub fn is_variadic(self) -> bool {
        self.family().parameters().len() > self.parameters().len()
    }

    pub fn condition(self) -> Condition<'t> {
        Condition { table: self.table, id: self.table.tuple(self.id.run)[1] }
    }

    pub fn family(self) -> Family<'t> {
        Family { table: self.table, name: self.id.name, id: self.table.tuple(self.id.run)[2] }
    }

    pub fn meaning(self) -> Meaning<'t> {
        Meaning::decode(self.table, self.table.tuple(self.id.run)[3], self)
    }
}

fn is_compilers_own(function: &str) -> bool {
    function.starts_with("__")
}

/// Writes `type name`, with no space after a `*`.
fn declarator(ty: impl fmt::Display, name: &str) -> String {
    let ty = ty.to_string();
    let space = if name.is_empty() || ty.ends_with('*') { "" } else { " " };
    format!("{ty}{space}{name}")
}

/// `int4 min(int4, int)`, or with `{:#}` `int4 min(int4 x, int y)`.
impl fmt::Display for Overload<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.parameters().zip(self.family().parameters());
        let parameter = |(ty, (_, name))| declarator(ty, if f.alternate() { name } else { "" });
        let mut parameters: Vec<_> = named.map(parameter).collect();
        parameters.extend(self.is_variadic().then(|| "...".to_owned()));
        write!(f, "{}({})", declarator(self.result(), self.name()), parameters.join(", "))
    }
}

/// A declaration as its file has it, type families and all. Its tuple is `(result, (type, name)...)`, all strings.
#[derive(Clone, Copy)]
pub struct Family<'t> {
    table: &'t Table,
    name: Id,
    id: Id,
}

impl<'t> Family<'t> {
    /// Each parameter's type and name. `...` counts as a type with no name.
    pub fn parameters(self) -> impl ExactSizeIterator<Item = (&'t str, &'t str)> {
        let pairs = self.table.tuple(self.id)[1..].as_chunks().0;
        pairs.iter().map(move |&[ty, name]| (self.table.string(ty), self.table.string(name)))
    }
}

impl PartialEq for Family<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.id) == (other.name, other.id)
    }
}

/// `gentype min(gentype, gentype)`, or with `{:#}` `gentype min(gentype x, gentype y)`.
impl fmt::Display for Family<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameter = |(ty, name)| declarator(ty, if f.alternate() { name } else { "" });
        let parameters: Vec<_> = self.parameters().map(parameter).collect();
        let result = self.table.string(self.table.tuple(self.id)[0]);
        write!(f, "{}({})", declarator(result, self.table.string(self.name)), parameters.join(", "))
    }
}
