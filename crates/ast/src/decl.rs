//! Functions and variables. All the declarations of one entity share one node.

use oxcl_base::{List, Name, Span, id};
use oxcl_defs::OverloadId;

use crate::{ExprId, Origin, QualType, StmtId};

id!(pub struct FunctionId);
id!(pub struct VarId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// `static`, or no linkage at all.
    Internal,
    External,
    /// An `inline` definition. It serves the calls in this unit, and is not offered to other units.
    Inline,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u32 {
        const KERNEL = 1 << 0;
        /// Its symbol is mangled: `overloadable`, as the library's functions are.
        const OVERLOADABLE = 1 << 1;
        /// Declared `inline`.
        const INLINE_HINT = 1 << 2;
        const ALWAYS_INLINE = 1 << 3;
        const NO_INLINE = 1 << 4;
        const NO_RETURN = 1 << 5;
        const CONST = 1 << 6;
        const PURE = 1 << 7;
        const CONVERGENT = 1 << 8;
        const NO_DUPLICATE = 1 << 9;
        const WEAK = 1 << 10;
        /// `__attribute__((used))`: emitted even if nothing calls it.
        const KEEP = 1 << 11;
        const OPT_NONE = 1 << 12;
        /// Some expression names it.
        const REFERENCED = 1 << 13;
        /// A body has been checked, even if it was not kept.
        const DEFINED = 1 << 14;
        /// The function of a block literal. Its first parameter is a `generic void *` to the captures.
        const BLOCK = 1 << 15;
        const CONSTEXPR = 1 << 16;

    }
}

/// Every function that is not `Free` has `this` as its first parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// A static member too.
    #[default]
    Free,
    Method,
    Constructor,
    Destructor,
    Conversion,
}

pub struct Function {
    pub name: Name,
    /// The name in the definition, or else in the first declaration.
    pub span: Span,
    /// A function type, or an error.
    pub ty: QualType,
    /// Of the definition, or else of the first declaration. Empty for a builtin without a body.
    pub params: List<VarId>,
    pub body: Option<StmtId>,
    pub linkage: Linkage,
    pub flags: FunctionFlags,
    /// From `__asm("label")`: the exact symbol.
    pub symbol: Option<Name>,
    pub attributes: Vec<KernelAttribute>,
    /// The number of labels, `case` labels included: each `LabelId` of the body is below it.
    pub labels: u32,
    /// The overload of the builtin table that it stands for.
    pub builtin: Option<OverloadId>,
    pub role: Role,
    /// The base class that an inherited constructor comes from.
    pub inherited_from: Option<crate::RecordId>,
    /// In C++, its type as written: without `this`, and with any `auto` left as it is.
    pub declared: QualType,
    pub origin: Origin,
}

impl Function {
    pub fn new(name: Name, span: Span, ty: QualType, linkage: Linkage, flags: FunctionFlags) -> Self {
        let (params, body, symbol, attributes, labels, builtin, role, origin) = Default::default();
        Self {
            name,
            span,
            ty,
            params,
            body,
            linkage,
            flags,
            symbol,
            attributes,
            labels,
            builtin,
            role,
            inherited_from: None,
            declared: ty,
            origin,
        }
    }

    pub fn is_kernel(&self) -> bool {
        self.flags.contains(FunctionFlags::KERNEL)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum KernelAttribute {
    RequiredWorkGroupSize([u32; 3]),
    WorkGroupSizeHint([u32; 3]),
    VecTypeHint(QualType),
    RequiredSubGroupSize(u32),
    /// Minimum and maximum.
    AmdgpuFlatWorkGroupSize(u32, u32),
    AmdgpuWavesPerEu(u32, Option<u32>),
    AmdgpuNumSgpr(u32),
    AmdgpuNumVgpr(u32),
    AmdgpuMaxNumWorkGroups([u32; 3]),
    /// `__attribute__((target("...")))`.
    Target(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Automatic,
    Parameter,
    /// One object for the program, or for the work-group: variables at program scope, `static` ones, and a
    /// kernel's `local` and `constant` ones.
    Static,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct VarFlags: u16 {
        /// Not just an `extern` declaration. Without an initialiser, a static variable is zero unless it is `local`.
        const DEFINED = 1 << 0;
        /// Some expression names it.
        const REFERENCED = 1 << 1;
        const WEAK = 1 << 2;
        /// `__attribute__((used))`.
        const KEEP = 1 << 3;
        /// `__attribute__((unused))`.
        const MAYBE_UNUSED = 1 << 4;
        /// Its declaration was wrong, so its uses are not checked.
        const INVALID = 1 << 5;
        const CONSTEXPR = 1 << 6;
        /// A static variable that is initialised as the program runs, so it is written even if it is `const`.
        const DYNAMIC = 1 << 7;
        /// Its symbol is mangled.
        const MANGLED = 1 << 8;
        /// In a template, its value depends on the parameters. A parameter then stands for a whole pack.
        const DEPENDENT = 1 << 9;
        /// The name of a lambda's `name = value`, which stands for a field of the closure.
        const INIT_CAPTURE = 1 << 10;
    }
}

#[derive(Clone, Copy)]
pub struct Var {
    /// Empty for an unnamed parameter or a temporary.
    pub name: Name,
    pub span: Span,
    /// With its address space.
    pub ty: QualType,
    pub storage: Storage,
    pub linkage: Linkage,
    pub flags: VarFlags,
    /// A prvalue of the variable's type. That of a static variable is an `ExprKind::Constant`, except for a
    /// sampler (`Cast::IntToSampler` of an `ExprKind::Int`) and a block (`ExprKind::Block`).
    pub init: Option<ExprId>,
    /// From `aligned`.
    pub align: Option<u32>,
    /// From `__asm("label")`.
    pub symbol: Option<Name>,
    /// The function that it is declared in.
    pub owner: Option<FunctionId>,
    /// What destroys a temporary: see `ExprKind::Cleanups`.
    pub cleanup: Option<ExprId>,
    pub origin: Origin,
}

impl Var {
    pub fn new(name: Name, span: Span, ty: QualType, storage: Storage) -> Self {
        let (init, align, symbol, owner, cleanup, origin) = Default::default();
        Self {
            name,
            span,
            ty,
            storage,
            linkage: Linkage::Internal,
            flags: VarFlags::DEFINED,
            init,
            align,
            symbol,
            owner,
            cleanup,
            origin,
        }
    }
}
