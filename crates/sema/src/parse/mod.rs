//! Recursive descent over the grammar of C99, annex A.2, with OpenCL's and GNU's additions.

mod asm;
mod attribute;
mod declaration;
mod declarator;
mod enumeration;
mod expression;
mod pragma;
mod primary;
mod record;
mod specifiers;
mod statement;

pub(crate) use attribute::{Attribute, AttributeKind, is_known_attribute};
pub(crate) use declaration::Statements;
pub(crate) use declarator::{Declarator, Naming};
pub(crate) use expression::{Arguments, infix};
pub(crate) use pragma::Pragmas;
pub(crate) use specifiers::{Place, Specifiers, StorageClass};
