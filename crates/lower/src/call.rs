//! Calls, and the forms in which arguments and results travel.

use oxcl_ast::{ExprId, FunctionId, QualType};
use oxcl_base::{AddressSpace, Span};
use oxcl_ir::{Align, FuncId, FunctionFlags, Type, Value};
use smallvec::SmallVec;

use crate::{abi::Passing, function::Lowering, place::Address};

pub(crate) type Arguments = SmallVec<[Value; 8]>;

impl Lowering<'_, '_> {
    /// Lowers the call `id`. An aggregate result goes to `destination`, and any other is the value.
    pub fn call(&mut self, id: ExprId, function: FunctionId, args: &[ExprId], destination: Option<Address>) -> Value {
        let (span, ty) = (self.unit[id].span, self.unit[id].ty);
        if let Some(value) = self.builtin_call(id, function, args) {
            destination.inspect(|&to| self.store(to, value));
            return value;
        }
        if self.unit.types.signature(self.unit[function].ty).is_some_and(|signature| signature.variadic) {
            let message = "a call to a variadic function other than printf can be checked, but not compiled";
            return self.refuse(span, ty, message, "give the function a fixed list of parameters");
        }

        let callee = self.cx.callee(self.b.module, function);
        let mut values = Arguments::new();
        let result_room = match callee.result {
            Passing::Indirect(_) if destination.is_some() && self.cx.stays_in_place(ty) => destination,
            Passing::ByValue(align) | Passing::Indirect(align) => Some(
                destination.filter(|&to| self.can_pass(to, align)).unwrap_or_else(|| self.aligned_temporary(ty, align)),
            ),
            _ => None,
        };
        values.extend(result_room.map(|room| room.pointer));
        for (index, &arg) in args.iter().enumerate() {
            self.argument(arg, self.cx.passings[callee.params][index], &mut values);
        }
        let result = self.emit_call(callee.id, values, span);
        if self.b.module.functions[callee.id].flags.contains(FunctionFlags::NO_RETURN) {
            self.b.unreachable();
            return self.undefined(ty);
        }
        match (callee.result, result_room, destination) {
            (Passing::As(_) | Passing::Fields(_), _, Some(to)) => self.store_carrier(to, ty, result),
            (Passing::As(_) | Passing::Fields(_), _, None) => {
                let room = Address { punned: true, ..self.temporary(ty) };
                self.store_carrier(room, ty, result);
                return self.load(room);
            }
            (_, Some(room), Some(to)) if room.pointer != to.pointer => self.copy(to, room, ty),
            (_, Some(room), None) => return self.load(room),
            _ => {}
        }
        result
    }

    pub fn emit_call(&mut self, callee: FuncId, mut values: Arguments, span: Span) -> Value {
        // Compatible declarations may differ in the length of an array that a parameter points to.
        for (index, value) in values.iter_mut().enumerate() {
            *value = self.retype(*value, self.b.module.functions[callee].params[index].ty);
        }
        self.b.span = span;
        self.b.call(callee, &values)
    }

    pub fn argument(&mut self, arg: ExprId, passing: Passing, values: &mut Arguments) {
        let ty = self.unit[arg].ty;
        match passing {
            Passing::Ignored => self.discard(arg),
            Passing::Direct => values.push(self.value(arg)),
            Passing::As(carrier) => {
                let source = self.in_memory(arg);
                values.push(self.load_carrier(source, ty, carrier));
            }
            Passing::Fields(carrier) => {
                let source = self.in_memory(arg);
                let whole = self.load_carrier(source, ty, carrier);
                let count = self.b.module.types.member_count(carrier).unwrap_or(0);
                values.extend((0..count as u32).map(|field| self.b.extract(whole, field)));
            }
            Passing::ByValue(align) => {
                let mut source = self.in_memory(arg);
                if !self.can_pass(source, align) {
                    let copy = self.aligned_temporary(ty, align);
                    self.copy(copy, source, ty);
                    source = copy;
                }
                values.push(source.pointer);
            }
            Passing::Indirect(_) if self.unit[arg].is_place() => values.push(self.address(arg).pointer),
            Passing::Indirect(align) => {
                let copy = self.aligned_temporary(ty, align);
                self.init_into(copy, arg);
                values.push(copy.pointer);
            }
        }
    }

    /// Whether a callee can be handed this object as it stands.
    fn can_pass(&self, object: Address, align: Align) -> bool {
        !object.volatile && object.align >= align && self.b.pointee(object.pointer).1 == AddressSpace::Private
    }

    /// The bytes of an object of type `ty` as a value of the type that carries it through a call.
    pub fn load_carrier(&mut self, mut from: Address, ty: QualType, carrier: Type) -> Value {
        if self.b.module.types.size(carrier) > self.unit.types.size(ty) {
            let roomy = self.carrier_slot(carrier);
            self.copy(roomy, from, ty);
            from = roomy;
        }
        let from = self.punned_as(from, carrier);
        self.load(from)
    }

    /// The reverse of `load_carrier`.
    pub fn store_carrier(&mut self, to: Address, ty: QualType, value: Value) {
        let carrier = self.b.type_of(value);
        if self.b.module.types.size(carrier) > self.unit.types.size(ty) {
            let roomy = self.carrier_slot(carrier);
            self.store(roomy, value);
            return self.copy(to, roomy, ty);
        }
        let to = self.punned_as(to, carrier);
        self.store(to, value);
    }

    fn carrier_slot(&mut self, carrier: Type) -> Address {
        let align = self.b.module.types.align(carrier);
        Address { punned: true, ..Address::new(self.b.slot(carrier, align), align) }
    }
}
