//! Reads image reads, writes and queries.

use oxcl_ir::{BinaryOp, Image, Intrinsic, Type, TypeKind, Value};
use spirv::{ImageOperands, Op};

use super::{
    Result,
    function::{FunctionReader, Values},
    ids::Entry,
    signature::coordinate_lanes,
    stream::Operands,
};
use crate::opcodes::first_channel_constant;

impl FunctionReader<'_> {
    /// `None` if `op` has nothing to do with images.
    pub fn image_operation(&mut self, op: Op, ty: Type, mut operands: Operands<'_>) -> Result<Option<Value>> {
        let value = match op {
            Op::Image => self.sampled_image(operands.word()?)?[0],
            Op::ImageSampleExplicitLod => {
                let pair = self.sampled_image(operands.word()?)?;
                self.read_image(&pair, ty, operands)?
            }
            Op::ImageRead => {
                let image = self.value(&mut operands)?;
                self.read_image(&[image], ty, operands)?
            }
            Op::ImageWrite => self.write_image(operands)?,
            Op::ImageQuerySize | Op::ImageQuerySizeLod => self.image_size(ty, operands)?,
            Op::ImageQueryFormat | Op::ImageQueryOrder => {
                let is_order = op == Op::ImageQueryOrder;
                let query = if is_order { Intrinsic::ImageChannelOrder } else { Intrinsic::ImageChannelDataType };
                let image = self.value(&mut operands)?;
                let (constant, first) = (self.intrinsic(query, &[image], ty)?, self.b.i32(first_channel_constant(op)));
                self.binary(BinaryOp::Sub, constant, first)
            }
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    fn sampled_image(&self, id: u32) -> Result<[Value; 2]> {
        match self.ids.find(id) {
            Some(Entry::SampledImage(image, sampler)) => Ok([image, sampler]),
            _ => self.ids.is_not(id, "a sampled image"),
        }
    }

    fn image(&self, value: Value) -> Result<Image> {
        match self.b.module.types[self.b.type_of(value)] {
            TypeKind::Image(image) => Ok(image),
            _ => refuse!("an operand must be an image"),
        }
    }

    /// A coordinate may have more lanes than the image has dimensions, or three where OpenCL C has four.
    fn coordinate(&mut self, image: Image, operands: &mut Operands<'_>) -> Result<Value> {
        let coordinate = self.value(operands)?;
        match (self.lanes_of(coordinate), coordinate_lanes(image)) {
            (1, _) => Ok(coordinate),
            (_, 1) => self.extract(coordinate, 0),
            (2, 4) => refuse!("the coordinate has too few components"),
            (_, lanes) => Ok(self.resize_vector(coordinate, lanes)),
        }
    }

    /// Appends the level, gradients or sample, and picks among the intrinsics for floats, signed and unsigned
    /// integers. With no operand to say which, the image's format decides, and the signed one does as it says.
    fn image_operands(
        &mut self,
        args: &mut Values,
        texel: Type,
        [float, signed, unsigned]: [Intrinsic; 3],
        mut operands: Operands<'_>,
    ) -> Result<Intrinsic> {
        let mask = ImageOperands::from_bits_retain(operands.optional().unwrap_or(0));
        let hints = ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND | ImageOperands::NONTEMPORAL;
        if ![ImageOperands::NONE, ImageOperands::LOD, ImageOperands::GRAD, ImageOperands::SAMPLE]
            .contains(&(mask - hints))
        {
            refuse!("OpenCL has no such image operands");
        }
        let values = self.rest(operands)?;
        if !(mask.contains(ImageOperands::LOD) && matches!(values[..], [level] if self.bits(level) == Some(0))) {
            // OpenCL C pads the gradients of a 3D image to four lanes.
            args.extend(
                values.into_iter().map(|it| if self.lanes_of(it) == 3 { self.resize_vector(it, 4) } else { it }),
            );
        }
        Ok(match self.b.module.types.scalar(texel).is_float() {
            true => float,
            false if mask.contains(ImageOperands::ZERO_EXTEND) => unsigned,
            false => signed,
        })
    }

    /// `source` is the image, and its sampler if it has one.
    fn read_image(&mut self, source: &[Value], ty: Type, mut operands: Operands<'_>) -> Result<Value> {
        let (image, mut args) = (self.image(source[0])?, Values::from_slice(source));
        args.push(self.coordinate(image, &mut operands)?);
        let choices = [Intrinsic::ReadImageF, Intrinsic::ReadImageS, Intrinsic::ReadImageU];
        let intrinsic = self.image_operands(&mut args, ty, choices, operands)?;
        if !image.depth || !self.b.module.types.is_vector(ty) {
            return self.intrinsic(intrinsic, &args, ty);
        }
        let depth = self.intrinsic(intrinsic, &args, self.b.module.types.scalar(ty))?;
        Ok(self.b.splat(depth, 4))
    }

    fn write_image(&mut self, mut operands: Operands<'_>) -> Result<Value> {
        let image = self.value(&mut operands)?;
        let mut args = Values::from_slice(&[image, self.coordinate(self.image(image)?, &mut operands)?]);
        let texel = self.value(&mut operands)?;
        let choices = [Intrinsic::WriteImageF, Intrinsic::WriteImageS, Intrinsic::WriteImageU];
        let intrinsic = self.image_operands(&mut args, self.b.type_of(texel), choices, operands)?;
        args.push(texel);
        self.intrinsic(intrinsic, &args, Type::VOID)
    }

    fn image_size(&mut self, ty: Type, mut operands: Operands<'_>) -> Result<Value> {
        let value = self.value(&mut operands)?;
        if self.rest(operands)?.iter().any(|&level| self.bits(level) != Some(0)) {
            refuse!("only the size of level 0 can be asked for");
        }
        let image = self.image(value)?;
        let sides = [Intrinsic::ImageWidth, Intrinsic::ImageHeight, Intrinsic::ImageDepth].map(|it| (it, Type::I32));
        let layers = image.arrayed.then(|| (Intrinsic::ImageArraySize, self.b.module.types.size_type()));
        let mut sizes = Values::new();
        for (query, result) in sides.into_iter().take(image.dim.count().into()).chain(layers) {
            let size = self.intrinsic(query, &[value], result)?;
            sizes.push(self.resize(size, self.b.module.types.scalar(ty)));
        }
        Ok(if let [size] = sizes[..] { size } else { self.b.construct(ty, &sizes) })
    }
}
