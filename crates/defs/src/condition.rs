//! When a definition exists: a formula over the language version and the macros that are defined.

use std::fmt;

use oxcl_base::Version;

use crate::table::{Id, Table};

/// What conditions are tested against. An extension or feature is present when its macro is defined.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub version: Version,
    pub is_defined: &'a dyn Fn(&str) -> bool,
}

/// The first number of a condition's tuple. `not` only ever applies to a macro.
pub(crate) mod tag {
    pub const ALL: u16 = 0;
    pub const ANY: u16 = 1;
    pub const DEFINED: u16 = 2;
    pub const UNDEFINED: u16 = 3;
    pub const SINCE: u16 = 4;
    pub const BEFORE: u16 = 5;
}

#[derive(Clone, Copy)]
pub struct Condition<'t> {
    pub(crate) table: &'t Table,
    pub(crate) id: Id,
}

enum Node<'t> {
    All(&'t [Id]),
    Any(&'t [Id]),
    Defined(&'t str),
    Undefined(&'t str),
    Since(Version),
    Before(Version),
}

/// The smallest change of options that would make a condition hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Missing<'t> {
    /// The language must be at least this version.
    pub since: Option<Version>,
    /// The language must be older than this version.
    pub before: Option<Version>,
    /// Extensions and features that are needed.
    pub absent: Vec<&'t str>,
    /// Macros that stand in the way.
    pub present: Vec<&'t str>,
}

impl<'t> Missing<'t> {
    /// Orders cures: an extension is the smallest, then a newer language, then giving something up.
    pub fn cost(&self) -> usize {
        let newer = self.since.map_or(0, |version| 1000 + version as usize);
        10 * self.absent.len() + newer + 2000 * (self.present.len() + usize::from(self.before.is_some()))
    }

    /// Whether nothing has to be given up.
    pub fn is_additive(&self) -> bool {
        self.before.is_none() && self.present.is_empty()
    }

    fn and(mut self, other: Self) -> Self {
        self.since = self.since.max(other.since);
        self.before = self.before.into_iter().chain(other.before).min();
        for (own, more) in [(&mut self.absent, other.absent), (&mut self.present, other.present)] {
            own.extend(more);
            own.sort_unstable();
            own.dedup();
        }
        self
    }
}

/// Completes "... needs".
impl fmt::Display for Missing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = |name: &str| if name.starts_with("__") { "feature" } else { "extension" };
        let mut needs: Vec<String> = self.since.iter().map(|version| format!("OpenCL C {version} or later")).collect();
        needs.extend(self.before.map(|version| format!("a version of OpenCL C before {version}")));
        needs.extend(self.absent.iter().map(|name| format!("the {} '{name}'", kind(name))));
        needs.extend(self.present.iter().map(|name| format!("a target without '{name}'")));
        f.write_str(&needs.join(" and "))
    }
}

impl<'t> Condition<'t> {
    #[inline]
    fn node(self) -> Node<'t> {
        let tuple = self.table.tuple(self.id);
        match tuple[0] {
            tag::ALL => Node::All(&tuple[1..]),
            tag::ANY => Node::Any(&tuple[1..]),
            tag::DEFINED => Node::Defined(self.table.string(tuple[1])),
            tag::UNDEFINED => Node::Undefined(self.table.string(tuple[1])),
            tag::SINCE => Node::Since(Version::ALL[usize::from(tuple[1])]),
            _ => Node::Before(Version::ALL[usize::from(tuple[1])]),
        }
    }

    fn parts(self, ids: &'t [Id]) -> impl Iterator<Item = Condition<'t>> {
        ids.iter().map(move |&id| Condition { id, ..self })
    }

    pub fn holds(self, environment: Environment<'_>) -> bool {
        match self.node() {
            Node::All(ids) => self.parts(ids).all(|part| part.holds(environment)),
            Node::Any(ids) => self.parts(ids).any(|part| part.holds(environment)),
            Node::Defined(name) => (environment.is_defined)(name),
            Node::Undefined(name) => !(environment.is_defined)(name),
            Node::Since(version) => environment.version >= version,
            Node::Before(version) => environment.version < version,
        }
    }

    /// Why the condition does not hold; nothing if it does.
    pub fn missing(self, environment: Environment<'_>) -> Missing<'t> {
        if self.holds(environment) {
            return Missing::default();
        }
        let of_parts = |ids| self.parts(ids).map(|part| part.missing(environment));
        match self.node() {
            Node::All(ids) => of_parts(ids).fold(Missing::default(), Missing::and),
            Node::Any(ids) => of_parts(ids).min_by_key(Missing::cost).unwrap_or_default(),
            Node::Defined(name) => Missing { absent: vec![name], ..Missing::default() },
            Node::Undefined(name) => Missing { present: vec![name], ..Missing::default() },
            Node::Since(version) => Missing { since: Some(version), ..Missing::default() },
            Node::Before(version) => Missing { before: Some(version), ..Missing::default() },
        }
    }

    /// The macros that the condition asks for in `version`, as terms that must all hold. `None` if it cannot hold.
    pub fn needs_in(self, version: Version) -> Option<Vec<String>> {
        let mut terms = match self.node() {
            Node::All(ids) => self.parts(ids).map(|part| part.needs_in(version)).collect::<Option<Vec<_>>>()?.concat(),
            Node::Any(ids) => {
                let mut ways: Vec<_> = self.parts(ids).filter_map(|part| part.needs_in(version)).collect();
                ways.sort_by_key(Vec::len);
                ways.dedup();
                if ways.len() < 2 || ways[0].is_empty() {
                    return ways.into_iter().next();
                }
                vec![format!("({})", ways.iter().map(|way| way.join(" and ")).collect::<Vec<_>>().join(" or "))]
            }
            Node::Defined(name) => vec![name.to_owned()],
            Node::Undefined(name) => vec![format!("not {name}")],
            Node::Since(first) => return (version >= first).then(Vec::new),
            Node::Before(end) => return (version < end).then(Vec::new),
        };
        terms.sort_unstable();
        terms.dedup();
        Some(terms)
    }

    /// The extensions and features that help the condition to hold, sorted.
    pub fn extensions(self) -> Vec<&'t str> {
        let mut names = match self.node() {
            Node::All(ids) | Node::Any(ids) => self.parts(ids).flat_map(Condition::extensions).collect(),
            Node::Defined(name) => vec![name],
            _ => Vec::new(),
        };
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// Version by version: `2.0; 3.0 to 3.1 with __opencl_c_pipes`.
impl fmt::Display for Condition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let needs = Version::ALL.map(|version| (version, self.needs_in(version)));
        let describe = |alike: &[(Version, Option<Vec<String>>)]| {
            let ((first, terms), (last, _)) = (alike.first()?, alike.last()?);
            let versions = match alike.len() {
                1 => first.to_string(),
                all if all == needs.len() => "any version".to_owned(),
                _ => format!("{first} to {last}"),
            };
            let terms = terms.as_ref()?.join(" and ");
            Some(if terms.is_empty() { versions } else { format!("{versions} with {terms}") })
        };
        f.write_str(&needs.chunk_by(|a, b| a.1 == b.1).filter_map(describe).collect::<Vec<_>>().join("; "))
    }
}
