//! The text form of the IR, which `docs/ir.md` describes. It keeps all of a module but its source spans and what is
//! unreachable within a body, and printing what was parsed gives the same text again.

mod lex;
mod parse;
mod parse_body;
mod print;
mod print_body;

use oxcl_base::MathOptions;
pub use parse::{ParseError, parse};
pub use print::print;
pub(crate) use print::type_text;
pub(crate) use print_body::line_text;

use crate::{AccessMode, AddressSpace, ImageDim, Linkage, Rounding, TypeKind};

/// The keyword for each value of a small enumeration, shared by the printer and the parser.
type Words<T> = [(T, &'static str)];

const SPACES: &Words<AddressSpace> = &[
    (AddressSpace::Private, "private"),
    (AddressSpace::Global, "global"),
    (AddressSpace::Constant, "constant"),
    (AddressSpace::Local, "local"),
    (AddressSpace::Generic, "generic"),
];

const LINKAGES: &Words<Linkage> = &[
    (Linkage::Internal, "internal"),
    (Linkage::Exported, "exported"),
    (Linkage::Imported, "imported"),
    (Linkage::LinkOnce, "link_once"),
];

const ACCESS_MODES: &Words<AccessMode> = &[
    (AccessMode::ReadOnly, "read_only"),
    (AccessMode::WriteOnly, "write_only"),
    (AccessMode::ReadWrite, "read_write"),
];

const IMAGES: &Words<ImageDim> = &[
    (ImageDim::D1, "image1d"),
    (ImageDim::D2, "image2d"),
    (ImageDim::D3, "image3d"),
    (ImageDim::Buffer, "image_buffer"),
];

const ROUNDINGS: &Words<Rounding> =
    &[(Rounding::NearestEven, "rte"), (Rounding::TowardZero, "rtz"), (Rounding::Up, "rtp"), (Rounding::Down, "rtn")];

const PLAIN_TYPES: &Words<TypeKind> = &[
    (TypeKind::Void, "void"),
    (TypeKind::Bool, "bool"),
    (TypeKind::Int(8), "i8"),
    (TypeKind::Int(16), "i16"),
    (TypeKind::Int(32), "i32"),
    (TypeKind::Int(64), "i64"),
    (TypeKind::Float(16), "f16"),
    (TypeKind::Float(32), "f32"),
    (TypeKind::Float(64), "f64"),
    (TypeKind::Sampler, "sampler"),
    (TypeKind::Event, "event"),
    (TypeKind::ClkEvent, "clk_event"),
    (TypeKind::Queue, "queue"),
    (TypeKind::ReserveId, "reserve_id"),
];

fn word_for<T: PartialEq>(words: &Words<T>, value: T) -> &'static str {
    words.iter().find(|(known, _)| *known == value).map_or("?", |&(_, word)| word)
}

fn math_options(math: &mut MathOptions) -> [(&mut bool, &'static str); 8] {
    [
        (&mut math.single_precision_constant, "single_precision_constant"),
        (&mut math.denorms_are_zero, "denorms_are_zero"),
        (&mut math.correctly_rounded_divide_sqrt, "correctly_rounded_divide_sqrt"),
        (&mut math.mad_enable, "mad_enable"),
        (&mut math.no_signed_zeros, "no_signed_zeros"),
        (&mut math.unsafe_math, "unsafe_math"),
        (&mut math.finite_math_only, "finite_math_only"),
        (&mut math.fast_relaxed_math, "fast_relaxed_math"),
    ]
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}
