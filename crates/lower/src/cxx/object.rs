//! Making objects in place, and finding the object that an lvalue operator stands for.

use oxcl_ast::{BinaryOp, ExprId, ExprKind, FieldId, QualType, TypeKind, Types};
use oxcl_base::AddressSpace;
use oxcl_ir::{self as ir, Flags, Type};

use crate::{
    call::Arguments,
    context::Context,
    function::Lowering,
    place::{Address, Place},
};

/// Whether later fields may lie within this one, so that it cannot be a member of an IR struct.
pub(crate) fn is_overlapped(types: &Types, field: FieldId) -> bool {
    types[field].is_base && types.data_size(types[field].ty) < types.size(types[field].ty)
}

impl Context<'_> {
    #[inline]
    pub fn stays_in_place(&self, ty: QualType) -> bool {
        self.unit.types.record(ty).is_some_and(|record| self.unit.types[record].stays_in_place)
    }

    /// Where the room for a result is. An object that cannot be moved as bytes is made wherever it is to live.
    pub fn result_space(&self, ty: QualType) -> AddressSpace {
        let is_anywhere =
            self.stays_in_place(ty) && self.session.options.has_feature("__opencl_c_generic_address_space");
        if is_anywhere { AddressSpace::Generic } else { AddressSpace::Private }
    }
}

impl Lowering<'_, '_> {
    pub fn construct(&mut self, to: Address, id: ExprId) {
        let expr = &self.unit[id];
        let ExprKind::Construct { function, args, zeroed } = expr.kind else { return };
        let callee = self.cx.callee(self.b.module, function);
        let this_type = self.b.module.functions[callee.id].params[0].ty;
        let wanted = self.b.module.types.as_pointer(this_type).map(|(_, space)| space);
        if wanted != Some(AddressSpace::Generic) && wanted != Some(self.b.pointee(to.pointer).1) {
            if wanted != Some(AddressSpace::Private) || self.cx.stays_in_place(expr.ty) {
                let message = "this constructor is for another address space than the object that it would make";
                self.refuse(expr.span, QualType::VOID, message, "give the class a constructor for that address space");
                return;
            }
            let from = self.materialize(id);
            return self.copy(to, from, expr.ty);
        }
        if zeroed {
            self.zero_object(to, expr.ty);
        }
        let mut values = Arguments::from_elem(to.pointer, 1);
        for (index, &arg) in self.unit[args].iter().enumerate() {
            self.argument(arg, self.cx.passings[callee.params][index + 1], &mut values);
        }
        self.emit_call(callee.id, values, expr.span);
    }

    /// Zeroes an object, but not what a derived class keeps in its padding.
    pub fn zero_object(&mut self, to: Address, ty: QualType) {
        if self.unit.types.data_size(ty) == self.unit.types.size(ty) {
            return self.zero_fill(to);
        }
        let zero = self.temporary(ty);
        self.zero_fill(zero);
        self.copy(to, zero, ty);
    }

    pub fn fill_array(&mut self, to: Address, ty: QualType, listed: ExprId, filler: ExprId) {
        let (TypeKind::Array(_, Some(len)), ExprKind::Aggregate(elements)) =
            (self.unit.types.kind(ty), self.unit[listed].kind)
        else {
            return;
        };
        for element in &self.unit[elements] {
            let index = self.b.size(element.index.into());
            let place = self.element(to, index);
            self.init_into(place, element.value);
        }
        let counter = self.temporary(QualType::scalar(self.unit.types.size_type()));
        let [first, len, one] = [elements.len() as u64, len, 1].map(|number| self.b.size(number));
        self.store(counter, first);
        let [header, body, end] = [(); 3].map(|()| self.new_label());
        self.start_block(header);
        let index = self.load(counter);
        let is_inside = self.compare(BinaryOp::Lt, index, len, QualType::ULONG);
        self.branch_on(is_inside, body, end);
        self.enter(body);
        let place = self.element(to, index);
        self.init_into(place, filler);
        let next = self.b.binary(ir::BinaryOp::Add, Flags::empty(), index, one);
        self.store(counter, next);
        self.jump(header);
        self.enter(end);
    }

    pub fn initialize(&mut self, target: ExprId, value: ExprId) {
        match self.place(target) {
            Place::Memory(to) => self.init_into(to, value),
            place => {
                let value = self.value(value);
                self.write(place, value);
            }
        }
    }

    pub fn object_being_initialized(&mut self, ty: QualType) -> Address {
        let types = &self.unit.types;
        let found = self.lifetimes.aggregates.iter().rev().find(|&&(open, _)| types.same(open, ty));
        let &(_, object) = found.expect("a default member initialiser stands inside its aggregate");
        let pointee = self.memory_type(ty);
        let pointer = self.b.module.types.pointer(pointee, ty.space().unwrap_or(AddressSpace::Private));
        Address { pointer: self.retype(object.pointer, pointer), ..object }
    }

    /// Carries out an assignment or an update, and gives its target.
    pub fn assigned_place(&mut self, id: ExprId) -> Place {
        match self.unit[id].kind {
            ExprKind::Update { op, target, value, .. } => self.update_place(id, op, target, value).0,
            ExprKind::Assign { target, value } if self.unit.types.is_aggregate(self.unit[id].ty) => {
                let (from, to) = (self.in_memory(value), self.address(target));
                self.copy(to, from, self.unit[id].ty);
                Place::Memory(to)
            }
            ExprKind::Assign { target, value } => {
                let (value, place) = (self.value(value), self.place(target));
                self.write(place, value);
                place
            }
            _ => self.place(id),
        }
    }

    pub fn chosen_address(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> Address {
        let ty = self.unit[then].ty;
        let pointee: Type = self.memory_type(ty);
        let pointer = self.b.module.types.pointer(pointee, ty.space().unwrap_or(AddressSpace::Private));
        let align = self.b.module.types.align(pointer);
        let chosen = Address::new(self.b.slot(pointer, align), align);
        let arm = |this: &mut Self, id| {
            let address = this.address(id);
            this.store(chosen, address.pointer);
        };
        self.if_else(condition, |this| arm(this, then), |this| arm(this, otherwise));
        Address { punned: true, ..Address::new(self.load(chosen), self.cx.align(ty)) }
    }
}
