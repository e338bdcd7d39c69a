//! Brings the many forms of the image functions down to the few routines of `cl/image.cl`.
//!
//! The format is asked for through intrinsics, on the program's own handle, so that a back end can make it constant.

use oxcl_ir::{AddressSpace, CastOp, ConvertOp, Image, Intrinsic, Rounding, Type, TypeKind, Value};

use crate::{
    archive::Routine,
    expander::{Expander, Values},
};

const MIPMAPS: &str = "mipmapped and multisampled images";

fn axes(image: Image) -> u32 {
    image.dim.count().into()
}

impl Expander<'_, '_> {
    fn image_type(&self, args: &[Value]) -> Option<Image> {
        match self.b.module.types[self.b.type_of(*args.first()?)] {
            TypeKind::Image(image) if !image.multisampled => Some(image),
            _ => None,
        }
    }

    fn descriptor(&mut self, handle: Value) -> Value {
        let address = self.b.cast(CastOp::PointerToInt, handle, Type::I64);
        let words = self.b.module.types.pointer(Type::I32, AddressSpace::Constant);
        self.b.cast(CastOp::IntToPointer, address, words)
    }

    /// The arguments for `IMAGE_PARAMETERS`.
    fn image_arguments(&mut self, handle: Value, image: Image) -> Values {
        let format = [Intrinsic::ImageChannelOrder, Intrinsic::ImageChannelDataType];
        let [order, data_type] = format.map(|op| self.builtin(op, &[handle], Type::I32));
        let shape = [axes(image), image.arrayed.into()].map(|number| self.b.i32(number));
        [self.descriptor(handle), order, data_type].into_iter().chain(shape).collect()
    }

    /// The first `used` lanes of `value` in 32 bits, and zeros up to four.
    fn four_lanes(&mut self, value: Value, used: u32, is_signed: bool) -> Value {
        let value = match self.scalar_of(value) {
            Type::F16 | Type::F32 | Type::F64 => self.resize_float(Rounding::NearestEven, value, Type::F32),
            _ => self.convert_lanes(ConvertOp::ints(is_signed, is_signed), value, Type::I32),
        };
        let (mut lanes, scalar) = (self.split_lanes(value), self.scalar_of(value));
        lanes.truncate(used as usize);
        lanes.resize(4, self.b.zero(scalar));
        self.vector_of(&lanes)
    }

    fn coordinates(&mut self, value: Value, image: Image) -> Value {
        self.four_lanes(value, axes(image) + u32::from(image.arrayed), true)
    }

    fn sampler_bits(&mut self, sampler: Value) -> Value {
        match self.known_lanes(sampler) {
            Some(bits) => self.b.i32(bits[0] as u32),
            None => self.b.cast(CastOp::PointerToInt, sampler, Type::I32),
        }
    }

    pub fn read_image(&mut self, op: Intrinsic, args: &[Value], ty: Type) -> Value {
        let is_sampler = |value: Value| self.b.module.types[self.b.type_of(value)] == TypeKind::Sampler;
        let (image, sampler, at) = match (self.image_type(args), args) {
            (Some(image), &[_, at]) => (image, self.b.i32(0), at),
            (Some(image), &[_, sampler, at]) if is_sampler(sampler) => (image, self.sampler_bits(sampler), at),
            _ => return self.refuse(MIPMAPS, ty),
        };
        let (mut operands, at) = (self.image_arguments(args[0], image), self.coordinates(at, image));
        operands.extend([sampler, at]);
        let texel = match (op, self.scalar_of(at).is_float()) {
            (Intrinsic::ReadImageF, true) => {
                self.apply(Routine::named(&format!("sample_{}d", axes(image))), 1, &operands)
            }
            (_, is_float) => {
                if is_float {
                    let last = operands.len() - 1;
                    operands[last] = self.apply(Routine::named("nearest_place"), 1, &operands);
                }
                let name = if op == Intrinsic::ReadImageF { "read_floats" } else { "read_integers" };
                self.apply(Routine::named(name), 1, &operands)
            }
        };
        let texel = if self.b.module.types.is_vector(ty) { texel } else { self.b.extract(texel, 0) };
        let resize = match op {
            Intrinsic::ReadImageF => ConvertOp::FToF,
            Intrinsic::ReadImageS => ConvertOp::SToS,
            _ => ConvertOp::UToU,
        };
        self.b.convert(resize, texel, ty)
    }

    pub fn write_image(&mut self, op: Intrinsic, args: &[Value]) -> Value {
        let (Some(image), &[handle, at, color]) = (self.image_type(args), args) else {
            return self.refuse(MIPMAPS, Type::BOOL);
        };
        let mut operands = self.image_arguments(handle, image);
        operands.extend([self.coordinates(at, image), self.four_lanes(color, 4, op == Intrinsic::WriteImageS)]);
        let name = if op == Intrinsic::WriteImageF { "write_floats" } else { "write_integers" };
        self.apply(Routine::named(name), 1, &operands)
    }

    pub fn query_image(&mut self, op: Intrinsic, args: &[Value], ty: Type) -> Value {
        let routine = match op {
            Intrinsic::ImageDim => Routine::find(format!("image_dim_{}", self.b.module.types.lanes(ty)).as_bytes()),
            _ => Routine::find(op.name().as_bytes()),
        };
        let Some((routine, _)) = routine.zip(self.image_type(args)) else { return self.refuse(MIPMAPS, ty) };
        let descriptor = self.descriptor(args[0]);
        let answer = self.apply(routine, 1, &[descriptor]);
        self.b.convert(ConvertOp::UToU, answer, ty)
    }
}
