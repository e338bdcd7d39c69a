//! The definition language, as `docs/builtin-definitions.md` describes it.

use std::sync::Arc;

use oxcl_base::{Sources, Span, Version};
use oxcl_defs::{Environment, Item, Meaning, Origin, Table, TypeDefinition, compile};

/// The table, or each error as `line:column: message (help)`.
fn build_on(base: &Table, text: &[u8]) -> Result<Table, Vec<String>> {
    let mut sources = Sources::default();
    let file = sources.add_file("test.cldef".into(), Arc::new(text.to_vec()), Span::NONE).unwrap();
    compile(base, &[(text, sources.file(file).start)], Origin::User).map_err(|errors| {
        let show = |error: oxcl_base::Diagnostic| {
            let at = sources.position(error.span.start).unwrap();
            let help = error.help.map(|help| format!(" ({help})")).unwrap_or_default();
            format!("{}:{}: {}{help}", at.line, at.column, error.message)
        };
        errors.into_iter().map(show).collect()
    })
}

fn build(text: &str) -> Result<Table, Vec<String>> {
    build_on(&Table::EMPTY, format!("oxcl builtins 1 {text}").as_bytes())
}

fn error(text: &str) -> String {
    build(&format!("\n{text}")).unwrap_err().join("\n")
}

/// Each overload of `name`, with its condition.
fn overloads(table: &Table, name: &str) -> Vec<String> {
    let show = |it: oxcl_defs::Overload| {
        format!("{it} [{}]", it.condition()).replace(" [any version]", "").replace("any version with ", "")
    };
    table.lookup(name.as_bytes()).unwrap().overloads().map(show).collect()
}

#[test]
fn a_variable_is_chosen_once_and_a_set_at_each_mention() {
    let table = build("set s = int | float; let v = s; v same(v a, v b); void each(s a, s b);").unwrap();
    assert_eq!(overloads(&table, "same"), ["int same(int, int)", "float same(float, float)"]);
    assert_eq!(overloads(&table, "each").len(), 4);
}

#[test]
fn columns_move_together_and_rows_have_conditions() {
    let table = build("let a, b = char, short | int, long if wide; b widen(a x);").unwrap();
    assert_eq!(overloads(&table, "widen"), ["short widen(char)", "long widen(int) [wide]"]);
}

#[test]
fn patterns_make_names_and_related_types() {
    let table = build(
        "let n = none | 4; let T = float<n>; let U = unsigned_of(T);
         U bits<n>(T x, element_of(T) y, signed_of(T) z, global T *p);",
    )
    .unwrap();
    assert_eq!(overloads(&table, "bits"), ["uint bits(float, float, int, global float *)"]);
    assert_eq!(overloads(&table, "bits4"), ["uint4 bits4(float4, float, int4, global float4 *)"]);
}

#[test]
fn a_related_type_can_be_the_result() {
    let table = build("let T = char2; const unsigned_of(T) f(T x); let n = width_of(T); int<n> g();").unwrap();
    assert_eq!(overloads(&table, "f"), ["uchar2 f(char2)"]);
    assert_eq!(overloads(&table, "g"), ["int2 g()"]);
}

#[test]
fn a_plain_pointer_is_generic_where_it_can_be() {
    let table = build("void f(const int *p);").unwrap();
    let of = |version| match table.lookup(b"f").unwrap().resolve(Environment { version, is_defined: &|_| false }) {
        Some(Item::Functions(overloads)) => overloads.iter().map(ToString::to_string).collect::<Vec<_>>(),
        _ => Vec::new(),
    };
    assert_eq!(of(Version::V1_2), ["void f(const private int *)"]);
    assert_eq!(of(Version::V2_0), ["void f(const generic int *)"]);
    assert_eq!(of(Version::V3_0), ["void f(const private int *)"]);
}

#[test]
fn conditions_nest_and_negate() {
    let table = build("condition c = a or version >= 2.0; if not c { int f() if b; }").unwrap();
    let condition = table.lookup(b"f").unwrap().overloads().next().unwrap().condition();
    let holds =
        |version, defined: &[&str]| condition.holds(Environment { version, is_defined: &|it| defined.contains(&it) });
    assert_eq!(condition.to_string(), "1.0 to 1.2 with b and not a");
    assert!(holds(Version::V1_2, &["b"]));
    assert!(!holds(Version::V2_0, &["b"]) && !holds(Version::V1_2, &["a", "b"]) && !holds(Version::V1_2, &[]));
}

#[test]
fn a_body_has_its_variables_filled_in() {
    let table = build("let n = 2; let T = int<n>; let x = 7; T f(T x) { /* } */ return convert_<T>((T)n + x); }");
    let table = table.unwrap();
    let Meaning::Body(body) = table.lookup(b"f").unwrap().overloads().next().unwrap().meaning() else { panic!() };
    assert_eq!(body.text(), "{ return convert_int2((int2)2 + x); }");
}

#[test]
fn a_later_file_builds_on_the_table() {
    let base = build("type handle_t = opaque if ext; int f(int x);").unwrap();
    let table = build_on(&base, b"oxcl builtins 1 int f(handle_t x);").unwrap();
    assert_eq!(overloads(&table, "f"), ["int f(int)", "int f(handle_t) [ext]"]);
    let again = build_on(&base, b"oxcl builtins 1 long f(int y);").unwrap_err();
    assert!(again[0].starts_with("1:22: 'f(int)' is declared twice"), "{again:?}");
}

#[test]
fn types_constants_and_macros() {
    let table = build(
        "type mode = enum { fast = 1, exact = 2 }; type pair = struct { int a; float b[2]; }; macro M(x) = x + 1;",
    )
    .unwrap();
    let item = |name: &str| table.lookup(name.as_bytes()).unwrap().definitions().next().unwrap().item();
    assert!(matches!(item("exact"), Item::Constant(it) if it.value == 2 && it.enumeration == "mode"));
    assert!(matches!(item("pair"), Item::Type(TypeDefinition::Struct(fields)) if fields[1].length == Some(2)));
    assert!(matches!(item("M"), Item::Macro(it) if it.text == "(x) x + 1"));
}

#[test]
fn a_file_as_people_save_it() {
    let table = build_on(&Table::EMPTY, b"\xef\xbb\xbf// caf\xe9\r\noxcl builtins 1\r\nint f(void);// end").unwrap();
    assert_eq!(overloads(&table, "f"), ["int f()"]);
}

#[test]
fn a_string_may_go_on_in_the_next_line() {
    for line_break in ["\n", "\r\n", "\r"] {
        let string = format!("\"a\\{line_break}b\"");
        let table = build(&format!("int f() {{ return sizeof {string}; }} macro S = {string};")).unwrap();
        let Meaning::Body(body) = table.lookup(b"f").unwrap().overloads().next().unwrap().meaning() else { panic!() };
        assert_eq!(body.text(), "{ return sizeof \"ab\"; }");
        let definition = table.lookup(b"S").unwrap().definitions().next().unwrap();
        assert!(matches!(definition.item(), Item::Macro(it) if it.text == " \"ab\""));
    }
}

#[test]
fn mistakes_are_explained() {
    assert_eq!(error("flaot f();"), "2:1: unknown type 'flaot' (did you mean 'float'?)");
    assert_eq!(error("int f<widht>();"), "2:5: unknown variable 'widht' (did you mean 'widths'?)");
    assert_eq!(error("int f(int);"), "2:10: expected the name of the parameter, found ')'");
    assert_eq!(error("int f(global int x);"), "2:7: only what a pointer points to has an address space");
    assert_eq!(error("let a, b = int;"), "2:12: this row has 1 values, but 2 are needed");
    assert_eq!(error("if a { int f();"), "2:6: this '{' is never closed");
    assert_eq!(error("type f = opaque; int f();"), "2:22: 'f' is already defined as a type");
    assert!(error("int f() if version >= 2.1;").starts_with("2:23: there is no OpenCL C 2.1"));
    assert!(error("float f(float x) = sin;").starts_with("2:18: only oxcl's own definitions can"));
}

#[test]
fn one_mistake_does_not_hide_the_next() {
    assert_eq!(build("int f(; int g(); void h(void x) { ; } int i() int j();").unwrap_err().len(), 3);
}

#[test]
fn the_version_line_is_checked() {
    let first = |text: &[u8]| build_on(&Table::EMPTY, text).unwrap_err().remove(0);
    assert!(first(b"int f();").starts_with("1:1: this is not a builtin definition file"));
    assert!(first(b"oxcl builtins 2").starts_with("1:15: unknown version '2'"));
}

#[test]
fn runaway_files_are_refused() {
    let parameters: Vec<_> = (0..12).map(|index| format!("numbers p{index}")).collect();
    assert!(error(&format!("void f({});", parameters.join(", "))).contains("65,535"));
    assert!(error(&"{".repeat(10_000)).contains("nested more than 64"));
    assert!(error(&format!("let a = none; {} int f<a>();", "let a = <a><a>;".repeat(60))).contains("too many"));
    let doubling = "condition c = (c and a) or (c and b);".repeat(60);
    assert!(error(&format!("condition c = x; {doubling}")).contains("more than 1024 terms"));
}

#[test]
fn no_prefix_of_a_file_panics() {
    let text = include_str!("../../../examples/vendor/acme.cldef").replace("cl_mem_fence_flags", "uint");
    assert!(build_on(&Table::EMPTY, text.as_bytes()).is_ok());
    for end in 0..text.len() {
        if let Err(errors) = build_on(&Table::EMPTY, &text.as_bytes()[..end]) {
            assert!(!errors.is_empty());
        }
    }
}
