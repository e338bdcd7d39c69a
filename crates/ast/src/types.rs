//! Interned types. Each keeps the user's spelling beside its canonical form.

use oxcl_base::{AddressSpace, Arena, List, Name, Pool, Span, Target, id};
use rustc_hash::FxHashMap;

use crate::{
    Argument, Namespace, NamespaceId, Origin, QualType, Qualifiers, Scalar, Template, TemplateId, Term, TermId, VarId,
};

id!(pub struct RecordId);
id!(pub struct FieldId);
id!(pub struct EnumId);
id!(pub struct AliasId);

/// What a type is, seen through typedefs. The types inside it keep their spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Error,
    Void,
    Scalar(Scalar),
    Vector(Scalar, u16),
    Pointer(QualType),
    /// The element is unqualified: its qualifiers are the array's. See [`Types::element`].
    Array(QualType, Option<u64>),
    Function(Signature),
    Record(RecordId),
    Enum(EnumId),
    /// Laid out like the type that it holds.
    Atomic(QualType),
    Image(Image),
    Opaque(Opaque),
    Pipe(QualType, Access),
    /// A block with this function type. Its value is a generic pointer to its captures.
    Block(QualType),
    /// Laid out like a pointer. Variables, fields and results have such types, but no prvalue: it is a pointer.
    Reference(QualType, Reference),
    /// To a member of the first type in a class of the second. Its value is the member's offset plus one.
    MemberPointer(QualType, QualType),
    /// The type of `nullptr`.
    NullPointer,
    Dependent(TermId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reference {
    LValue,
    RValue,
}

/// What stands after the parameters of a method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Receiver {
    pub qualifiers: Qualifiers,
    pub reference: Option<Reference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: QualType,
    /// Adjusted and unqualified. Equal lists are one list, so signatures compare by value.
    pub params: List<QualType>,
    pub variadic: bool,
    pub receiver: Receiver,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageDim {
    D1,
    D2,
    D3,
    Buffer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub dim: ImageDim,
    pub arrayed: bool,
    pub depth: bool,
    pub multisampled: bool,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opaque {
    Sampler,
    Event,
    ClkEvent,
    Queue,
    ReserveId,
    /// An opaque type that a definition file declares.
    Vendor(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u32,
}

pub struct Record {
    pub name: Name,
    /// The first typedef of an unnamed record, which names it for linkage and in messages.
    pub typedef_name: Name,
    pub span: Span,
    pub is_union: bool,
    pub fields: Vec<FieldId>,
    /// `None` until the definition is complete.
    pub layout: Option<Layout>,
    /// Some field, at any depth, is `const`, so the whole cannot be assigned.
    pub has_const_field: bool,
    pub origin: Origin,
    /// The bytes that belong to it even as a base class, if that is fewer than its size. Only these are copied.
    pub data_size: Option<u64>,
    /// Its copy constructor or destructor is not trivial, so it cannot travel as bytes.
    pub stays_in_place: bool,
    /// The declared type of a lambda's `operator()`.
    pub lambda: Option<QualType>,
}

impl Record {
    pub fn new(name: Name, span: Span, is_union: bool) -> Self {
        let (fields, layout, has_const_field, origin, data_size, stays_in_place, lambda) = Default::default();
        let typedef_name = Name::EMPTY;
        Self {
            name,
            typedef_name,
            span,
            is_union,
            fields,
            layout,
            has_const_field,
            origin,
            data_size,
            stays_in_place,
            lambda,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Field {
    /// Empty for an anonymous struct or union, and for padding bits.
    pub name: Name,
    pub span: Span,
    pub ty: QualType,
    pub record: RecordId,
    /// The position in `Record::fields`.
    pub index: u32,
    /// In bytes. In a packed record it may be below the alignment of `ty`.
    pub offset: u64,
    pub bits: Option<BitField>,
    /// In a block's captures, the variable that this field copies.
    pub captures: Option<VarId>,
    /// A base class, which has no name. Other fields may lie within it, past its `Record::data_size`.
    pub is_base: bool,
}

/// `width` bits from bit `start` of the bytes at the field's offset. A packed one may touch nine bytes.
#[derive(Clone, Copy)]
pub struct BitField {
    pub start: u8,
    pub width: u8,
}

impl BitField {
    /// The bytes from the field's offset to its end.
    pub fn bytes(self) -> u64 {
        (u64::from(self.start) + u64::from(self.width)).div_ceil(8)
    }
}

pub struct Enum {
    pub name: Name,
    pub typedef_name: Name,
    pub span: Span,
    /// `None` until the definition is complete.
    pub underlying: Option<Scalar>,
    pub enumerators: Vec<(Name, i128)>,
    /// `enum class`.
    pub is_scoped: bool,
    pub origin: Origin,
}

impl Enum {
    pub fn new(name: Name, span: Span) -> Self {
        let (underlying, enumerators, is_scoped, origin) = Default::default();
        Self { name, typedef_name: Name::EMPTY, span, underlying, enumerators, is_scoped, origin }
    }
}

/// A typedef.
pub struct Alias {
    pub name: Name,
    pub span: Span,
    pub ty: QualType,
    /// From `aligned` on this typedef or on one that it names.
    pub align: Option<u32>,
}

struct Entry {
    kind: TypeKind,
    canonical: QualType,
    alias: Option<AliasId>,
    /// The levels of pointer, array and function, which bound recursion over the type.
    depth: u32,
    is_dependent: bool,
}

pub struct Types {
    pub records: Arena<RecordId, Record>,
    pub fields: Arena<FieldId, Field>,
    pub enums: Arena<EnumId, Enum>,
    pub aliases: Arena<AliasId, Alias>,
    /// Classes are then spelled without `struct`.
    pub is_cxx: bool,
    pub namespaces: Arena<NamespaceId, Namespace>,
    pub templates: Arena<TemplateId, Template>,
    pub(crate) terms: Arena<TermId, Term>,
    pub(crate) interned_terms: FxHashMap<Term, TermId>,
    /// The arguments that a dependent specialisation was first written with, where defaults were added to them.
    pub written_arguments: FxHashMap<Term, List<Argument>>,
    pub(crate) argument_lists: Pool<Argument>,
    pub(crate) interned_arguments: FxHashMap<Box<[Argument]>, List<Argument>>,
    pub(crate) target: Target,
    entries: Vec<Entry>,
    interned: FxHashMap<TypeKind, QualType>,
    lists: Pool<QualType>,
    interned_lists: FxHashMap<Box<[QualType]>, List<QualType>>,
}

impl Types {
    pub fn new(target: &Target) -> Self {
        let fixed = Scalar::ALL.map(TypeKind::Scalar).into_iter().chain([TypeKind::Void, TypeKind::Error]);
        let entry =
            |(index, kind)| Entry { kind, canonical: QualType::new(index), alias: None, depth: 0, is_dependent: false };
        Self {
            records: Arena::new(),
            fields: Arena::new(),
            enums: Arena::new(),
            aliases: Arena::new(),
            is_cxx: false,
            namespaces: Arena::new(),
            templates: Arena::new(),
            terms: Arena::new(),
            interned_terms: FxHashMap::default(),
            written_arguments: FxHashMap::default(),
            argument_lists: Pool::default(),
            interned_arguments: FxHashMap::default(),
            target: target.clone(),
            entries: fixed.enumerate().map(entry).collect(),
            interned: FxHashMap::default(),
            lists: Pool::default(),
            interned_lists: FxHashMap::default(),
        }
    }

    /// Once this is true, new types come back as errors, and the checker must stop.
    pub fn is_full(&self) -> bool {
        self.entries.len() == QualType::MAX_TYPES
    }

    fn push(&mut self, entry: Entry) -> QualType {
        if self.is_full() {
            return QualType::ERROR;
        }
        self.entries.push(entry);
        QualType::new(self.entries.len() - 1)
    }

    /// A type that is built from an error is an error.
    pub fn intern(&mut self, kind: TypeKind) -> QualType {
        match kind {
            TypeKind::Scalar(scalar) => return QualType::scalar(scalar),
            TypeKind::Void => return QualType::VOID,
            TypeKind::Error => return QualType::ERROR,
            _ => {}
        }
        if let Some(&known) = self.interned.get(&kind) {
            return known;
        }
        let (mut depth, mut is_error, mut is_dependent) = (0, false, matches!(kind, TypeKind::Dependent(_)));
        let canonical_kind = self.map_parts(kind, |types, part| {
            depth = depth.max(types.depth(part) + 1);
            is_error |= part.is_error();
            is_dependent |= types.is_dependent(part);
            types.canonical(part)
        });
        if is_error {
            return QualType::ERROR;
        }
        let canonical =
            if canonical_kind == kind { QualType::new(self.entries.len()) } else { self.intern(canonical_kind) };
        let ty = self.push(Entry { kind, canonical, alias: None, depth, is_dependent });
        self.interned.insert(kind, ty);
        ty
    }

    /// `kind` with each type directly inside it replaced.
    fn map_parts(&mut self, kind: TypeKind, mut map: impl FnMut(&mut Self, QualType) -> QualType) -> TypeKind {
        match kind {
            TypeKind::Pointer(pointee) => TypeKind::Pointer(map(self, pointee)),
            TypeKind::Array(element, len) => TypeKind::Array(map(self, element), len),
            TypeKind::Atomic(value) => TypeKind::Atomic(map(self, value)),
            TypeKind::Pipe(packet, access) => TypeKind::Pipe(map(self, packet), access),
            TypeKind::Block(function) => TypeKind::Block(map(self, function)),
            TypeKind::Reference(referent, kind) => TypeKind::Reference(map(self, referent), kind),
            TypeKind::MemberPointer(member, class) => TypeKind::MemberPointer(map(self, member), map(self, class)),
            TypeKind::Function(signature) => {
                let result = map(self, signature.result);
                let mut params = self.list(signature.params).to_vec();
                params.iter_mut().for_each(|param| *param = map(self, *param));
                TypeKind::Function(Signature { result, params: self.intern_list(&params), ..signature })
            }
            leaf => leaf,
        }
    }

    pub fn intern_list(&mut self, types: &[QualType]) -> List<QualType> {
        if let Some(&known) = self.interned_lists.get(types) {
            return known;
        }
        let list = self.lists.add(types.iter().copied());
        self.interned_lists.insert(types.into(), list);
        list
    }

    #[inline]
    pub fn list(&self, list: List<QualType>) -> &[QualType] {
        &self.lists[list]
    }

    /// A new spelling of `alias.ty`.
    pub fn add_alias(&mut self, mut alias: Alias) -> QualType {
        let ty = alias.ty;
        if ty.is_error() {
            return ty;
        }
        alias.align = alias.align.or_else(|| self.alias(ty)?.align);
        let alias = Some(self.aliases.push_and_get_key(alias));
        self.push(Entry { alias, ..self.entries[ty.index()] }).with_qualifiers(ty.qualifiers())
    }

    /// The type of a record, which is made along with it.
    pub fn record_type(&self, record: RecordId) -> QualType {
        self.interned.get(&TypeKind::Record(record)).copied().unwrap_or(QualType::ERROR)
    }

    pub fn pointer_to(&mut self, pointee: QualType) -> QualType {
        self.intern(TypeKind::Pointer(pointee))
    }

    pub fn array_of(&mut self, element: QualType, len: Option<u64>) -> QualType {
        self.intern(TypeKind::Array(element.unqualified(), len)).with_qualifiers(element.qualifiers())
    }

    /// A vector, or the scalar itself when `len` is 1.
    pub fn vector_of(&mut self, element: Scalar, len: u16) -> QualType {
        self.intern(if len == 1 { TypeKind::Scalar(element) } else { TypeKind::Vector(element, len) })
    }

    pub fn function(&mut self, result: QualType, params: &[QualType], variadic: bool) -> QualType {
        let params = self.intern_list(params);
        self.intern(TypeKind::Function(Signature { result, params, variadic, receiver: Receiver::default() }))
    }

    #[inline]
    pub fn kind(&self, ty: QualType) -> TypeKind {
        self.entries[ty.index()].kind
    }

    /// Without typedefs, at any depth. The qualifiers stay.
    #[inline]
    pub fn canonical(&self, ty: QualType) -> QualType {
        self.entries[ty.index()].canonical.with_qualifiers(ty.qualifiers())
    }

    /// Whether two types are the same but for their outermost qualifiers.
    #[inline]
    pub fn same(&self, a: QualType, b: QualType) -> bool {
        self.entries[a.index()].canonical == self.entries[b.index()].canonical
    }

    /// The typedef that `ty` was spelled as.
    pub fn alias(&self, ty: QualType) -> Option<&Alias> {
        self.entries[ty.index()].alias.map(|alias| &self.aliases[alias])
    }

    /// Each typedef, as a type.
    pub fn typedefs(&self) -> impl Iterator<Item = (QualType, &Alias)> {
        (0..self.entries.len()).map(QualType::new).filter_map(|ty| Some((ty, self.alias(ty)?)))
    }

    pub fn alias_id(&self, ty: QualType) -> Option<AliasId> {
        self.entries[ty.index()].alias
    }

    /// A class has the depth of its template arguments, over which printing and mangling recurse.
    pub fn set_depth(&mut self, ty: QualType, depth: u32) {
        self.entries[ty.index()].depth = depth;
    }

    pub fn depth(&self, ty: QualType) -> u32 {
        self.entries[ty.index()].depth
    }

    /// Whether it is written in terms of template parameters, or of `auto`.
    #[inline]
    pub fn is_dependent(&self, ty: QualType) -> bool {
        self.entries[ty.index()].is_dependent
    }

    #[inline]
    pub fn referent(&self, ty: QualType) -> Option<QualType> {
        if let TypeKind::Reference(referent, _) = self.kind(ty) { Some(referent) } else { None }
    }

    /// The arithmetic type of a scalar or a complete enumeration.
    #[inline]
    pub fn scalar(&self, ty: QualType) -> Option<Scalar> {
        match self.kind(ty) {
            TypeKind::Scalar(scalar) => Some(scalar),
            TypeKind::Enum(id) => self[id].underlying,
            _ => None,
        }
    }

    /// The element and length of a vector; a scalar has length 1.
    #[inline]
    pub fn lanes(&self, ty: QualType) -> Option<(Scalar, u16)> {
        match self.kind(ty) {
            TypeKind::Vector(element, len) => Some((element, len)),
            _ => self.scalar(ty).map(|scalar| (scalar, 1)),
        }
    }

    #[inline]
    pub fn pointee(&self, ty: QualType) -> Option<QualType> {
        if let TypeKind::Pointer(pointee) = self.kind(ty) { Some(pointee) } else { None }
    }

    /// An array's element, with the array's qualifiers.
    #[inline]
    pub fn element(&self, ty: QualType) -> Option<QualType> {
        if let TypeKind::Array(element, _) = self.kind(ty) { Some(element.qualified(ty.qualifiers())) } else { None }
    }

    /// `ty` with every level of array removed.
    pub fn innermost_element(&self, mut ty: QualType) -> QualType {
        while let Some(element) = self.element(ty) {
            ty = element;
        }
        ty
    }

    #[inline]
    pub fn record(&self, ty: QualType) -> Option<RecordId> {
        if let TypeKind::Record(record) = self.kind(ty) { Some(record) } else { None }
    }

    /// Of a function or a block.
    pub fn signature(&self, ty: QualType) -> Option<Signature> {
        match self.kind(ty) {
            TypeKind::Function(signature) => Some(signature),
            TypeKind::Block(function) => self.signature(function),
            _ => None,
        }
    }

    #[inline]
    pub fn is_integer(&self, ty: QualType) -> bool {
        self.scalar(ty).is_some_and(Scalar::is_integer)
    }

    #[inline]
    pub fn is_void(&self, ty: QualType) -> bool {
        self.same(ty, QualType::VOID)
    }

    #[inline]
    pub fn is_vector(&self, ty: QualType) -> bool {
        matches!(self.kind(ty), TypeKind::Vector(..))
    }

    /// An array, struct or union.
    #[inline]
    pub fn is_aggregate(&self, ty: QualType) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..) | TypeKind::Record(_))
    }

    /// The address space that a pointer points into.
    pub fn pointee_space(&self, ty: QualType) -> Option<AddressSpace> {
        self.pointee(ty)?.space()
    }

    /// The type of `size_t`.
    pub fn size_type(&self) -> Scalar {
        if self.target.address_bits == 64 { Scalar::ULong } else { Scalar::UInt }
    }
}
