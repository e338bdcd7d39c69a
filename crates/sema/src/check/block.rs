//! Blocks (OpenCL C 3.0, "Blocks").
//!
//! A block literal becomes a function and a record of the values that it captures. The function takes the record's
//! address first. Which literal a block stands for is always known, so every call is direct.

use oxcl_ast::{
    Cast, Element, ExprId, ExprKind, FieldId, Function, FunctionFlags, FunctionId, Linkage, QualType, Qualifiers,
    Storage, TypeKind, Var, VarId,
};
use oxcl_base::{AddressSpace, Name, Span};
use rustc_hash::FxHashMap;

use super::{Body, FieldDeclaration, Tag, record::Builder};
use crate::{Sema, parse::Declarator};

pub(crate) struct Captures {
    builder: Builder,
    fields: FxHashMap<VarId, FieldId>,
}

impl Sema<'_, '_> {
    pub(crate) fn refuse_block(&mut self, span: Span) {
        if self.cxx {
            error!(self, span, "C++ for OpenCL has no blocks").help("use a lambda");
        } else {
            self.missing_feature(span, "a block", "__opencl_c_device_enqueue");
        }
    }

    pub(crate) fn build_block_type(&mut self, function: QualType, span: Span) -> QualType {
        match self.unit.types.signature(function) {
            _ if !self.features.blocks => self.refuse_block(span),
            Some(signature) if signature.variadic => _ = error!(self, span, "a block cannot be variadic"),
            Some(_) if self.is_function(function) => {
                return self.unit.types.intern(TypeKind::Block(function.unqualified()));
            }
            _ if function.is_error() => {}
            _ => _ = error!(self, span, "a block must have a function type, not {}", function),
        }
        QualType::ERROR
    }

    /// The function of a literal. Its type is set once its result is known.
    pub(crate) fn declare_block(&mut self, span: Span, declarator: &Declarator) -> FunctionId {
        if self.unit.types.signature(declarator.ty).is_some_and(|signature| signature.variadic) {
            error!(self, span, "a block cannot be variadic");
        }
        let outer = self.bodies.first().map_or(Name::EMPTY, |body| self.unit[body.function].name);
        let name = format!("__{}_block_invoke_{}", self.session.names.text(outer), self.unit.functions.len());
        let name = self.session.names.intern(name.as_bytes());
        let pointer = self.unit.types.pointer_to(QualType::VOID.in_space(AddressSpace::Generic));
        let first = self.unit.vars.push_and_get_key(Var::new(
            Name::EMPTY,
            span,
            pointer.in_space(AddressSpace::Private),
            Storage::Parameter,
        ));
        let params = [&[first], &self.unit[declarator.params.unwrap_or_default()]].concat();
        let mut function = Function::new(name, span, QualType::ERROR, Linkage::Internal, FunctionFlags::BLOCK);
        function.params = self.unit.var_lists.add(params);
        self.unit.functions.push_and_get_key(function)
    }

    /// An empty record of captures, if `function` is a block's.
    pub(super) fn captures_of(&mut self, function: FunctionId) -> Option<Captures> {
        let Function { name, span, flags, .. } = self.unit[function];
        let ty = flags.contains(FunctionFlags::BLOCK).then(|| self.new_tag(Tag::Struct, name, span))?;
        let mut builder = Builder::new(self.unit.types.record(ty)?);
        // Runtimes copy an enqueued block by the size and alignment at its start.
        for _ in 0..2 {
            self.add_field(&mut builder, FieldDeclaration::new(Name::EMPTY, span, QualType::INT));
        }
        Some(Captures { builder, fields: FxHashMap::default() })
    }

    /// An automatic or `local` variable, named inside a block.
    pub(super) fn build_captured(&mut self, id: VarId, span: Span) -> ExprId {
        let (var, function) = (self.unit[id], self.body().function);
        let captures = self.body().captures.take_if(|_| var.owner.is_some_and(|owner| owner != function));
        let Some(mut captures) = captures else { return self.lvalue(ExprKind::Var(id), var.ty, span) };
        let field = *captures.fields.entry(id).or_insert_with(|| {
            let ty = var.ty.without_space().qualified(Qualifiers::CONST);
            self.add_field(
                &mut captures.builder,
                FieldDeclaration { captures: Some(id), ..FieldDeclaration::new(var.name, span, ty) },
            )
        });
        let record = self.unit.types.intern(TypeKind::Record(captures.builder.record)).in_space(AddressSpace::Generic);
        self.body().captures = Some(captures);
        if let TypeKind::Block(_) = self.unit.types.kind(var.ty) {
            return invalid!(self, span, "a block cannot capture another block, such as {}", var.name);
        }
        let first = self.unit[self.unit[function].params][0];
        let pointer = self.lvalue(ExprKind::Var(first), self.unit[first].ty, span);
        let (pointer, pointer_type) = (self.rvalue(pointer), self.unit.types.pointer_to(record));
        let pointer = self.cast_node(Cast::Pointer, pointer, pointer_type);
        let object = self.lvalue(ExprKind::Deref(pointer), record, span);
        self.build_field(object, field, span)
    }

    pub(crate) fn build_block(&mut self, body: Body, span: Span) -> ExprId {
        let (invoke, result) = (body.function, body.result.unwrap_or(QualType::VOID));
        let Some(Captures { builder, .. }) = body.captures else { return self.error_expr(span) };
        self.finish_record(&builder);
        let params: Vec<_> =
            self.unit[self.unit[invoke].params].iter().map(|&param| self.unit[param].ty.unqualified()).collect();
        self.unit[invoke].ty = self.unit.types.function(result, &params, false);
        let function = self.unit.types.function(result, &params[1..], false);
        let ty = self.unit.types.intern(TypeKind::Block(function));

        let record = self.unit.types.intern(TypeKind::Record(builder.record));
        let header = [self.unit.types.size(record), self.unit.types.align(record).into()];
        let mut elements = Vec::new();
        for (index, field) in (0..).zip(self.unit.types[builder.record].fields.clone()) {
            let value = match self.unit.types[field].captures {
                Some(var) => self.build_var(var, span),
                None => self.int_literal(header[index as usize], QualType::INT, span),
            };
            // A captured array is copied whole.
            let value = match self.kind_of(value) {
                TypeKind::Array(..) => self.cast_node(Cast::Load, value, self.ty(value)),
                _ => self.rvalue(value),
            };
            elements.push(Element { index, value });
        }
        let elements = self.unit.elements.add(elements);
        let values = self.prvalue(ExprKind::Aggregate(elements), record, span);
        let captures = self.build_unnamed_object(record, values, span);
        self.prvalue(ExprKind::Block { invoke, captures }, ty, span)
    }

    pub(super) fn call_block(&mut self, block: ExprId, args: &[ExprId], span: Span) -> ExprId {
        let Some(signature) = self.unit.types.signature(self.ty(block)) else { return self.error_expr(span) };
        let Some((function, _)) = self.unit.block_literal(block) else {
            return invalid!(self, span, "this block is not initialized from a literal before its call");
        };
        let pointer = self.unit.types.pointer_to(QualType::VOID.in_space(AddressSpace::Generic));
        let captures = self.cast_node(Cast::Identity, block, pointer);
        match self.convert_arguments(signature, None, Some(captures), args, span) {
            Some(args) => self.prvalue(ExprKind::Call { function, args }, signature.result, span),
            None => self.error_expr(span),
        }
    }
}
