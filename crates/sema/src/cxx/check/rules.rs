//! What the declaration of a kernel, a method or an operator must not say.

use oxcl_ast::{Function, Parent, QualType, Qualifiers, Role, TypeKind};
use oxcl_base::{AddressSpace, Span};

use crate::{
    Sema,
    cxx::{
        class::ClassFlags,
        parse::{Intro, SpecifierWords},
    },
    parse::{Declarator, Specifiers, StorageClass},
};

/// The operators that take some other number of operands than two.
const ARITIES: &[(&[&str], usize, usize)] = &[
    (&["+", "-", "*", "&", "++", "--"], 1, 2),
    (&["!", "~", "->"], 1, 1),
    (&["()", " new", " new[]", " delete", " delete[]"], 1, usize::MAX),
];

impl Sema<'_, '_> {
    /// Returns whether the declaration can be kept.
    pub(in crate::cxx) fn check_cxx_function(
        &mut self,
        function: &Function,
        specifiers: &Specifiers,
        declarator: &Declarator,
        intro: Intro,
    ) -> bool {
        let Some(signature) = self.unit.types.signature(declarator.ty) else { return false };
        let (is_member, role) = (matches!(function.origin.parent, Parent::Record(_)), function.role);
        let is_static = specifiers.storage == Some(StorageClass::Static);
        let is_special = matches!(role, Role::Constructor | Role::Destructor);
        let problem = match () {
            () if function.is_kernel() && is_member => "a kernel cannot be a member of a class",
            () if function.is_kernel() && intro != Intro::None => "a kernel cannot be a template",
            () if role == Role::Free && signature.receiver != Default::default() => {
                "only a method that is not static takes qualifiers after its parameters"
            }
            () if role != Role::Free && !is_member => {
                "only a member of a class can be a constructor, a destructor or a conversion"
            }
            () if role != Role::Free && is_static => "a constructor, a destructor or a conversion cannot be static",
            () if is_member && is_static && declarator.cxx.qualifier.is_some() => {
                "'static' belongs only on the declaration inside the class"
            }
            () if role != Role::Method && role != Role::Free && !specifiers.words.contains(SpecifierWords::NO_TYPE) => {
                "a constructor, a destructor or a conversion has no result type before its name"
            }
            () if is_special
                && (signature.receiver.qualifiers.cvr() != Qualifiers::NONE
                    || signature.receiver.reference.is_some()) =>
            {
                "a constructor or a destructor takes no qualifier but an address space"
            }
            () if matches!(role, Role::Destructor | Role::Conversion) && !signature.params.is_empty() => {
                "a destructor or a conversion takes no parameters"
            }
            () if specifiers.words.contains(SpecifierWords::EXPLICIT)
                && !matches!(role, Role::Constructor | Role::Conversion) =>
            {
                "only a constructor or a conversion can be 'explicit'"
            }
            () if specifiers.words.contains(SpecifierWords::MUTABLE) => "only a field can be 'mutable'",
            () => self.operator_problem(function, signature).unwrap_or_default(),
        };
        if !problem.is_empty() {
            error!(self, declarator.span, "{problem}");
        } else if function.is_kernel() && !self.pragmas.is_enabled("__cl_clang_non_portable_kernel_param_types") {
            let params = self.unit[declarator.params.unwrap_or_default()].to_vec();
            for param in params {
                self.check_kernel_parameter(self.unit[param].ty, self.unit[param].span);
            }
        }
        problem.is_empty()
    }

    fn operator_problem(&self, function: &Function, signature: oxcl_ast::Signature) -> Option<&'static str> {
        let name = self.session.names.text(function.name);
        let operator = name
            .strip_prefix("operator")
            .filter(|rest| rest.starts_with(|c: char| !c.is_alphanumeric() && c != '_' && c != '"'))?;
        let (types, params) = (&self.unit.types, self.unit.types.list(signature.params));
        let is_method = function.role == Role::Method;
        let (least, most) = ARITIES.iter().find(|row| row.0.contains(&operator)).map_or((2, 2), |row| (row.1, row.2));
        let is_class_like = |&ty: &QualType| {
            let ty = types.referent(ty).unwrap_or(ty);
            types.is_dependent(ty) || matches!(types.kind(ty), TypeKind::Record(_) | TypeKind::Enum(_))
        };
        Some(match () {
            () if operator.starts_with(' ') || types.is_dependent(function.declared) => return None,
            () if !(least..=most).contains(&(params.len() + usize::from(is_method))) => {
                "this operator takes another number of operands"
            }
            () if is_method => return None,
            () if matches!(function.origin.parent, Parent::Record(_)) => "an operator cannot be static",
            () if matches!(operator, "=" | "()" | "[]" | "->") => "this operator must be a member of a class",
            () if !params.iter().any(is_class_like) => "an operator needs an operand of a class or an enumeration",
            () => return None,
        })
    }

    /// C++ for OpenCL, "Kernel functions".
    fn check_kernel_parameter(&mut self, ty: QualType, span: Span) {
        let types = &self.unit.types;
        let reason = match (types.referent(ty).or(types.pointee(ty)), types.kind(ty)) {
            (Some(target), TypeKind::Reference(..))
                if matches!(target.space(), None | Some(AddressSpace::Private | AddressSpace::Generic)) =>
            {
                "it must refer to global, constant or local memory"
            }
            (Some(target), _) => {
                self.try_complete(target, span);
                if !self.has_class_flag(target, ClassFlags::MIXED_LAYOUT) {
                    return;
                }
                "what it points to must have standard layout"
            }
            (None, TypeKind::Record(record)) => {
                if !self.require_complete(ty, span, "this parameter")
                    || (self.is_pod(ty) && !self.unit.types[record].stays_in_place)
                {
                    return;
                }
                "a class that is passed by value must be trivial and have standard layout"
            }
            _ => return,
        };
        error!(self, span, "a kernel cannot take {}: {reason}", ty.unqualified());
    }
}
