//! What a builtin means, so that no later stage has to know it by name.

use oxcl_base::Intrinsic;

use crate::{
    Overload,
    table::{Id, Table, spelled},
};

#[derive(Clone, Debug)]
pub enum Meaning<'t> {
    /// A call is this operation on these operands.
    Operation(Operation<'t>, Vec<Operand>),
    /// An OpenCL C function body, to be checked when the overload is first called.
    Body(Body<'t>),
    /// A call to a function of the mangled name, which something else will provide.
    Import,
    /// A standard function that only some drivers' own libraries provide. SPIR-V output refuses it.
    LibraryOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation<'t> {
    Intrinsic(Intrinsic),
    Primitive(Primitive),
    /// The LLVM intrinsic with this full name.
    Llvm(&'t str),
}

spelled! {
    /// Operations that lowering spells out in instructions.
    pub enum Primitive {
        /// `(x, [rounding])`, to the result's type.
        Convert = "convert",
        ConvertSaturated = "convert_sat",
        Equal = "feq",
        NotEqual = "fne",
        Less = "flt",
        LessOrEqual = "fle",
        Greater = "fgt",
        GreaterOrEqual = "fge",
        LessOrGreater = "flessgreater",
        Ordered = "fordered",
        Unordered = "funordered",
        /// `(pointer, value)`, not atomically.
        Store = "store",
        /// `(pointer, pointer to expected, desired, success order, failure order, scope)`, as in C11.
        CompareExchange = "compare_exchange",
        /// `(to, from, bytes)`, giving `to`.
        Copy = "copy",
        /// `(to, byte, bytes)`, giving `to`.
        Fill = "fill",
        Unreachable = "unreachable",
        /// `(a, b, lane...)`. Lanes are constants, numbered through `a` and on through `b`; -1 is any value.
        ShuffleVector = "shuffle_vector",
        /// `(a, b, pointer)` on any integer types: stores the exact result, wrapped, and tells whether that changed it.
        AddOverflow = "add_overflow",
        SubOverflow = "sub_overflow",
        MulOverflow = "mul_overflow",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The argument at this position.
    Argument(u16),
    /// That scalar argument, in as many lanes as the result has.
    Splat(u16),
    /// Whether that argument is not zero.
    NotZero(u16),
    /// Whether each lane of that argument is negative.
    Negative(u16),
    /// An `i32`.
    Constant(u16),
    /// This number, in the result's type.
    SplatConstant(u16),
    /// That argument, which must be a constant expression.
    Immediate(u16),
    /// A `bool`: 0 or 1.
    Truth(u16),
    /// Any value of the result's type.
    Undefined,
}

impl Operand {
    pub(crate) fn encode(self) -> [Id; 2] {
        match self {
            Self::Argument(index) => [0, index],
            Self::Splat(index) => [1, index],
            Self::NotZero(index) => [2, index],
            Self::Negative(index) => [3, index],
            Self::Constant(value) => [4, value],
            Self::SplatConstant(value) => [5, value],
            Self::Immediate(index) => [6, index],
            Self::Truth(value) => [7, value],
            Self::Undefined => [8, 0],
        }
    }

    fn decode(&[kind, value]: &[Id; 2]) -> Self {
        let kinds = [
            Self::Argument,
            Self::Splat,
            Self::NotZero,
            Self::Negative,
            Self::Constant,
            Self::SplatConstant,
            Self::Immediate,
            Self::Truth,
        ];
        kinds.get(usize::from(kind)).map_or(Self::Undefined, |make| make(value))
    }
}

spelled! {
    /// The ways of checking a call that no list of overloads can describe.
    pub enum Check {
        /// The detail is the intrinsic.
        Pipe = "pipe",
        WorkGroupPipe = "work_group_pipe",
        SubGroupPipe = "sub_group_pipe",
        EnqueueKernel = "enqueue_kernel",
        /// The detail is the intrinsic.
        KernelQuery = "kernel_query",
        /// The detail is the intrinsic.
        ToAddressSpace = "to_address_space",
        Printf = "printf",
        /// `__opencl_atomic_*`; the detail is the rest of the name.
        Atomic = "atomic",
        /// `__builtin_*`; the detail is the rest of the name.
        Compiler = "compiler",
    }
}

/// The first number of a meaning's tuple.
pub(crate) mod tag {
    pub const IMPORT: u16 = 0;
    pub const LIBRARY_ONLY: u16 = 1;
    /// `template, value...`: all strings.
    pub const BODY: u16 = 2;
    /// This and the next two go on `operation, (kind, value)...`. Without operands, the arguments are the operands.
    pub const INTRINSIC: u16 = 3;
    pub const PRIMITIVE: u16 = 4;
    pub const LLVM: u16 = 5;
}

/// In a body's template, this character and the next stand for the value whose index is the next's code.
pub(crate) const PLACEHOLDER: char = '\n';

#[derive(Clone, Copy, Debug)]
pub struct Body<'t> {
    table: &'t Table,
    strings: &'t [Id],
}

impl Body<'_> {
    /// `{ ... }` on one line, without comments. It uses no macros; `Overload::family` has the parameters' names.
    pub fn text(self) -> String {
        let mut text = String::new();
        let mut template = self.table.string(self.strings[0]).chars();
        while let Some(character) = template.next() {
            match character {
                PLACEHOLDER => {
                    text.extend(template.next().map(|index| self.table.string(self.strings[1 + index as usize])));
                }
                _ => text.push(character),
            }
        }
        text
    }
}

impl<'t> Meaning<'t> {
    pub(crate) fn decode(table: &'t Table, id: Id, overload: Overload<'t>) -> Self {
        let tuple = table.tuple(id);
        let operation = match tuple[0] {
            tag::IMPORT => return Self::Import,
            tag::LIBRARY_ONLY => return Self::LibraryOnly,
            tag::BODY => return Self::Body(Body { table, strings: &tuple[1..] }),
            tag::INTRINSIC => Operation::Intrinsic(Intrinsic::ALL[usize::from(tuple[1])]),
            tag::PRIMITIVE => Operation::Primitive(Primitive::decode(tuple[1])),
            _ => Operation::Llvm(table.string(tuple[1])),
        };
        let operands = match tuple[2..].as_chunks().0 {
            [] => (0..overload.parameters().len() as u16).map(Operand::Argument).collect(),
            listed => listed.iter().map(Operand::decode).collect(),
        };
        Self::Operation(operation, operands)
    }
}
