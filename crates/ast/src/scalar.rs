//! The arithmetic types.

/// `long long` and `long double` are reserved in OpenCL. Programs that use them mean 64 bits, and get them.
/// Only C++ has the wide characters, and tells `long double` from `double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Char16,
    WChar,
    Char32,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Half,
    Float,
    Double,
    LongDouble,
}

use Scalar::*;

impl Scalar {
    pub const ALL: [Scalar; 19] = [
        Bool, Char, SChar, UChar, Short, UShort, Char16, WChar, Char32, Int, UInt, Long, ULong, LongLong, ULongLong,
        Half, Float, Double, LongDouble,
    ];

    #[inline]
    pub fn is_float(self) -> bool {
        self >= Half
    }

    /// `bool` included.
    #[inline]
    pub fn is_integer(self) -> bool {
        self < Half
    }

    #[inline]
    pub fn is_signed_integer(self) -> bool {
        matches!(self, Char | SChar | Short | WChar | Int | Long | LongLong)
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        match self {
            Bool | Char | SChar | UChar => 1,
            Short | UShort | Char16 | Half => 2,
            WChar | Char32 | Int | UInt | Float => 4,
            Long | ULong | LongLong | ULongLong | Double | LongDouble => 8,
        }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    /// The conversion rank of C99 6.3.1.1, continued through the floating types.
    #[inline]
    pub fn rank(self) -> u8 {
        [0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9][self as usize]
    }

    /// The integer promotions.
    #[inline]
    pub fn promoted(self) -> Scalar {
        if self == Char32 { UInt } else { self.max(Int) }
    }

    pub fn to_unsigned(self) -> Scalar {
        match self {
            Char | SChar => UChar,
            Short => UShort,
            Int => UInt,
            Long => ULong,
            LongLong => ULongLong,
            other => other,
        }
    }

    /// The signed integer of the same size: the element of a vector comparison's result.
    pub fn mask(self) -> Scalar {
        match self.bytes() {
            1 => Char,
            2 => Short,
            4 => Int,
            _ => Long,
        }
    }

    /// Brings an integer into this type's range, extended to 64 bits by its signedness.
    #[inline]
    pub fn wrap(self, value: u64) -> u64 {
        let unused = 64 - self.bits();
        match self {
            Bool => u64::from(value != 0),
            _ if self.is_signed_integer() => ((value << unused) as i64 >> unused) as u64,
            _ => value << unused >> unused,
        }
    }

    /// The OpenCL spelling.
    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            Char => "char",
            SChar => "signed char",
            UChar => "uchar",
            Short => "short",
            UShort => "ushort",
            Int => "int",
            UInt => "uint",
            Long => "long",
            ULong => "ulong",
            LongLong => "long long",
            ULongLong => "unsigned long long",
            Half => "half",
            Float => "float",
            Double => "double",
            LongDouble => "long double",
            Char16 => "char16_t",
            WChar => "wchar_t",
            Char32 => "char32_t",
        }
    }
}
