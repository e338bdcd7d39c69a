//! Image reads, writes and queries.

use oxcl_ir::{Image, ImageDim, Intrinsic, Type, TypeKind, Value};
use spirv::{Capability, ImageOperands, Op};

use crate::opcodes::first_channel_constant;
use crate::write::{
    function::{FunctionWriter, Ids},
    section::Id,
};

impl FunctionWriter<'_, '_> {
    fn image(&self, image: Value) -> Image {
        let TypeKind::Image(image) = self.writer.types[self.type_of(image)] else { panic!("the operand is no image") };
        image
    }

    /// Appends the optional operands. From version 1.4 they can say which way integer channels extend; before that
    /// the image's format decides.
    fn add_image_operands(&self, operands: &mut Ids, intrinsic: Intrinsic, mut mask: ImageOperands, values: &[Id]) {
        if self.writer.targets(4) {
            mask.set(ImageOperands::SIGN_EXTEND, matches!(intrinsic, Intrinsic::ReadImageS | Intrinsic::WriteImageS));
            mask.set(ImageOperands::ZERO_EXTEND, matches!(intrinsic, Intrinsic::ReadImageU | Intrinsic::WriteImageU));
        }
        if !mask.is_empty() {
            operands.push(mask.bits());
            operands.extend_from_slice(values);
        }
    }

    pub(super) fn read_image(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Id {
        let mut ids = self.ids(args);
        if self.writer.types[self.type_of(args[1])] != TypeKind::Sampler {
            let mask = match ids.len() {
                2 => ImageOperands::NONE,
                _ if self.image(args[0]).multisampled => ImageOperands::SAMPLE,
                _ => ImageOperands::LOD,
            };
            let mut operands = Ids::from_slice(&ids[..2]);
            self.add_image_operands(&mut operands, intrinsic, mask, &ids[2..]);
            return self.emit(Op::ImageRead, ty, &operands);
        }
        // OpenCL C pads the gradients of a 3D image to four lanes.
        if ids.len() == 5 && self.image(args[0]).dim == ImageDim::D3 {
            let triple = self.writer.types.vector(Type::F32, 3);
            for gradient in &mut ids[3..] {
                *gradient = self.emit(Op::VectorShuffle, triple, &[*gradient, *gradient, 0, 1, 2]);
            }
        }
        let image_type = self.writer.type_id(self.type_of(args[0]));
        let pair_type = self.writer.declare_once(Op::TypeSampledImage, None, &[image_type]);
        let mut operands = Ids::from_slice(&[self.emit_typed(Op::SampledImage, pair_type, &ids[..2]), ids[2]]);
        let (mask, values) = match ids[3..] {
            [] => (ImageOperands::LOD, &[self.writer.zero(Type::F32)][..]),
            [_] => (ImageOperands::LOD, &ids[3..]),
            _ => (ImageOperands::GRAD, &ids[3..]),
        };
        self.add_image_operands(&mut operands, intrinsic, mask, values);
        if self.writer.types.is_vector(ty) {
            return self.emit(Op::ImageSampleExplicitLod, ty, &operands);
        }
        // Sampling gives four channels even from a depth image.
        let channels = self.writer.types.vector(ty, 4);
        let channels = self.emit(Op::ImageSampleExplicitLod, channels, &operands);
        self.emit(Op::CompositeExtract, ty, &[channels, 0])
    }

    pub(super) fn write_image(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Id {
        let ids = self.ids(args);
        let (level, colour) = (&ids[2..ids.len() - 1], ids[ids.len() - 1]);
        let mut operands = Ids::from_slice(&[ids[0], ids[1], colour]);
        let mut mask = ImageOperands::NONE;
        if !level.is_empty() {
            self.writer.require(Capability::ImageMipmap);
            mask = ImageOperands::LOD;
        }
        self.add_image_operands(&mut operands, intrinsic, mask, level);
        self.emit_void(Op::ImageWrite, &operands)
    }

    pub(super) fn image_size(&mut self, intrinsic: Intrinsic, ty: Type, image: Value) -> Id {
        let (id, image) = (self.id(image), self.image(image));
        let dimensions = image.dim.count();
        let lanes = dimensions + u8::from(image.arrayed);
        let sizes_type = if lanes == 1 { Type::I32 } else { self.writer.types.vector(Type::I32, lanes) };
        let sizes = if image.dim == ImageDim::Buffer || image.multisampled {
            self.emit(Op::ImageQuerySize, sizes_type, &[id])
        } else {
            let level = self.writer.u32(0);
            self.emit(Op::ImageQuerySizeLod, sizes_type, &[id, level])
        };
        let lane = match intrinsic {
            _ if sizes_type == ty => return sizes,
            Intrinsic::ImageDim => {
                // The fourth lane for a 3D image is 0.
                let operands = [sizes, self.writer.zero(sizes_type), 0, 1, 2, 3];
                return self.emit(Op::VectorShuffle, ty, &operands[..2 + usize::from(self.writer.types.lanes(ty))]);
            }
            Intrinsic::ImageWidth => 0,
            Intrinsic::ImageHeight => 1,
            Intrinsic::ImageDepth => 2,
            _ => dimensions,
        };
        let size = self.emit(Op::CompositeExtract, Type::I32, &[sizes, lane.into()]);
        self.resize(size, Type::I32, ty)
    }

    pub(super) fn image_channel(&mut self, query: Op, image: Value) -> Id {
        let operands = [self.emit_on(query, Type::I32, &[image]), self.writer.u32(first_channel_constant(query))];
        self.emit(Op::IAdd, Type::I32, &operands)
    }
}
