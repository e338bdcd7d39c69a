//! Which types variables, parameters and fields may have, and in which address spaces.

use oxcl_ast::{Opaque, QualType, Scalar, TypeKind};
use oxcl_base::{AddressSpace, Span, Version};

use crate::{
    Sema,
    parse::{Declarator, Specifiers, StorageClass},
    scope::ScopeKind,
};

impl Sema<'_, '_> {
    /// `space` is the variable's, written or deduced. Returns whether the declaration is valid.
    pub(crate) fn check_variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        space: AddressSpace,
        has_init: bool,
    ) -> bool {
        let Declarator { ty, span, .. } = *declarator;
        let element = self.unit.types.innermost_element(ty);
        if self.unit.types.scalar(element) == Some(Scalar::Half)
            && !self.require_half(span, "declaring variable of", element)
        {
            return false;
        }
        let is_static = self.bodies.is_empty() || specifiers.storage.is_some();
        let is_extern = specifiers.storage == Some(StorageClass::Extern);
        let problem = self
            .variable_type_problem(ty, space, is_static, is_extern, has_init)
            .or_else(|| if is_static { self.static_problem(space, specifiers) } else { self.automatic_problem(space) })
            .or_else(|| self.initializer_problem(ty, space, is_extern, has_init));
        if let Some(problem) = problem.as_ref().filter(|_| !ty.is_error()) {
            error!(self, span, "{problem}");
        }
        problem.is_none()
    }

    fn variable_type_problem(
        &self,
        ty: QualType,
        space: AddressSpace,
        is_static: bool,
        is_extern: bool,
        has_init: bool,
    ) -> Option<String> {
        Some(match self.unit.types.kind(ty) {
            TypeKind::Void => "a variable cannot have type 'void'".to_owned(),
            TypeKind::Image(_) | TypeKind::Pipe(..) => text!(self, "only a parameter can have type {}", ty),
            TypeKind::Opaque(Opaque::Event | Opaque::ClkEvent | Opaque::ReserveId) if is_static => {
                text!(self, "a variable of type {} cannot be static or at program scope", ty)
            }
            TypeKind::Opaque(Opaque::Event) if space != AddressSpace::Private => {
                "an 'event_t' must be private".to_owned()
            }
            TypeKind::Opaque(Opaque::Sampler) if matches!(space, AddressSpace::Local | AddressSpace::Global) => {
                format!("a sampler cannot be in the {space} address space")
            }
            TypeKind::Opaque(Opaque::Sampler)
                if self.bodies.is_empty() && !ty.is_const() && ty.space() != Some(AddressSpace::Constant) =>
            {
                "a sampler at program scope must be 'const' or 'constant'".to_owned()
            }
            TypeKind::Block(_) if is_extern => "a block cannot be 'extern'".to_owned(),
            TypeKind::Block(_) if !has_init => "a block variable must be initialized".to_owned(),
            _ => return None,
        })
    }

    fn static_problem(&self, space: AddressSpace, specifiers: &Specifiers) -> Option<String> {
        let what = match specifiers.storage {
            _ if self.bodies.is_empty() => "a variable at program scope",
            Some(StorageClass::Extern) => "an extern variable",
            _ if self.features.version == Version::V1_2
                && !self.pragmas.is_enabled("cl_clang_storage_class_specifiers") =>
            {
                return Some("in OpenCL C 1.2, a variable in a function cannot be static".to_owned());
            }
            _ => "a static variable",
        };
        match (space, self.features.global_variables) {
            (AddressSpace::Constant, _) | (AddressSpace::Global, true) => None,
            (_, true) => Some(format!("{what} must be in the global or the constant address space")),
            (_, false) => Some(format!("{what} must be in the constant address space")),
        }
    }

    fn automatic_problem(&self, space: AddressSpace) -> Option<String> {
        let in_kernel = self.bodies.last().is_some_and(|body| self.unit[body.function].is_kernel());
        match space {
            AddressSpace::Private => None,
            AddressSpace::Local | AddressSpace::Constant if !in_kernel => {
                Some(format!("only a kernel can declare a {space} variable"))
            }
            AddressSpace::Local | AddressSpace::Constant => (self.scopes.kind() != ScopeKind::Function)
                .then(|| format!("a {space} variable must be declared in the kernel's outermost scope")),
            _ => Some(format!("a variable in a function cannot be in the {space} address space")),
        }
    }

    fn initializer_problem(
        &self,
        ty: QualType,
        space: AddressSpace,
        is_extern: bool,
        has_init: bool,
    ) -> Option<String> {
        let is_atomic = matches!(self.unit.types.kind(ty), TypeKind::Atomic(_));
        let problem = match (space, has_init) {
            (_, true) if is_extern && !self.bodies.is_empty() => {
                "an extern variable in a function cannot have an initializer"
            }
            (AddressSpace::Local, true) => {
                "a local variable cannot have an initializer: assign to it, then call barrier()"
            }
            (AddressSpace::Constant, false) if !is_extern => "a constant variable must be initialized",
            (_, true) if is_atomic && space != AddressSpace::Global => {
                "only a global atomic variable can have an initializer: call atomic_init"
            }
            _ => return None,
        };
        Some(problem.to_owned())
    }

    pub(crate) fn check_parameter_type(&mut self, ty: QualType, span: Span) -> bool {
        match (self.unit.types.kind(ty), ty.space()) {
            (TypeKind::Error, _) => {}
            (TypeKind::Scalar(Scalar::Half), _) if !self.require_half(span, "declaring function parameter of", ty) => {}
            (TypeKind::Block(_), _) => {
                error!(self, span, "a block cannot be a function's parameter")
                    .help("call the block where it is declared");
            }
            (_, None | Some(AddressSpace::Private)) => return true,
            (kind, Some(space)) => {
                let diagnostic = error!(self, span, "a parameter is always private, so it cannot be {space}");
                if !matches!(kind, TypeKind::Image(_)) {
                    diagnostic.help(format!("for a pointer to {space} memory, write '{space} T *name'"));
                }
            }
        }
        false
    }

    pub(crate) fn check_field_type(&mut self, ty: QualType, span: Span) -> bool {
        let types = &self.unit.types;
        if ty.is_error() {
            return false;
        }
        if ty.space().is_some() {
            error!(self, span, "a field is in its object's address space, so it cannot name one");
        } else if self.is_handle(ty)
            || matches!(types.kind(ty), TypeKind::Opaque(Opaque::Event) | TypeKind::Function(_))
        {
            error!(self, span, "a field cannot have type {}", ty);
        } else {
            return self.require_complete(types.element(ty).unwrap_or(ty), span, "this field");
        }
        false
    }
}
