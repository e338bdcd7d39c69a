//! A module: its globals and functions, and what linkers and drivers need to know about them.

use bitflags::bitflags;
use oxcl_base::{AddressSpace, Arena, MathOptions, Span, Target, id};

use crate::{AccessMode, Align, Body, Const, ConstKind, Constants, Type, Types};

id!(pub struct GlobalId);
id!(pub struct FuncId);
id!(pub struct AsmId);

#[derive(Clone)]
pub struct Module {
    pub types: Types,
    pub constants: Constants,
    /// Back ends write only the globals and functions that a kernel or an export reaches.
    pub globals: Arena<GlobalId, Global>,
    pub functions: Arena<FuncId, Function>,
    pub asms: Arena<AsmId, InlineAsm>,
    /// The floating-point mode of the whole module. What one instruction may do is in its own flags.
    pub math: MathOptions,
}

impl Module {
    pub fn new(target: &Target) -> Self {
        let (constants, globals, functions, asms, math) = Default::default();
        Self { types: Types::new(target), constants, globals, functions, asms, math }
    }

    pub fn add_global(&mut self, global: Global) -> GlobalId {
        self.globals.push_and_get_key(global)
    }

    pub fn add_function(&mut self, function: Function) -> FuncId {
        self.functions.push_and_get_key(function)
    }

    /// A pointer to the global, with the global's own type and address space.
    pub fn global_address(&mut self, global: GlobalId) -> Const {
        let ty = self.types.pointer(self.globals[global].ty, self.globals[global].space);
        self.constants.intern(ty, ConstKind::Address { global, offset: 0 })
    }

    /// The operand that names a block's kernel to the enqueue intrinsics.
    pub fn function_reference(&mut self, function: FuncId) -> Const {
        let ty = self.types.pointer(Type::I8, AddressSpace::Generic);
        self.constants.intern(ty, ConstKind::Function(function))
    }

    /// The functions that have a [reference](Self::function_reference): the kernels of blocks.
    pub fn enqueued_functions(&self) -> impl Iterator<Item = FuncId> {
        let named = |id| if let ConstKind::Function(function) = self.constants[id] { Some(function) } else { None };
        self.constants.ids().filter_map(named)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Defined here, and seen by no other module.
    Internal,
    Exported,
    /// Defined in another module: it has no body or initialiser.
    Imported,
    /// Defined here and perhaps, identically, in other modules. It is dropped if nothing uses it.
    LinkOnce,
}

/// A variable at program scope, a `static` or `local` one of a function, or a string literal.
#[derive(Clone, Debug)]
pub struct Global {
    /// The symbol. That of an internal global may be empty and need not be unique.
    pub name: String,
    pub ty: Type,
    pub space: AddressSpace,
    pub align: Align,
    /// It is never written.
    pub constant: bool,
    pub linkage: Linkage,
    /// `None` for an import and in local memory.
    pub init: Option<Const>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// The symbol, mangled if it needs to be.
    pub name: String,
    pub params: Vec<Param>,
    pub result: Type,
    /// `ZERO_EXTEND` or `SIGN_EXTEND`.
    pub result_flags: ParamFlags,
    pub linkage: Linkage,
    pub flags: FunctionFlags,
    /// Set for a kernel, which only the host calls: where the source calls one, lowering makes a plain copy.
    pub kernel: Option<Box<Kernel>>,
    /// Keys and values that only one target understands, such as `amdgpu-flat-work-group-size`.
    pub target_attributes: Vec<(String, String)>,
    /// `None` for an import, and while a pass has taken it out to work on it.
    pub body: Option<Body>,
    pub span: Span,
}

impl Function {
    /// How the name of a kernel starts that constructs program-scope objects (C++ for OpenCL, "Global constructors").
    pub const STARTUP_PREFIX: &str = "_GLOBAL__sub_I_";

    /// Whether this kernel must run once, on one work-item, before any other.
    pub fn is_startup(&self) -> bool {
        self.kernel.is_some() && self.params.is_empty() && self.name.starts_with(Self::STARTUP_PREFIX)
    }

    /// A function with no attributes and, as yet, no body.
    pub fn new(name: impl Into<String>, params: Vec<Param>, result: Type, linkage: Linkage) -> Self {
        let (result_flags, flags, kernel, target_attributes, body, span) = Default::default();
        Self { name: name.into(), params, result, result_flags, linkage, flags, kernel, target_attributes, body, span }
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u16 {
        /// Declared `inline`: a hint.
        const INLINE = 1;
        const ALWAYS_INLINE = 1 << 1;
        const NO_INLINE = 1 << 2;
        /// It touches no memory that the caller can see.
        const CONST = 1 << 3;
        /// It writes no memory that the caller can see.
        const PURE = 1 << 4;
        /// It may reach a barrier or a collective.
        const CONVERGENT = 1 << 5;
        const NO_RETURN = 1 << 6;
        /// Its source forbids contraction, by `#pragma OPENCL FP_CONTRACT OFF` or `-ffp-contract=off`.
        const NO_CONTRACT = 1 << 7;
        /// A definition in another module replaces this one.
        const WEAK = 1 << 8;
        /// `__attribute__((optnone))`.
        const NO_OPTIMIZE = 1 << 9;
        /// `__attribute__((noduplicate))`.
        const NO_DUPLICATE = 1 << 10;
        /// A builtin that a library has. Its body is an offer, which only the LLVM writer may take or leave.
        const LIBRARY = 1 << 14;
        /// The library's `sqrt`, whose calls say how accurate it must be.
        const SQUARE_ROOT = 1 << 15;
    }
}

#[derive(Clone, Debug)]
pub struct Param {
    /// For people to read; it may be empty.
    pub name: String,
    pub ty: Type,
    pub flags: ParamFlags,
    /// The alignment of what a pointer points to.
    pub align: Option<Align>,
}

impl Param {
    pub fn new(ty: Type) -> Self {
        Self { name: String::new(), ty, flags: ParamFlags::empty(), align: None }
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParamFlags: u8 {
        /// A private pointer to an aggregate, of which the call makes a copy for the callee.
        const BY_VALUE = 1;
        /// A pointer to where the result goes.
        const STRUCT_RETURN = 1 << 1;
        const NO_ALIAS = 1 << 2;
        /// Nothing is written through this pointer.
        const READ_ONLY = 1 << 3;
        const ZERO_EXTEND = 1 << 4;
        const SIGN_EXTEND = 1 << 5;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// One for each parameter, or none at all for the kernel of a block.
    pub args: Vec<ArgInfo>,
    pub required_work_group_size: Option<[u32; 3]>,
    pub work_group_size_hint: Option<[u32; 3]>,
    pub vec_type_hint: Option<VecTypeHint>,
    pub required_sub_group_size: Option<u32>,
    /// The work-group size divides the global size.
    pub uniform_work_group_size: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VecTypeHint {
    pub ty: Type,
    pub signed: bool,
}

/// What `clGetKernelArgInfo` tells, beside the name and address space that the [`Param`] has.
#[derive(Clone, Debug, Default)]
pub struct ArgInfo {
    /// As the source spells it, without qualifiers: `float4*`.
    pub type_name: String,
    /// The same with typedefs resolved.
    pub base_type_name: String,
    /// For an image or a pipe.
    pub access: Option<AccessMode>,
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
    pub is_pipe: bool,
}

impl ArgInfo {
    /// As `kernel_arg_type_qual` lists them, in SPIR-V and in LLVM's metadata.
    pub fn qualifiers(&self) -> String {
        let words = [
            (self.is_restrict, "restrict"),
            (self.is_const, "const"),
            (self.is_volatile, "volatile"),
            (self.is_pipe, "pipe"),
        ];
        words.iter().filter(|it| it.0).map(|it| it.1).collect::<Vec<_>>().join(" ")
    }
}

#[derive(Clone, Debug)]
pub struct InlineAsm {
    /// In LLVM's syntax, as are the constraints. Several outputs come back as one struct.
    pub template: String,
    pub constraints: String,
    pub has_side_effects: bool,
}
