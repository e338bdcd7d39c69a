//! Arrays, structs and unions, which are never values: an expression of such a type initialises a destination.
//!
//! A destination is always a new object, which the expression cannot read. An assignment's target is not one, so
//! `s = (S){s.b, s.a}` and `s = f(s)` go through a temporary.

use oxcl_ast::{Cast, Data, Element, ExprId, ExprKind, QualType};
use oxcl_base::Span;
use oxcl_ir::{Const, Type, TypeKind};

use crate::{
    function::Lowering,
    global::anonymous_constant,
    place::{Address, Place},
};

/// A constant up to this size is stored member by member, and a larger one is copied from constant memory.
const LARGEST_STORED_CONSTANT: u64 = 64;

impl Lowering<'_, '_> {
    /// Evaluates a prvalue of any type into a new object.
    pub fn init_into(&mut self, to: Address, id: ExprId) {
        let expr = &self.unit[id];
        if !self.unit.types.is_aggregate(expr.ty) {
            let value = self.value(id);
            return self.store(to, value);
        }
        let outer = std::mem::replace(&mut self.b.span, expr.span);
        match expr.kind {
            ExprKind::Zero => self.zero_object(to, expr.ty),
            ExprKind::Constant(_)
                if self.unit.types.data_size(expr.ty) < self.unit.types.size(expr.ty) && to.punned =>
            {
                let from = self.materialize(id);
                self.copy(to, from, expr.ty);
            }
            ExprKind::Constant(data) => self.init_constant(to, &self.unit[data], expr.span),
            ExprKind::Aggregate(elements) => self.init_elements(to, expr.ty, &self.unit[elements]),
            ExprKind::Call { function, args } => {
                self.call(id, function, &self.unit[args], Some(to));
            }
            ExprKind::Construct { .. } => self.construct(to, id),
            ExprKind::Filled { listed, filler } => self.fill_array(to, expr.ty, listed, filler),
            ExprKind::Cleanups { value, temporaries } => {
                self.full_expression(temporaries, |this| this.init_into(to, value));
            }
            ExprKind::Cast(Cast::Identity, operand) => self.init_into(to, operand),
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.init_into(to, second);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.if_else(condition, |this| this.init_into(to, then), |this| this.init_into(to, otherwise));
            }
            ExprKind::Statements { body, result } => {
                self.scope(&self.unit[body], |this| result.map(|result| this.init_into(to, result)));
            }
            ExprKind::Cast(Cast::Load | Cast::Reinterpret, _) | ExprKind::Assign { .. } => {
                let from = self.in_memory(id);
                self.copy(to, from, expr.ty);
            }
            _ if expr.is_place() => {
                let from = self.address(id);
                self.copy(to, from, expr.ty);
            }
            _ => {
                let value = self.value(id);
                self.store(to, value);
            }
        }
        self.b.span = outer;
    }

    /// A prvalue in a temporary of its own.
    pub fn materialize(&mut self, id: ExprId) -> Address {
        let temporary = self.temporary(self.unit[id].ty);
        self.init_into(temporary, id);
        temporary
    }

    /// Memory that holds the value of a prvalue for now: the object that it was read from, where there is one.
    pub fn in_memory(&mut self, id: ExprId) -> Address {
        let ty = self.unit[id].ty;
        match self.unit[id].kind {
            _ if !self.unit.types.is_aggregate(ty) => self.materialize(id),
            ExprKind::Cast(Cast::Load, place) => self.address(place),
            ExprKind::Cast(Cast::Reinterpret, operand) => {
                let (source, ty) = (self.in_memory(operand), self.memory_type(ty));
                self.punned_as(source, ty)
            }
            ExprKind::Assign { target, value } => {
                let from = self.in_memory(value);
                let to = self.address(target);
                self.copy(to, from, ty);
                if to.volatile { from } else { to }
            }
            _ => self.materialize(id),
        }
    }

    pub fn copy(&mut self, to: Address, from: Address, ty: QualType) {
        self.copy_bytes(to, from, self.unit.types.data_size(ty));
    }

    pub fn copy_bytes(&mut self, to: Address, from: Address, size: u64) {
        if size > 0 {
            let size = self.b.size(size);
            self.b.copy((to.pointer, to.align), (from.pointer, from.align), size, to.volatile || from.volatile);
        }
    }

    pub fn zero_fill(&mut self, to: Address) {
        let ty = self.b.pointee(to.pointer).0;
        let size = self.b.module.types.size(ty);
        if self.b.module.types.holds_odd_null(ty) {
            let zero = self.b.module.constants.zero(ty);
            self.store_constant(to, zero);
        } else if size > 0 {
            let (byte, size) = (self.b.constant(Type::I8, 0), self.b.size(size));
            self.b.fill((to.pointer, to.align), byte, size, to.volatile);
        }
    }

    fn init_constant(&mut self, to: Address, data: &Data, span: Span) {
        if data.is_zero() {
            return self.zero_fill(to);
        }
        let ty = self.b.pointee(to.pointer).0;
        let constant = self.cx.constant(self.b.module, ty, data, span);
        // Stores to the storage of a union must not claim its type.
        self.store_constant(Address { punned: true, ..to }, constant);
    }

    fn store_constant(&mut self, to: Address, constant: Const) {
        let ty = self.b.module.constants.type_of(constant);
        let size = self.b.module.types.size(ty);
        if size > LARGEST_STORED_CONSTANT && !self.b.module.types.is_vector(ty) {
            let align = to.align.max(self.b.module.types.align(ty));
            let global = anonymous_constant(self.b.module, ".const", constant, align);
            let from = Address::new(self.b.global(global), align);
            return self.copy_bytes(to, from, size);
        }
        let is_array = match self.b.module.types[ty] {
            _ if size == 0 => return,
            TypeKind::Array { .. } => true,
            TypeKind::Struct(_) => false,
            _ => return self.store(to, constant.into()),
        };
        for index in 0..self.b.module.types.member_count(ty).unwrap_or(0) {
            let module = &mut *self.b.module;
            let Some(member) = module.constants.member(&module.types, constant, index) else { continue };
            let align = to.align.at_offset(module.types.member_offset(ty, index).unwrap_or(1));
            let pointer = if is_array {
                let index = self.b.size(index);
                self.b.element(to.pointer, index, true)
            } else {
                self.b.field(to.pointer, index as u32)
            };
            self.store_constant(Address { pointer, align, ..to }, member);
        }
    }

    fn init_elements(&mut self, to: Address, ty: QualType, elements: &[Element]) {
        let types = &self.unit.types;
        let record = types.record(ty).map(|record| &types[record]);
        let size_of = |element: &Element| types.size(self.unit[element.value].ty);
        let is_complete = match record {
            Some(record) if record.fields.iter().any(|&field| types[field].bits.is_some()) => false,
            Some(record) if !record.is_union => elements.len() == record.fields.len(),
            _ => elements.iter().map(size_of).sum::<u64>() == types.size(ty),
        };
        if !is_complete {
            self.zero_object(to, ty);
        }
        self.lifetimes.aggregates.push((ty, to));
        for &Element { index, value } in elements {
            if !is_complete && matches!(self.unit[value].kind, ExprKind::Zero | ExprKind::Int(0)) && record.is_none() {
                continue;
            }
            let place = match record {
                Some(record) => self.field(to, record.fields[index as usize]),
                None => {
                    let index = self.b.size(index.into());
                    Place::Memory(self.element(to, index))
                }
            };
            if let Place::Memory(member) = place {
                self.init_into(member, value);
            } else {
                let value = self.value(value);
                self.write(place, value);
            }
        }
        self.lifetimes.aggregates.pop();
    }
}
