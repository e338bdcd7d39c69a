//! Building types from declarators, and comparing them (C99 6.2.7, 6.7.3, 6.7.5, 6.7.7).

use oxcl_ast::{Access, Alias, ExprId, Image, ImageDim, Opaque, QualType, Qualifiers, Scalar, TypeKind, VarId};
use oxcl_base::{List, Span};
use smallvec::SmallVec;

use crate::{
    Sema, limits,
    parse::{Attribute, AttributeKind, Declarator, Specifiers},
    scope::{Entity, NameKind},
};

impl Sema<'_, '_> {
    pub(crate) fn invalid_type(&mut self, span: Span, message: String) -> QualType {
        self.report(oxcl_base::Diagnostic::error(span, message));
        QualType::ERROR
    }

    pub(crate) fn is_function(&self, ty: QualType) -> bool {
        matches!(self.unit.types.kind(ty), TypeKind::Function(_))
    }

    /// Whether values of this type exist only as parameters and variables, and never in memory.
    pub(crate) fn is_handle(&self, ty: QualType) -> bool {
        use TypeKind::{Block, Image, Pipe};
        matches!(self.unit.types.kind(ty), Image(_) | Pipe(..) | Block(_) | TypeKind::Opaque(Opaque::Sampler))
    }

    /// Checks that `ty` has a size. `what` is the thing that has this type.
    pub(crate) fn require_complete(&mut self, ty: QualType, span: Span, what: &str) -> bool {
        if self.cxx {
            self.try_complete(ty, span);
        }
        let is_complete = self.unit.types.layout(ty).is_some();
        if !is_complete {
            let declared = self
                .unit
                .types
                .record(self.unit.types.innermost_element(ty))
                .map(|record| self.unit.types[record].span);
            let diagnostic = error!(self, span, "{what} has the incomplete type {}", ty.unqualified());
            if let Some(declared) = declared {
                diagnostic.note(declared, "it is declared here, but not yet defined");
            }
        }
        is_complete
    }

    pub(crate) fn compatible(&self, a: QualType, b: QualType) -> bool {
        let types = &self.unit.types;
        a.qualifiers() == b.qualifiers()
            && match (types.kind(a), types.kind(b)) {
                _ if types.same(a, b) => true,
                _ if self.cxx => false,
                (TypeKind::Enum(_), TypeKind::Scalar(_)) | (TypeKind::Scalar(_), TypeKind::Enum(_)) => {
                    types.scalar(a) == types.scalar(b)
                }
                (TypeKind::Pointer(a), TypeKind::Pointer(b)) => self.compatible(a, b),
                (TypeKind::Array(a, a_len), TypeKind::Array(b, b_len)) => {
                    a_len.zip(b_len).is_none_or(|(a, b)| a == b) && self.compatible(a, b)
                }
                (TypeKind::Function(x), TypeKind::Function(y)) => {
                    self.compatible(x.result, y.result) && self.same_parameters(a, b)
                }
                _ => false,
            }
    }

    pub(crate) fn same_parameters(&self, a: QualType, b: QualType) -> bool {
        let types = &self.unit.types;
        let (Some(a), Some(b)) = (types.signature(a), types.signature(b)) else { return false };
        (a.variadic, a.params.len()) == (b.variadic, b.params.len())
            && types.list(a.params).iter().zip(types.list(b.params)).all(|(&a, &b)| self.compatible(a, b))
    }

    pub(crate) fn merge_qualifiers(&mut self, old: Qualifiers, new: Qualifiers, span: Span) -> Qualifiers {
        if let (Some(a), Some(b)) = (old.space(), new.space())
            && a != b
        {
            error!(self, span, "a type cannot be in both the {a} and the {b} address space");
        }
        old.union(new)
    }

    #[inline]
    pub(crate) fn qualify(&mut self, ty: QualType, qualifiers: Qualifiers, span: Span) -> QualType {
        if qualifiers == Qualifiers::NONE {
            return ty;
        }
        let kind = self.unit.types.kind(self.unit.types.innermost_element(ty));
        if self.cxx && matches!(kind, TypeKind::Reference(..) | TypeKind::Function(_)) {
            return ty;
        }
        if qualifiers.includes(Qualifiers::RESTRICT)
            && !matches!(kind, TypeKind::Pointer(_) | TypeKind::Dependent(_) | TypeKind::Error)
        {
            error!(self, span, "only a pointer can be 'restrict', not {}", ty);
        }
        ty.with_qualifiers(self.merge_qualifiers(ty.qualifiers(), qualifiers, span))
    }

    pub(crate) fn limit_depth(&mut self, ty: QualType, span: Span) -> QualType {
        let limit = limits::TYPE_DEPTH;
        if self.unit.types.depth(ty) <= limit {
            ty
        } else {
            self.invalid_type(span, format!("this type is nested more than {limit} deep"))
        }
    }

    pub(crate) fn double_type(&mut self, span: Span) -> QualType {
        if !self.features.double {
            error!(self, span, "use of type 'double' requires cl_khr_fp64 support")
                .help("the target lacks it: use 'float'");
            return QualType::ERROR;
        }
        QualType::DOUBLE
    }

    pub(crate) fn build_pointer(&mut self, pointee: QualType, span: Span) -> QualType {
        if self.is_handle(pointee) || self.unit.types.referent(pointee).is_some() {
            return self.invalid_type(span, text!(self, "there are no pointers to {}", pointee));
        }
        if self.is_function(pointee) {
            if !self.pragmas.is_enabled("__cl_clang_function_pointers") {
                return self.invalid_type(span, "OpenCL has no pointers to functions".to_owned());
            }
            return self.unit.types.pointer_to(pointee);
        }
        self.unit.types.pointer_to(self.with_pointee_space(pointee))
    }

    pub(crate) fn build_array(&mut self, element: QualType, len: Option<ExprId>, span: Span) -> QualType {
        if self.is_handle(element) || self.is_function(element) || self.unit.types.referent(element).is_some() {
            return self.invalid_type(span, text!(self, "there are no arrays of {}", element));
        }
        if !self.require_complete(element, span, "the element of this array") {
            return QualType::ERROR;
        }
        let Some(len) = len else { return self.unit.types.array_of(element, None) };
        if self.is_dependent(len) {
            return self.dependent_sequence(element, len, false);
        }
        let (len, span) = (self.integer_operand(len), self.span_of(len));
        if self.unit.types.is_integer(self.ty(len))
            && (self.try_integer(len).is_none() || !(self.cxx || self.is_integer_constant_expression(len)))
        {
            error!(self, span, "OpenCL has no variable-length arrays")
                .help("make the length a constant, or pass a buffer");
            return QualType::ERROR;
        }
        match self.integer_constant(len, "an array's length").map(u64::try_from) {
            Some(Ok(len)) => self.sized_array(element, len, span),
            Some(Err(_)) => self.invalid_type(span, "an array's length cannot be negative".to_owned()),
            None => QualType::ERROR,
        }
    }

    pub(crate) fn sized_array(&mut self, element: QualType, len: u64, span: Span) -> QualType {
        let Some(layout) = self.unit.types.layout(element) else { return QualType::ERROR };
        if layout.size % u64::from(layout.align) != 0 {
            return self.invalid_type(span, text!(self, "the size of {} is not a multiple of its alignment", element));
        }
        if layout.size.max(1).saturating_mul(len) > self.largest_object() {
            return self.invalid_type(span, format!("an array of {len} such elements is too large"));
        }
        self.unit.types.array_of(element, Some(len))
    }

    pub(crate) fn largest_object(&self) -> u64 {
        limits::OBJECT_SIZE.min(self.unit.types.size_type().wrap(u64::MAX))
    }

    pub(crate) fn build_function_type(
        &mut self,
        result: QualType,
        params: List<VarId>,
        variadic: bool,
        name: Span,
    ) -> QualType {
        if self.is_handle(result) || matches!(self.unit.types.kind(result), TypeKind::Array(..) | TypeKind::Function(_))
        {
            return self.invalid_type(name, text!(self, "a function cannot return {}", result));
        }
        if self.unit.types.scalar(result) == Some(Scalar::Half) {
            self.require_half(name, "declaring function return value of", result);
        }
        if result.space().is_some() {
            error!(self, name, "a function's result cannot have an address space");
        }
        let params: SmallVec<[_; 16]> =
            self.unit[params].iter().map(|&param| self.unit[param].ty.unqualified()).collect();
        self.unit.types.function(result.unqualified(), &params, variadic)
    }

    pub(crate) fn build_pipe(&mut self, packet: QualType, access: Option<(Access, Span)>, span: Span) -> QualType {
        if !self.features.pipes {
            self.missing_feature(span, "a pipe", "__opencl_c_pipes");
            return QualType::ERROR;
        }
        if let Some((Access::ReadWrite, span)) = access {
            return self.invalid_type(span, "a pipe is either read_only or write_only".to_owned());
        }
        if self.unit.types.pointee(packet).is_some() {
            return self.invalid_type(span, text!(self, "a pipe's packets cannot be pointers, such as {}", packet));
        }
        let access = access.map_or(Access::ReadOnly, |(access, _)| access);
        let pipe = self.unit.types.intern(TypeKind::Pipe(packet.unqualified(), access));
        packet.space().map_or(pipe, |space| pipe.in_space(space))
    }

    /// `ty`, which is `image`, with an access qualifier.
    pub(crate) fn image_type(
        &mut self,
        ty: QualType,
        image: Image,
        access: Option<(Access, Span)>,
        at: Span,
    ) -> QualType {
        let Some((access, span)) = access else { return ty };
        if self.unit.types.alias(ty).is_some() {
            self.repeat_access_qualifier(ty, access == image.access, span);
            return ty;
        }
        if access == Access::ReadWrite && !self.features.read_write_images {
            self.missing_feature(span, "a read_write image", "__opencl_c_read_write_images");
        } else if access == Access::WriteOnly && image.dim == ImageDim::D3 && !self.features.writes_to_3d_images {
            error!(self, at, "use of type 'write_only image3d_t' requires cl_khr_3d_image_writes support");
        }
        self.unit.types.intern(TypeKind::Image(Image { access, ..image }))
    }

    /// An access qualifier that stands beside neither an image nor the word `pipe`.
    pub(crate) fn refuse_access_qualifier(&mut self, ty: QualType, (access, span): (Access, Span)) {
        match self.unit.types.kind(ty) {
            TypeKind::Error => {}
            TypeKind::Pipe(_, own) => self.repeat_access_qualifier(ty, own == access, span),
            _ => _ = error!(self, span, "only an image or a pipe takes an access qualifier").fix(span, ""),
        }
    }

    fn repeat_access_qualifier(&mut self, ty: QualType, is_same: bool, span: Span) {
        if is_same {
            warning!(self, DuplicateDeclSpecifier, span, "{} already has this access qualifier", ty).fix(span, "");
        } else {
            error!(self, span, "{} already has an access qualifier", ty);
        }
    }

    /// Applies and removes the attributes that change a type.
    #[inline]
    pub(crate) fn apply_type_attributes(&mut self, mut ty: QualType, attributes: &mut Vec<Attribute>) -> QualType {
        attributes.retain(|&Attribute { ref kind, span, .. }| {
            ty = match *kind {
                AttributeKind::Space(space) => self.qualify(ty, Qualifiers::NONE.with_space(space), span),
                AttributeKind::VectorLanes(lanes) => self.build_vector_type(ty, lanes, span),
                AttributeKind::DependentLanes(lanes) => self.dependent_sequence(ty, lanes, true),
                AttributeKind::VectorBytes(bytes) => {
                    let size = self.unit.types.scalar(ty).map_or(1, Scalar::bytes);
                    self.build_vector_type(ty, if bytes % size == 0 { bytes / size } else { 0 }, span)
                }
                AttributeKind::Mode(bytes) => self.resize_integer(ty, bytes, span),
                _ => return true,
            };
            false
        });
        ty
    }

    fn build_vector_type(&mut self, element: QualType, lanes: u32, span: Span) -> QualType {
        match (self.unit.types.kind(element), u16::try_from(lanes)) {
            (TypeKind::Error, _) => element,
            (TypeKind::Dependent(_), _) => {
                let lanes = self.int_literal(lanes.into(), QualType::INT, span);
                self.dependent_sequence(element, lanes, true)
            }
            (TypeKind::Scalar(scalar), Ok(len @ 1..=1024)) if scalar != Scalar::Bool => {
                self.unit.types.intern(TypeKind::Vector(scalar, len)).qualified(element.qualifiers())
            }
            (_, Ok(1..=1024)) => self.invalid_type(span, text!(self, "a vector cannot hold {}", element)),
            _ => self.invalid_type(span, "a vector must have from 1 to 1024 whole elements".to_owned()),
        }
    }

    fn resize_integer(&mut self, ty: QualType, bytes: u32, span: Span) -> QualType {
        let Some(old) = self.unit.types.scalar(ty).filter(|scalar| scalar.is_integer()) else {
            return self.invalid_type(span, text!(self, "'mode' needs an integer type, not {}", ty));
        };
        let signed = [Scalar::Char, Scalar::Short, Scalar::Int, Scalar::Long][bytes.ilog2() as usize];
        QualType::scalar(if old.is_signed_integer() { signed } else { signed.to_unsigned() }).qualified(ty.qualifiers())
    }

    pub(crate) fn declare_typedef(&mut self, specifiers: &Specifiers, declarator: &Declarator) {
        let Declarator { name, span, ty, .. } = *declarator;
        self.refuse_function_specifiers(specifiers);
        let align = self.object_attributes(specifiers, declarator).align;
        self.declare_alias(Alias { name, span, ty, align });
    }

    pub(crate) fn declare_alias(&mut self, alias: Alias) {
        let Alias { name, span, ty, .. } = alias;
        if self.may_name_type(name, span, ty) {
            self.name_unnamed_tag(ty, name);
            let alias = self.unit.types.add_alias(alias);
            self.scopes.declare(NameKind::Ordinary, name, span, Entity::Type(alias));
        }
    }

    /// A typedef may repeat an earlier one, but clash with nothing.
    fn may_name_type(&mut self, name: oxcl_base::Name, span: Span, ty: QualType) -> bool {
        match self.earlier_declaration(name) {
            Some((Entity::Type(earlier), _)) if ty.is_error() || earlier.is_error() => {}
            Some((Entity::Type(earlier), at))
                if self.unit.types.canonical(earlier) == self.unit.types.canonical(ty) =>
            {
                let is_repeated = !at.is_none() && !self.cxx;
                if is_repeated {
                    warning!(self, TypedefRedefinition, span, "repeating the typedef {} belongs to C11", name)
                        .note(at, "the earlier declaration is here");
                }
            }
            Some((Entity::Type(earlier), at)) => {
                self.redefinition(
                    name,
                    span,
                    at,
                    &text!(self, " as {}, where it was {}", ty, self.unit.types.canonical(earlier)),
                );
                return false;
            }
            Some((_, at)) => {
                self.redefinition(name, span, at, " as a different kind of thing");
                return false;
            }
            None => {}
        }
        true
    }

    /// The type of an `__auto_type` variable.
    pub(crate) fn deduce_from(&mut self, declarator: &Declarator, init: ExprId) -> QualType {
        if declarator.ty.unqualified() != QualType::INT {
            return self.invalid_type(declarator.span, "'__auto_type' takes a plain name".to_owned());
        }
        let ty = self.type_of_operand(init);
        let ty = self.unit.types.element(ty).map_or(ty, |element| self.unit.types.pointer_to(element));
        ty.with_qualifiers(declarator.ty.qualifiers())
    }
}
