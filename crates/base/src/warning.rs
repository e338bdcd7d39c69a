//! Every warning, under clang's option name where clang has the warning, and the options that control them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Ignored,
    Warning,
    Error,
}

/// What turns a warning on when no option names it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Error,
    On,
    /// On, and a use of an extension to the language.
    Extension,
    Pedantic,
    Off,
}

macro_rules! warnings {
    ($($variant:ident = $name:literal, $start:ident, [$($group:literal),*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Warning { $($variant),* }

        /// Each warning with its name, its default and the groups that include it.
        const TABLE: &[(Warning, &str, Start, &[&str])] = &[$((Warning::$variant, $name, Start::$start, &[$($group),*])),*];
    };
}

warnings! {
    // The command line and the preprocessor.
    BuiltinMacroRedefined = "builtin-macro-redefined", Extension, [];
    C23Extensions = "c23-extensions", Extension, ["c2x-extensions"];
    C99Extensions = "c99-extensions", Extension, [];
    ExtraTokens = "extra-tokens", Extension, ["endif-labels"];
    IgnoredPragmas = "ignored-pragmas", On, ["pragmas"];
    IncludeNextOutsideHeader = "include-next-outside-header", On, [];
    InvalidPpToken = "invalid-pp-token", Extension, [];
    Multichar = "multichar", On, ["all", "most"];
    NullCharacter = "null-character", On, [];
    PragmaMessages = "#pragma-messages", On, [];
    PragmaOnceOutsideHeader = "pragma-once-outside-header", On, [];
    Trigraphs = "trigraphs", On, ["all", "most"];
    Undef = "undef", Off, [];
    UnicodeWhitespace = "unicode-whitespace", Extension, [];
    UnknownEscapeSequence = "unknown-escape-sequence", Extension, [];
    WarningDirective = "#warnings", On, ["cpp"];
    MacroRedefined = "macro-redefined", Extension, [];
    UnknownPragmas = "unknown-pragmas", Off, ["all", "most"];
    UnknownWarningOption = "unknown-warning-option", On, [];

    // What LLVM says.
    Backend = "backend-plugin", On, ["pass-failed"];

    // Those that clang lacks.
    DivergentBarrier = "divergent-barrier", Off, ["opencl"];
    DoubleLiteral = "double-literal", Off, ["opencl"];
    Recursion = "recursion", Off, ["opencl", "all"];

    // Builtins and extensions.
    Assume = "assume", On, [];
    AtomicMemoryOrdering = "atomic-memory-ordering", On, [];
    ExtensionPragma = "extension-pragma", Off, [];
    Format = "format", On, ["all", "most"];
    FormatExtraArgs = "format-extra-args", On, ["format", "all", "most"];
    FormatInsufficientArgs = "format-insufficient-args", On, ["format", "all", "most"];
    FormatInvalidSpecifier = "format-invalid-specifier", On, ["format", "all", "most"];
    FormatZeroLength = "format-zero-length", On, ["format", "all", "most"];

    // The language.
    ArrayBounds = "array-bounds", On, [];
    CompareDistinctPointerTypes = "compare-distinct-pointer-types", Extension, [];
    ConditionalTypeMismatch = "conditional-type-mismatch", Extension, [];
    DiscardsQualifiers = "incompatible-pointer-types-discards-qualifiers", Extension, ["incompatible-pointer-types"];
    DivisionByZero = "division-by-zero", On, ["div-by-zero"];
    DuplicateDeclSpecifier = "duplicate-decl-specifier", On, [];
    ExcessInitializers = "excess-initializers", Extension, [];
    Extension = "language-extension", Extension, [];
    ExtraSemi = "extra-semi", Pedantic, [];
    GnuDesignator = "gnu-designator", Extension, ["gnu"];
    IgnoredAttributes = "ignored-attributes", On, ["attributes"];
    ImplicitInt = "implicit-int", Error, ["all", "most"];
    ImplicitlyUnsignedLiteral = "implicitly-unsigned-literal", Extension, [];
    IncompatiblePointerTypes = "incompatible-pointer-types", Error, [];
    IntConversion = "int-conversion", Error, ["conversion"];
    LiteralRange = "literal-range", On, [];
    Narrowing = "c++11-narrowing", Error, ["narrowing"];
    MissingDeclarations = "missing-declarations", Extension, [];
    OpenclUnsupportedRgba = "opencl-unsupported-rgba", Extension, [];
    Parentheses = "parentheses", On, ["all"];
    PointerIntegerCompare = "pointer-integer-compare", Extension, [];
    PointerSign = "pointer-sign", Extension, [];
    PointerTypeMismatch = "pointer-type-mismatch", Extension, [];
    ReturnMismatch = "return-mismatch", Error, ["return-type"];
    UnknownAttributes = "unknown-attributes", On, ["attributes"];
    Pedantic = "pedantic", Pedantic, [];

    // Valid code that is likely a mistake.
    BitwiseOpParentheses = "bitwise-op-parentheses", Off, ["parentheses", "all"];
    ChainedComparison = "parentheses", Error, [];
    ConstantConversion = "constant-conversion", On, ["conversion"];
    DanglingElse = "dangling-else", On, ["parentheses", "all"];
    DeprecatedDeclarations = "deprecated-declarations", On, ["deprecated"];
    EmptyBody = "empty-body", On, [];
    ExternInitializer = "extern-initializer", On, [];
    FloatConversion = "float-conversion", Off, ["conversion"];
    ImplicitFloatConversion = "implicit-float-conversion", Off, ["conversion"];
    ImplicitIntConversion = "implicit-int-conversion", Off, ["conversion"];
    IntToPointerCast = "int-to-pointer-cast", On, [];
    LiteralConversion = "literal-conversion", On, ["conversion"];
    LogicalNotParentheses = "logical-not-parentheses", On, ["parentheses", "all"];
    LogicalOpParentheses = "logical-op-parentheses", Off, ["parentheses", "all"];
    MissingPrototypes = "missing-prototypes", Off, [];
    PointerToIntCast = "pointer-to-int-cast", On, [];
    ReturnType = "return-type", On, ["all", "most"];
    SelfAssign = "self-assign", Off, ["all", "most"];
    Shadow = "shadow", Off, ["shadow-all"];
    ShiftOpParentheses = "shift-op-parentheses", On, ["parentheses", "all"];
    Shorten64To32 = "shorten-64-to-32", Off, ["conversion", "implicit-int-conversion"];
    SignCompare = "sign-compare", Off, ["extra"];
    SignConversion = "sign-conversion", Off, ["conversion"];
    Switch = "switch", On, ["all"];
    TypedefRedefinition = "typedef-redefinition", Extension, [];
    Uninitialized = "uninitialized", Off, ["all", "most"];
    UnusedButSetVariable = "unused-but-set-variable", Off, ["unused", "all", "most"];
    UnusedComparison = "unused-comparison", On, ["unused-value", "unused", "all", "most"];
    UnusedFunction = "unused-function", Off, ["unused", "all", "most"];
    UnusedLabel = "unused-label", Off, ["unused", "all", "most"];
    UnusedParameter = "unused-parameter", Off, ["extra"];
    UnusedResult = "unused-result", On, ["unused-value", "unused", "all", "most"];
    UnusedValue = "unused-value", On, ["unused", "all", "most"];
    UnusedVariable = "unused-variable", Off, ["unused", "all", "most"];
    Visibility = "visibility", On, [];
}

impl Warning {
    /// The name after `-W`.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn is_error_by_default(self) -> bool {
        TABLE[self as usize].2 == Start::Error
    }

    /// Every name that may follow `-W`, groups included.
    pub fn option_names() -> impl Iterator<Item = &'static str> {
        TABLE.iter().flat_map(|(_, name, _, groups)| std::iter::once(name).chain(*groups)).copied()
    }
}

#[derive(Clone, Copy)]
struct Setting {
    enabled: bool,
    /// `None` follows `-Werror`.
    is_error: Option<bool>,
}

/// The level of each warning. `#pragma clang diagnostic push` clones it.
#[derive(Clone)]
pub struct WarningLevels {
    settings: [Setting; TABLE.len()],
    /// `-w`.
    pub silent: bool,
    /// `-Werror`.
    all_errors: bool,
    /// Set while a system header is being read.
    pub in_system_header: bool,
}

impl Default for WarningLevels {
    fn default() -> Self {
        let settings = std::array::from_fn(|index| {
            let start = TABLE[index].2;
            let enabled = !matches!(start, Start::Off | Start::Pedantic);
            Setting { enabled, is_error: (start == Start::Error).then_some(true) }
        });
        Self { settings, silent: false, all_errors: false, in_system_header: false }
    }
}

impl WarningLevels {
    #[inline]
    pub fn level(&self, warning: Warning) -> Level {
        let Setting { enabled, is_error } = self.settings[warning as usize];
        let is_error = is_error.unwrap_or(self.all_errors);
        // `-w` silences everything but what is an error by default.
        let silenced =
            (self.silent || self.in_system_header) && !(is_error && TABLE[warning as usize].2 == Start::Error);
        match (enabled && !silenced, is_error) {
            (false, _) => Level::Ignored,
            (true, false) => Level::Warning,
            (true, true) => Level::Error,
        }
    }

    /// Applies what follows `-W`, such as `all`, `no-shadow` or `error=shadow`. False if it names no warning.
    pub fn apply(&mut self, option: &str) -> bool {
        if let "error" | "no-error" = option {
            self.all_errors = option == "error";
            true
        } else if let Some(name) = option.strip_prefix("error=") {
            self.change(name, |setting| *setting = Setting { enabled: true, is_error: Some(true) })
        } else if let Some(name) = option.strip_prefix("no-error=") {
            self.change(name, |setting| setting.is_error = Some(false))
        } else if let Some(name) = option.strip_prefix("no-") {
            self.change(name, |setting| setting.enabled = false)
        } else {
            self.change(option, |setting| setting.enabled = true)
        }
    }

    /// `-pedantic-errors`.
    pub fn refuse_extensions(&mut self) {
        for (setting, &(_, _, start, _)) in self.settings.iter_mut().zip(TABLE) {
            if matches!(start, Start::Extension | Start::Pedantic) {
                *setting = Setting { enabled: true, is_error: Some(true) };
            }
        }
    }

    fn change(&mut self, option: &str, edit: impl Fn(&mut Setting)) -> bool {
        let mut known = matches!(option, "all" | "extra" | "most");
        for (setting, &(_, name, start, groups)) in self.settings.iter_mut().zip(TABLE) {
            let pedantic = option == "pedantic" && start == Start::Pedantic;
            if name == option || groups.contains(&option) || option == "everything" || pedantic {
                edit(setting);
                known = true;
            }
        }
        known
    }
}
