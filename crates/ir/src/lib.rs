//! oxcl's intermediate representation: typed SSA with address spaces, vectors and unexpanded builtins.
//!
//! A [`Module`] owns interned [`Types`] and [`Constants`], globals and functions. A function's [`Body`] is a graph
//! of blocks, which may be irreducible. Everything is named by a 32-bit id.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

mod body;
mod builder;
mod cfg;
mod constant;
pub mod eval;
mod inst;
mod interner;
mod interpret;
mod link;
mod loops;
mod module;
pub mod opt;
mod reach;
mod text;
mod types;
mod verify;

pub use body::{Block, BlockData, Body, Case, Inst, LoopHint, Slot, SlotData, Terminator, Value, ValueKind};
pub use builder::Builder;
pub use cfg::{Cfg, Dominators};
pub use constant::{Const, ConstKind, Constants};
pub use inst::{Access, Align, BinaryOp, CastOp, CompareOp, ConvertOp, Flags, Incoming, InstData, Op, UnaryOp};
pub use interpret::{Argument, Fault, Interpreter, NdRange, UNDEFINED_BYTE};
pub use link::{link, undefined_symbols};
pub use loops::{Loop, Loops};
pub use module::{
    ArgInfo, AsmId, FuncId, Function, FunctionFlags, Global, GlobalId, InlineAsm, Kernel, Linkage, Module, Param,
    ParamFlags, VecTypeHint,
};
pub use opt::optimize;
pub use oxcl_base::intrinsic::{Effect, Group, GroupMode, Rounding, memory};
pub use oxcl_base::{AddressSpace, Intrinsic};
pub use reach::{Reach, Uses};
pub use text::{ParseError, parse, print};
pub use types::{AccessMode, Image, ImageDim, StructData, StructId, Type, TypeKind, Types};
pub use verify::{VerifyError, verify, verify_body};
