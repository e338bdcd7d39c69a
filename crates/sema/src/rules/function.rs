//! What functions and kernels may take, return and be called.

use oxcl_ast::{FunctionFlags, FunctionId, KernelAttribute, Linkage, Opaque, QualType, RecordId, Scalar, TypeKind};
use oxcl_base::{AddressSpace, Span, Version};
use rustc_hash::FxHashSet;

use crate::{
    Sema,
    parse::{AttributeKind, Declarator, Specifiers},
};

/// Why a kernel cannot take a type, and the field that is to blame.
type Problem = (&'static str, Option<Span>);

impl Sema<'_, '_> {
    /// Checks one declaration of `id`, after it has been merged with the earlier ones.
    pub(crate) fn check_function(&mut self, id: FunctionId, specifiers: &Specifiers, declarator: &Declarator) {
        let (function, span) = (&self.unit[id], declarator.span);
        let (is_kernel, linkage) = (function.is_kernel(), function.linkage);
        let name = self.session.names.bytes(declarator.name);
        let may_be_variadic = name == b"printf" || name.starts_with(b"__");
        if name == b"main" && function.origin.parent == oxcl_ast::Parent::File {
            error!(self, span, "a function cannot be called 'main'");
        }
        let signature = self.unit.types.signature(declarator.ty);
        if signature.is_some_and(|it| it.variadic)
            && !may_be_variadic
            && !self.pragmas.is_enabled("__cl_clang_variadic_functions")
        {
            error!(self, span, "OpenCL has no variadic functions");
        }
        if linkage == Linkage::Internal && specifiers.storage.is_some() && !self.bodies.is_empty() {
            error!(self, specifiers.storage_span, "a function declared in a block cannot be static");
        }
        if linkage == Linkage::Internal && self.unit[id].flags.contains(FunctionFlags::WEAK) {
            error!(self, span, "a static function cannot be weak");
        }
        if !is_kernel {
            for attribute in specifiers.attributes.iter().chain(&declarator.attributes) {
                if matches!(&attribute.kind, AttributeKind::Kernel(kind) if !matches!(kind, KernelAttribute::Target(_)))
                {
                    error!(self, span, "only a kernel takes the {} attribute", attribute.name);
                }
            }
            return;
        }
        if linkage == Linkage::Internal {
            error!(self, span, "a kernel cannot be static").fix(specifiers.storage_span, "");
        }
        if signature.is_some_and(|signature| !self.unit.types.is_void(signature.result)) {
            error!(self, span, "a kernel must return void").help("pass a global pointer for its results");
        }
        let params = self.unit[declarator.params.unwrap_or_default()].to_vec();
        for param in params {
            let param = self.unit[param];
            if let Some((reason, field)) = self.kernel_parameter_problem(param.ty, &mut FxHashSet::default()) {
                let diagnostic = error!(self, param.span, "a kernel cannot take {}: {reason}", param.ty.unqualified());
                if let Some(field) = field {
                    diagnostic.note(field, "because of this field");
                }
            }
        }
    }

    fn kernel_parameter_problem(&self, ty: QualType, seen: &mut FxHashSet<RecordId>) -> Option<Problem> {
        let types = &self.unit.types;
        let is_old = self.features.version <= Version::V1_2;
        let reason = match types.kind(ty) {
            TypeKind::Pointer(pointee) => match (pointee.space(), types.kind(pointee)) {
                (None | Some(AddressSpace::Private | AddressSpace::Generic), _) => {
                    "a pointer from the host is to global, constant or local memory"
                }
                (_, TypeKind::Pointer(_)) if is_old => "a pointer to a pointer needs OpenCL C 2.0",
                (_, TypeKind::Pointer(_)) => return self.kernel_parameter_problem(pointee, seen),
                _ => return None,
            },
            _ if self.is_size_dependent(ty) => "its size may differ between the host and the device",
            TypeKind::Scalar(Scalar::Bool) => "the size of bool may differ between the host and the device",
            TypeKind::Scalar(Scalar::Half) if !self.pragmas.is_enabled("cl_khr_fp16") => {
                "half needs the cl_khr_fp16 pragma"
            }
            TypeKind::Opaque(Opaque::Event | Opaque::ReserveId) => "the host cannot make one",
            TypeKind::Array(element, _) => return self.kernel_parameter_problem(element, seen),
            TypeKind::Record(record) if seen.insert(record) => {
                return types[record].fields.iter().map(|&field| types[field]).find_map(|field| {
                    let (reason, inner) = match types.kind(types.innermost_element(field.ty)) {
                        TypeKind::Pointer(_) if is_old => ("a pointer inside a struct needs OpenCL C 2.0", None),
                        _ => self.kernel_parameter_problem(field.ty, seen)?,
                    };
                    Some((reason, inner.or(Some(field.span))))
                });
            }
            _ => return None,
        };
        Some((reason, None))
    }

    /// Whether `ty` is spelled as `size_t` or one of its kin, through any typedefs.
    fn is_size_dependent(&self, ty: QualType) -> bool {
        let types = &self.unit.types;
        std::iter::successors(types.alias(ty), |alias| types.alias(alias.ty)).any(|alias| {
            matches!(
                self.session.names.bytes(alias.name),
                b"size_t" | b"ptrdiff_t" | b"intptr_t" | b"uintptr_t" | b"ndrange_t"
            )
        })
    }
}
