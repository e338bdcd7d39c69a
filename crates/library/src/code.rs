//! The bytes in which the build hands routines to the driver. Nobody stores them, so they have no version.
//!
//! Numbers are LEB128, and enumerations are places in their `ALL`.
//!
//! | Part | Layout |
//! |---|---|
//! | archive | count, then each routine's offset, as 32-bit words in the order of the names; the routines |
//! | routine | name, `FunctionFlags`, shape, length, result type, parameter types, slot types, blocks |
//! | block | count of instructions, each a tag, a type and its fields; then a terminator |
//! | operand | an index and a kind in one number; a constant's type and value follow it |
//!
//! Blocks come in reverse postorder, and instructions are numbered through them.

/// Declares the values of one tag.
macro_rules! tags {
    ($(#[$meta:meta])* $module:ident: $($name:ident)*) => {
        $(#[$meta])*
        pub mod $module {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Order { $($name,)* }
            $(pub const $name: usize = Order::$name as usize;)*
        }
    };
}

tags! {
    /// A `LANEWISE` routine is one block of scalar code, which serves vectors as it is. A `STRAIGHT` one is one block.
    #[allow(dead_code, reason = "the decoder names only two")]
    shape: LANEWISE STRAIGHT BRANCHING
}
tags!(ty: SCALAR VECTOR POINTER);
tags!(operand: INST PARAM SLOT CONSTANT);
tags!(constant: BITS ZERO UNDEF AGGREGATE);
tags!(terminator: JUMP BRANCH SWITCH RETURN RETURN_VALUE UNREACHABLE);
tags!(inst: PHI UNARY BINARY COMPARE SELECT CONVERT CAST OFFSET LOAD STORE COPY EXTRACT INSERT SHUFFLE CONSTRUCT SPLAT
    CALL INTRINSIC);

pub const OPERAND_KINDS: usize = 4;

pub const SPACES: [oxcl_ir::AddressSpace; 5] = {
    use oxcl_ir::AddressSpace::*;
    [Private, Global, Constant, Local, Generic]
};
