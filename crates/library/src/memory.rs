//! Vector loads and stores, and asynchronous copies.

use oxcl_ir::{Access, AddressSpace, BinaryOp, ConvertOp, Intrinsic, Rounding, Type, Value, memory};

use crate::{
    archive::Routine,
    expander::{Expander, Values},
};

impl Expander<'_, '_> {
    /// Where the `offset`th value of type `ty` lies. Three lanes come one by one, since a fourth may not be there.
    fn places(&mut self, op: Intrinsic, offset: Value, pointer: Value, ty: Type) -> (Values, Access) {
        let (types, space) = (&self.b.module.types, self.b.pointee(pointer).1);
        let (scalar, is_three, size_type) = (types.scalar(ty), types.lanes(ty) == 3, types.size_type());
        let access = Access::new(types.align(scalar));
        let offset = self.b.convert(ConvertOp::UToU, offset, size_type);
        let unit = self.b.module.types.pointer(if is_three { scalar } else { ty }, space);
        let base = self.b.pointer_cast(pointer, unit);
        if !is_three {
            return ([self.b.offset(base, offset, true)].into_iter().collect(), access);
        }
        let stride = self.b.size(if matches!(op, Intrinsic::VloadaHalf | Intrinsic::VstoreaHalf) { 4 } else { 3 });
        let index = self.binary(BinaryOp::Mul, offset, stride);
        let first = self.b.offset(base, index, true);
        let places = (0..3).map(|lane| {
            let lane = self.b.size(lane);
            self.b.offset(first, lane, true)
        });
        (places.collect(), access)
    }

    pub fn vload(&mut self, op: Intrinsic, offset: Value, pointer: Value, ty: Type) -> Value {
        let stored = if op == Intrinsic::Vload { ty } else { self.b.module.types.with_scalar(ty, Type::F16) };
        let (places, access) = self.places(op, offset, pointer, stored);
        let parts: Values = places.into_iter().map(|place| self.b.load(place, access)).collect();
        let value = if let [whole] = parts[..] { whole } else { self.vector_of(&parts) };
        if stored == ty { value } else { self.convert(ConvertOp::FToF, value, ty) }
    }

    pub fn vstore(&mut self, op: Intrinsic, args: &[Value]) -> Value {
        let mut value = args[0];
        if op != Intrinsic::Vstore {
            let rounding = args.get(3).and_then(|&mode| Rounding::from_operand(self.known_lanes(mode)?[0]));
            value = self.resize_float(rounding.unwrap_or(Rounding::NearestEven), value, Type::F16);
        }
        let (places, access) = self.places(op, args[1], args[2], self.b.type_of(value));
        for (&place, lane) in places.iter().zip(0..) {
            let part = if places.len() == 1 { value } else { self.b.extract(value, lane) };
            self.b.store(place, part, access);
        }
        self.nothing()
    }

    /// `args` are `(to, from, count, [stride], event)`. The stride is that of the global side.
    pub fn async_copy(&mut self, args: &[Value]) -> Value {
        let (element, to_space) = self.b.pointee(args[0]);
        let bytes = self.b.module.types.pointer(Type::I8, AddressSpace::Generic);
        let [to, from] = [args[0], args[1]].map(|pointer| self.b.pointer_cast(pointer, bytes));
        let size = self.b.constant(Type::I64, self.b.module.types.size(element));
        let count = self.b.convert(ConvertOp::UToU, args[2], Type::I64);
        let stride = (args.len() == 5).then(|| self.b.convert(ConvertOp::UToU, args[3], Type::I64));
        match stride.filter(|&stride| stride != self.b.constant(Type::I64, 1)) {
            Some(stride) => {
                let step = self.binary(BinaryOp::Mul, stride, size);
                let (to_step, from_step) = if to_space == AddressSpace::Local { (size, step) } else { (step, size) };
                self.apply(Routine::named("copy_strided"), 1, &[to, from, size, count, to_step, from_step])
            }
            None => {
                let total = self.binary(BinaryOp::Mul, count, size);
                self.apply(Routine::named("copy_bytes"), 1, &[to, from, total])
            }
        };
        args[args.len() - 1]
    }

    pub fn wait_for_copies(&mut self) -> Value {
        let args = [memory::LOCAL_FENCE | memory::GLOBAL_FENCE, memory::WORK_GROUP].map(|value| self.b.i32(value));
        self.builtin(Intrinsic::WorkGroupBarrier, &args, Type::VOID)
    }
}
