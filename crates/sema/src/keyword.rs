//! The keywords of each language.

use oxcl_ast::{Access, Image, ImageDim};
use oxcl_base::{AddressSpace, NameMap, Session, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    // What may begin a type name.
    Void,
    Bool,
    Char,
    Short,
    Int,
    Long,
    Half,
    Float,
    Double,
    Signed,
    Unsigned,
    /// A type of C or of clang that OpenCL C leaves out.
    UnsupportedType,
    Struct,
    Union,
    Enum,
    Typeof,
    AutoType,
    /// An index into `IMAGES`.
    Image(u8),
    Pipe,
    Const,
    Volatile,
    Restrict,
    Nullability,
    Global,
    Local,
    Constant,
    Private,
    Generic,
    Access(Access),
    Attribute,

    // What else may begin a declaration.
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
    ThreadLocal,
    Inline,
    Noreturn,
    Kernel,
    Alignas,
    StaticAssert,

    // Statements.
    If,
    Else,
    While,
    Do,
    For,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Goto,
    Return,
    Asm,

    // Expressions.
    Sizeof,
    Alignof,
    VecStep,
    True,
    False,
    Extension,
    FunctionName,
    Selection,
    AsType,
    ConvertVector,
    Offsetof,
    TypesCompatible,
    ChooseExpr,

    Cxx(crate::cxx::Keyword),
}

use Keyword as K;

impl Keyword {
    pub fn begins_type(self) -> bool {
        use Keyword::*;
        matches!(self, Void | Bool | Char | Short | Int | Long | Half | Float | Double | Signed | Unsigned)
            || matches!(self, UnsupportedType | Struct | Union | Enum | Typeof | AutoType | Image(_) | Pipe)
            || self.is_qualifier()
            || matches!(self, Cxx(keyword) if keyword.begins_type())
    }

    pub fn is_qualifier(self) -> bool {
        matches!(self, K::Const | K::Volatile | K::Restrict | K::Nullability | K::Access(_) | K::Attribute)
            || self.space().is_some()
    }

    pub fn begins_declaration(self) -> bool {
        use Keyword::*;
        self.begins_type()
            || matches!(self, Typedef | Extern | Static | Auto | Register | ThreadLocal)
            || matches!(self, Inline | Noreturn | Kernel | Alignas | StaticAssert)
            || matches!(self, Cxx(keyword) if keyword.begins_declaration())
    }

    pub fn space(self) -> Option<AddressSpace> {
        Some(match self {
            K::Global => AddressSpace::Global,
            K::Local => AddressSpace::Local,
            K::Constant => AddressSpace::Constant,
            K::Private => AddressSpace::Private,
            K::Generic => AddressSpace::Generic,
            _ => return None,
        })
    }
}

const COMMON: &[(Keyword, &[&str])] = &[
    (K::Void, &["void"]),
    (K::Bool, &["bool", "_Bool"]),
    (K::Char, &["char"]),
    (K::Short, &["short"]),
    (K::Int, &["int"]),
    (K::Long, &["long"]),
    (K::Half, &["half", "__fp16", "_Float16"]),
    (K::Float, &["float"]),
    (K::Double, &["double"]),
    (K::Signed, &["signed", "__signed", "__signed__"]),
    (K::Unsigned, &["unsigned"]),
    (K::UnsupportedType, &["_Complex", "_Imaginary", "__int128", "__float128", "__bf16", "_BitInt"]),
    (K::Struct, &["struct"]),
    (K::Union, &["union"]),
    (K::Enum, &["enum"]),
    (K::Typeof, &["typeof", "__typeof", "__typeof__"]),
    (K::AutoType, &["__auto_type"]),
    (K::Const, &["const", "__const", "__const__"]),
    (K::Volatile, &["volatile", "__volatile", "__volatile__"]),
    (K::Restrict, &["__restrict", "__restrict__"]),
    (K::Nullability, &["_Nonnull", "_Nullable", "_Null_unspecified"]),
    (K::Global, &["global", "__global"]),
    (K::Local, &["local", "__local"]),
    (K::Constant, &["constant", "__constant"]),
    (K::Private, &["private", "__private"]),
    (K::Generic, &["generic", "__generic"]),
    (K::Access(Access::ReadOnly), &["read_only", "__read_only"]),
    (K::Access(Access::WriteOnly), &["write_only", "__write_only"]),
    (K::Access(Access::ReadWrite), &["read_write", "__read_write"]),
    (K::Attribute, &["__attribute__", "__attribute"]),
    (K::Typedef, &["typedef"]),
    (K::Extern, &["extern"]),
    (K::Static, &["static"]),
    (K::Auto, &["auto"]),
    (K::Register, &["register"]),
    (K::ThreadLocal, &["_Thread_local", "__thread"]),
    (K::Inline, &["inline", "__inline", "__inline__"]),
    (K::Noreturn, &["_Noreturn"]),
    (K::Kernel, &["kernel", "__kernel"]),
    (K::Alignas, &["_Alignas"]),
    (K::StaticAssert, &["_Static_assert"]),
    (K::If, &["if"]),
    (K::Else, &["else"]),
    (K::While, &["while"]),
    (K::Do, &["do"]),
    (K::For, &["for"]),
    (K::Switch, &["switch"]),
    (K::Case, &["case"]),
    (K::Default, &["default"]),
    (K::Break, &["break"]),
    (K::Continue, &["continue"]),
    (K::Goto, &["goto"]),
    (K::Return, &["return"]),
    (K::Asm, &["__asm", "__asm__"]),
    (K::Sizeof, &["sizeof"]),
    (K::Alignof, &["_Alignof", "__alignof", "__alignof__"]),
    (K::VecStep, &["vec_step"]),
    (K::True, &["true"]),
    (K::False, &["false"]),
    (K::Extension, &["__extension__"]),
    (K::FunctionName, &["__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"]),
    (K::Selection, &["_Generic"]),
    (K::AsType, &["__builtin_astype"]),
    (K::ConvertVector, &["__builtin_convertvector"]),
    (K::Offsetof, &["__builtin_offsetof"]),
    (K::TypesCompatible, &["__builtin_types_compatible_p"]),
    (K::ChooseExpr, &["__builtin_choose_expr"]),
];

const C_ONLY: &[(Keyword, &[&str])] = &[(K::Restrict, &["restrict"])];

const fn image(dim: ImageDim, arrayed: bool, depth: bool, multisampled: bool) -> Image {
    Image { dim, arrayed, depth, multisampled, access: Access::ReadOnly }
}

pub(crate) const IMAGES: [(&str, Image); 12] = [
    ("image1d_t", image(ImageDim::D1, false, false, false)),
    ("image1d_array_t", image(ImageDim::D1, true, false, false)),
    ("image1d_buffer_t", image(ImageDim::Buffer, false, false, false)),
    ("image2d_t", image(ImageDim::D2, false, false, false)),
    ("image2d_array_t", image(ImageDim::D2, true, false, false)),
    ("image2d_depth_t", image(ImageDim::D2, false, true, false)),
    ("image2d_array_depth_t", image(ImageDim::D2, true, true, false)),
    ("image2d_msaa_t", image(ImageDim::D2, false, false, true)),
    ("image2d_array_msaa_t", image(ImageDim::D2, true, false, true)),
    ("image2d_msaa_depth_t", image(ImageDim::D2, false, true, true)),
    ("image2d_array_msaa_depth_t", image(ImageDim::D2, true, true, true)),
    ("image3d_t", image(ImageDim::D3, false, false, false)),
];

/// Whether `name` is one of the builtins that take a type, for `__has_builtin`.
pub(crate) fn is_builtin(name: &[u8]) -> bool {
    name.starts_with(b"__builtin_") && COMMON.iter().any(|(_, spellings)| spellings[0].as_bytes() == name)
}

pub(crate) fn table(session: &mut Session) -> NameMap<Option<Keyword>> {
    let mut table = NameMap::default();
    let own = if session.options.language.cxx { crate::cxx::KEYWORDS } else { C_ONLY };
    let mut add = |spelling: &str, keyword| *table.get_mut(session.names.intern(spelling.as_bytes())) = Some(keyword);
    for &(keyword, spellings) in COMMON.iter().chain(own) {
        spellings.iter().for_each(|spelling| add(spelling, keyword));
    }
    for (index, (spelling, _)) in (0..).zip(IMAGES) {
        add(spelling, K::Image(index));
    }
    if session.options.language.version >= Version::V2_0 {
        add("pipe", K::Pipe);
    }
    table
}
