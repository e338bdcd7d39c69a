//! The types that builtins take and return, as plain values that the checker turns into its own.

use std::fmt;

use oxcl_base::AddressSpace;

use crate::table::{Id, Table, spelled};

spelled! {
    pub enum Scalar {
        Bool = "bool",
        Char = "char",
        UChar = "uchar",
        Short = "short",
        UShort = "ushort",
        Int = "int",
        UInt = "uint",
        Long = "long",
        ULong = "ulong",
        Half = "half",
        Float = "float",
        Double = "double",
        /// `uint` or `ulong`, as the target has it.
        Size = "size_t",
        /// `int` or `long`, as the target has it.
        Ptrdiff = "ptrdiff_t",
    }
}

impl Scalar {
    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long | Self::Ptrdiff)
    }

    /// The signed and the unsigned integer type of this size.
    pub(crate) fn integers(self) -> (Scalar, Scalar) {
        match self {
            Self::Bool | Self::Char | Self::UChar => (Self::Char, Self::UChar),
            Self::Short | Self::UShort | Self::Half => (Self::Short, Self::UShort),
            Self::Int | Self::UInt | Self::Float => (Self::Int, Self::UInt),
            Self::Long | Self::ULong | Self::Double => (Self::Long, Self::ULong),
            Self::Size | Self::Ptrdiff => (Self::Ptrdiff, Self::Size),
        }
    }
}

spelled! {
    pub enum Image {
        D1 = "image1d_t",
        D1Array = "image1d_array_t",
        D1Buffer = "image1d_buffer_t",
        D2 = "image2d_t",
        D2Array = "image2d_array_t",
        D2Depth = "image2d_depth_t",
        D2ArrayDepth = "image2d_array_depth_t",
        D2Msaa = "image2d_msaa_t",
        D2ArrayMsaa = "image2d_array_msaa_t",
        D2MsaaDepth = "image2d_msaa_depth_t",
        D2ArrayMsaaDepth = "image2d_array_msaa_depth_t",
        D3 = "image3d_t",
    }
}

spelled! {
    pub enum Access {
        ReadOnly = "read_only",
        WriteOnly = "write_only",
        ReadWrite = "read_write",
    }
}

/// A type whose values only builtins can look into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opaque<'t> {
    Sampler,
    Event,
    ClkEvent,
    Queue,
    ReserveId,
    /// An extension's own, such as `intel_sub_group_avc_mce_payload_t`.
    Vendor(&'t str),
}

impl<'t> Opaque<'t> {
    const STANDARD: [Opaque<'static>; 5] =
        [Opaque::Sampler, Opaque::Event, Opaque::ClkEvent, Opaque::Queue, Opaque::ReserveId];

    pub fn name(self) -> &'t str {
        match self {
            Self::Sampler => "sampler_t",
            Self::Event => "event_t",
            Self::ClkEvent => "clk_event_t",
            Self::Queue => "queue_t",
            Self::ReserveId => "reserve_id_t",
            Self::Vendor(name) => name,
        }
    }
}

/// A type without its pointer. Typedefs such as `cl_mem_fence_flags` are already resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base<'t> {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Atomic(Scalar),
    Image(Image, Access),
    Opaque(Opaque<'t>),
    /// An enumeration or a structure: the table's entry of this name defines it.
    Named(&'t str),
}

/// What a pointer says of the object that it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub space: AddressSpace,
    pub is_const: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type<'t> {
    pub base: Base<'t>,
    /// Set for a pointer to `base`.
    pub pointer: Option<Pointer>,
}

/// What a type's name stands for.
#[derive(Clone, Debug)]
pub enum TypeDefinition<'t> {
    /// A typedef.
    Alias(Type<'t>),
    /// Its underlying type is `uint`. Its constants are entries of their own.
    Enum,
    Struct(Vec<Field<'t>>),
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'t> {
    pub name: &'t str,
    pub ty: Type<'t>,
    /// Set for an array.
    pub length: Option<u16>,
}

pub(crate) const SPACES: [(&str, AddressSpace); 5] = [
    ("private", AddressSpace::Private),
    ("global", AddressSpace::Global),
    ("constant", AddressSpace::Constant),
    ("local", AddressSpace::Local),
    ("generic", AddressSpace::Generic),
];

/// A type's tuple is `(tag, detail, detail, pointer)`.
pub(crate) mod tag {
    pub const VOID: u16 = 0;
    pub const NUMBER: u16 = 1;
    pub const ATOMIC: u16 = 2;
    pub const IMAGE: u16 = 3;
    pub const OPAQUE: u16 = 4;
    pub const NAMED: u16 = 5;

    /// The last number is 0, or one more than the address space's index in `SPACES` with these flags.
    pub const CONST: u16 = 8;
    pub const VOLATILE: u16 = 16;
}

impl<'t> Type<'t> {
    #[inline]
    pub(crate) fn decode(table: &'t Table, id: Id) -> Self {
        let &[kind, first, second, pointer] = table.tuple(id) else { unreachable!("a type has four numbers") };
        let base = match kind {
            tag::VOID => Base::Void,
            tag::NUMBER if second == 1 => Base::Scalar(Scalar::decode(first)),
            tag::NUMBER => Base::Vector(Scalar::decode(first), second as u8),
            tag::ATOMIC => Base::Atomic(Scalar::decode(first)),
            tag::IMAGE => Base::Image(Image::decode(first), Access::decode(second)),
            tag::OPAQUE => {
                let name = table.string(first);
                Base::Opaque(Opaque::STANDARD.into_iter().find(|it| it.name() == name).unwrap_or(Opaque::Vendor(name)))
            }
            _ => Base::Named(table.string(first)),
        };
        let pointer = (pointer != 0).then(|| Pointer {
            space: SPACES[usize::from(pointer % tag::CONST) - 1].1,
            is_const: pointer & tag::CONST != 0,
            is_volatile: pointer & tag::VOLATILE != 0,
        });
        Self { base, pointer }
    }

    /// The scalar that this type is made of or points to.
    pub fn element(self) -> Option<Scalar> {
        match self.base {
            Base::Scalar(scalar) | Base::Vector(scalar, _) | Base::Atomic(scalar) => Some(scalar),
            _ => None,
        }
    }
}

impl fmt::Display for Base<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => f.write_str("void"),
            Self::Scalar(scalar) => f.write_str(scalar.name()),
            Self::Vector(scalar, width) => write!(f, "{}{width}", scalar.name()),
            Self::Atomic(scalar) => write!(f, "atomic_{}", scalar.name()),
            Self::Image(image, access) => write!(f, "{} {}", access.name(), image.name()),
            Self::Opaque(opaque) => f.write_str(opaque.name()),
            Self::Named(name) => f.write_str(name),
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Pointer { space, is_const, is_volatile }) = self.pointer else { return self.base.fmt(f) };
        let qualifier = |present, word| if present { word } else { "" };
        write!(f, "{}{}{space} {} *", qualifier(is_const, "const "), qualifier(is_volatile, "volatile "), self.base)
    }
}
