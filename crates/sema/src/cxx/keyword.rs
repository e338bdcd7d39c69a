//! The keywords that C++ adds.

use oxcl_ast::Scalar;

use super::{SpecifierWords as W, check::CastKind};
use crate::keyword::Keyword as K;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    // What may begin a type name.
    Auto,
    Character(Scalar),
    Class,
    Decltype,
    Typename,

    // What else may begin a declaration.
    Namespace,
    Specifier(W),
    Template,
    Using,
    Virtual,

    Cast(CastKind),
    Catch,
    Delete,
    DynamicCast,
    New,
    Noexcept,
    Nullptr,
    Operator,
    Protected,
    Public,
    This,
    Throw,
    Try,
    Typeid,
}

use Keyword::*;

impl Keyword {
    pub fn begins_type(self) -> bool {
        matches!(self, Auto | Character(_) | Class | Decltype | Typename)
    }

    pub fn begins_declaration(self) -> bool {
        self.begins_type() || matches!(self, Namespace | Specifier(_) | Template | Using | Virtual)
    }
}

pub(crate) const KEYWORDS: &[(K, &[&str])] = &[
    (K::Alignas, &["alignas"]),
    (K::Alignof, &["alignof"]),
    (K::Asm, &["asm"]),
    (K::StaticAssert, &["static_assert"]),
    (K::ThreadLocal, &["thread_local"]),
    (K::Cxx(Auto), &["auto"]),
    (K::Cxx(Character(Scalar::WChar)), &["wchar_t"]),
    (K::Cxx(Character(Scalar::Char16)), &["char16_t"]),
    (K::Cxx(Character(Scalar::Char32)), &["char32_t"]),
    (K::Cxx(Class), &["class"]),
    (K::Cxx(Decltype), &["decltype", "__decltype"]),
    (K::Cxx(Typename), &["typename"]),
    (K::Cxx(Namespace), &["namespace"]),
    (K::Cxx(Specifier(W::CONSTEXPR)), &["constexpr"]),
    (K::Cxx(Specifier(W::EXPLICIT)), &["explicit"]),
    (K::Cxx(Specifier(W::FRIEND)), &["friend"]),
    (K::Cxx(Specifier(W::MUTABLE)), &["mutable"]),
    (K::Cxx(Template), &["template"]),
    (K::Cxx(Using), &["using"]),
    (K::Cxx(Virtual), &["virtual"]),
    (K::Cxx(Cast(CastKind::AddressSpace)), &["addrspace_cast"]),
    (K::Cxx(Cast(CastKind::Const)), &["const_cast"]),
    (K::Cxx(Cast(CastKind::Reinterpret)), &["reinterpret_cast"]),
    (K::Cxx(Cast(CastKind::Static)), &["static_cast"]),
    (K::Cxx(Catch), &["catch"]),
    (K::Cxx(Delete), &["delete"]),
    (K::Cxx(DynamicCast), &["dynamic_cast"]),
    (K::Cxx(New), &["new"]),
    (K::Cxx(Noexcept), &["noexcept"]),
    (K::Cxx(Nullptr), &["nullptr", "__nullptr", "__null"]),
    (K::Cxx(Operator), &["operator"]),
    (K::Cxx(Protected), &["protected"]),
    (K::Cxx(Public), &["public"]),
    (K::Cxx(This), &["this"]),
    (K::Cxx(Throw), &["throw"]),
    (K::Cxx(Try), &["try"]),
    (K::Cxx(Typeid), &["typeid"]),
];
