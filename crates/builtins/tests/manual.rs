//! Keeps the tables of `docs/languages.md` current. Each follows a line `<!-- table: NAME -->`.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
};

use oxcl_base::{Extensions, Language, Target, Version};
use oxcl_builtins::STANDARD;
use oxcl_defs::{Definition, Environment, Kind, Meaning};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/languages.md");
const NEWEST: Language = Language { version: Version::V3_1, cxx: false };

fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | ")));
    format!("| {} |\n|{}\n{}", heading.join(" | "), "---|".repeat(N), rows.collect::<String>())
}

fn languages() -> String {
    let is_first = |&(index, (_, language)): &(usize, _)| Language::NAMES[..index].iter().all(|it| it.1 != language);
    let row = |(_, (_, language)): (usize, (&str, Language))| {
        let names = Language::NAMES.iter().filter(|it| it.1 == language).map(|(name, _)| format!("`{name}`"));
        let extensions = Extensions::of(&Target::default(), language);
        let is_defined = |name: &str| extensions.supports(name) || (language.cxx && name == "__OPENCL_CPP_VERSION__");
        let environment = Environment { version: language.version, is_defined: &is_defined };
        let functions: Vec<_> = STANDARD
            .entries()
            .filter(|it| it.kind() == Kind::Function && !it.is_compilers_own() && it.is_available(environment))
            .collect();
        let overloads = functions.iter().flat_map(|it| it.overloads()).filter(|it| it.condition().holds(environment));
        [
            names.collect::<Vec<_>>().join(", "),
            language.to_string(),
            functions.len().to_string(),
            overloads.count().to_string(),
        ]
    };
    let rows = Language::NAMES.into_iter().enumerate().filter(is_first).map(row);
    table(["`-cl-std=`", "Language", "Builtin functions", "Overloads"], rows)
}

fn dependencies() -> String {
    let row = |feature| {
        let mut alone = Extensions::of(&Target::default(), NEWEST);
        alone.set("all", false);
        alone.set(feature, true);
        let needs: Vec<_> = alone.unmet_dependencies().map(|(_, needed)| format!("`{needed}`")).collect();
        (!needs.is_empty()).then(|| [format!("`{feature}`"), needs.join(", ")])
    };
    table(["Feature", "Needs"], Extensions::known().filter_map(row))
}

/// For each extension and feature, the functions of which a `chosen` definition depends on it.
fn functions(chosen: impl Fn(Definition<'_>) -> bool) -> BTreeMap<&'static str, BTreeSet<&'static str>> {
    let mut functions = BTreeMap::<_, BTreeSet<_>>::new();
    for entry in STANDARD.entries().filter(|entry| entry.kind() == Kind::Function && !entry.is_compilers_own()) {
        for definition in entry.definitions().filter(|&definition| chosen(definition)) {
            for extension in definition.condition().extensions() {
                functions.entry(extension).or_default().insert(entry.name());
            }
        }
    }
    functions
}

/// The shortest name, and how many others there are.
fn summary(names: Option<&BTreeSet<&str>>) -> String {
    match (names.map_or(0, BTreeSet::len), names.into_iter().flatten().min_by_key(|name| name.len())) {
        (_, None) => String::new(),
        (1, Some(only)) => format!("`{only}`"),
        (count, Some(shortest)) => format!("`{shortest}` and {} more", count - 1),
    }
}

fn extensions() -> String {
    let functions = functions(|_| true);
    let evergreen = Target { cpu: Some("cypress".to_owned()), ..Target::from_triple("r600").unwrap() };
    let targets = [
        ("amdgcn", Target::from_triple("amdgcn-amd-amdhsa").unwrap()),
        ("r600", evergreen),
        ("nvptx", Target::from_triple("nvptx64").unwrap()),
    ];
    let row = |name| {
        let language = Language { version: Version::V3_0, cxx: false };
        let has = targets.iter().filter(|(_, target)| Extensions::of(target, language).supports(name));
        [
            format!("`{name}`"),
            Extensions::since(name).unwrap().to_string(),
            Extensions::core_since(name).map(|version| version.to_string()).unwrap_or_default(),
            has.map(|&(target, _)| target).collect::<Vec<_>>().join(", "),
            summary(functions.get(name)),
        ]
    };
    let mut names: Vec<_> = Extensions::known().collect();
    names.sort_by_key(|name| (name.starts_with("__"), *name));
    table(["Name", "From", "In the language from", "GPU targets", "Adds overloads of"], names.into_iter().map(row))
}

fn function_table(functions: BTreeMap<&str, BTreeSet<&str>>, is_listed: impl Fn(&str) -> bool) -> String {
    let listed = functions.iter().filter(|(name, _)| name.starts_with("cl_") && is_listed(name));
    table(["Name", "Functions"], listed.map(|(name, functions)| [format!("`{name}`"), summary(Some(functions))]))
}

fn without_spirv() -> String {
    let is_refused = |definition: Definition<'_>| {
        definition.overloads().next().is_some_and(|overload| matches!(overload.meaning(), Meaning::LibraryOnly))
    };
    let mostly_refused = |name: &str| {
        let (refused, other) = (functions(is_refused), functions(|definition| !is_refused(definition)));
        refused.get(name).map_or(0, BTreeSet::len) > other.get(name).map_or(0, BTreeSet::len)
    };
    function_table(functions(is_refused), mostly_refused)
}

#[test]
fn the_page_on_languages_is_current() {
    let page = fs::read_to_string(PAGE).unwrap();
    let mut current = String::new();
    let mut lines = page.lines().peekable();
    while let Some(line) = lines.next() {
        current += line;
        current.push('\n');
        let Some(name) = line.strip_prefix("<!-- table: ").and_then(|rest| rest.strip_suffix(" -->")) else { continue };
        while lines.next_if(|line| line.starts_with('|')).is_some() {}
        current += &match name {
            "languages" => languages(),
            "dependencies" => dependencies(),
            "extensions" => extensions(),
            "others" => function_table(functions(|_| true), |name| !Extensions::is_known(name)),
            "without SPIR-V" => without_spirv(),
            _ => panic!("there is no table '{name}'"),
        };
    }
    if env::var_os("OXCL_UPDATE_DOCS").is_some() {
        return fs::write(PAGE, current).unwrap();
    }
    assert!(page.lines().eq(current.lines()), "run OXCL_UPDATE_DOCS=1 cargo test -p oxcl-builtins");
}
