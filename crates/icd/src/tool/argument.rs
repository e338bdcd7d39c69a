//! From the text of a value to a kernel's argument. Errors are plain reasons: the caller names the parameter.

use std::{ffi::OsStr, iter, path::Path, sync::Arc};

use opencl_sys::*;
use oxcl_cpu::ParamKind;
use oxcl_ir::{AccessMode, ImageDim, ParamFlags};
use oxcl_library::image::Format;

use super::{
    array::{Array, Class, Item, Scalar},
    npy,
    options::parse_sizes,
};
use crate::{
    device,
    kernel::Kernel,
    memory::{Address, Flags, ImageRequest, Memory, Rect, Shape, View},
    sampler::{Sampler, Sampling},
};

type Result<T = ()> = std::result::Result<T, String>;

pub struct Parameter<'a> {
    kernel: &'a Kernel,
    index: u32,
    pub name: String,
    /// As the source spells it.
    pub type_name: String,
    /// The kernel may write through it.
    pub is_output: bool,
    kind: ParamKind,
    /// Of the value, or of what it points to. `None` unless that is made of numbers.
    scalar: Option<Scalar>,
    lanes: usize,
    element_size: usize,
}

/// A buffer or an image, with what it holds before a run.
pub struct Contents {
    view: View,
    pub initial: Array,
    pub lanes: usize,
}

impl Contents {
    pub fn reset(&self) {
        self.view.set(&self.initial.bytes);
    }

    pub fn current(&self) -> Array {
        Array { item: self.initial.item.clone(), shape: self.initial.shape.clone(), bytes: self.view.to_vec() }
    }
}

impl<'a> Parameter<'a> {
    pub fn new(kernel: &'a Kernel, index: usize) -> Self {
        let (types, param) = (&kernel.product.module.types, &kernel.code.function().params[index]);
        let declared = kernel.declaration().args.get(index).cloned().unwrap_or_default();
        let kind = kernel.code.params()[index];
        let element = types.as_pointer(param.ty).map_or(param.ty, |(pointee, _)| pointee);
        let class = match types.scalar(element) {
            _ if declared.base_type_name.starts_with("void") => None,
            lane if lane.is_float() => Some(Class::Float),
            lane if lane.is_int() && declared.base_type_name.starts_with('u') => Some(Class::Unsigned),
            lane => lane.is_int().then_some(Class::Signed),
        };
        let (space, is_output) = match kind {
            ParamKind::Global => ("global ", !declared.is_const && !param.flags.contains(ParamFlags::READ_ONLY)),
            ParamKind::Constant => ("constant ", false),
            ParamKind::Local => ("local ", false),
            ParamKind::Image(image) => ("", image.access != AccessMode::ReadOnly),
            ParamKind::Value { .. } | ParamKind::Sampler | ParamKind::Pipe | ParamKind::Queue => ("", false),
        };
        let constness = if declared.is_const && !matches!(kind, ParamKind::Constant) { "const " } else { "" };
        Self {
            kernel,
            index: index as u32,
            name: if param.name.is_empty() { index.to_string() } else { param.name.clone() },
            type_name: format!("{space}{constness}{}", declared.type_name),
            is_output,
            kind,
            scalar: class.map(|class| Scalar { class, size: types.size(types.scalar(element)) as usize }),
            lanes: types.lanes(element).into(),
            element_size: types.size(element).max(1) as usize,
        }
    }

    pub fn is_memory(&self) -> bool {
        matches!(self.kind, ParamKind::Global | ParamKind::Constant | ParamKind::Image(_))
    }

    /// Whether `text` leaves the size of a buffer or an image to the global size.
    pub fn needs_global_size(&self, text: &OsStr) -> bool {
        self.is_memory() && !is_file(text) && !text.as_encoded_bytes().iter().any(|byte| b":,".contains(byte))
    }

    /// The global size that has a work-item for each element of `contents`.
    pub fn natural_global_size(&self, contents: &Contents) -> Vec<usize> {
        match self.kind {
            ParamKind::Image(image) => contents.initial.shape[..axes(image)].iter().rev().copied().collect(),
            _ => vec![contents.initial.bytes.len() / self.used_size()],
        }
    }

    /// Sets the argument. `global` is only read if [`Parameter::needs_global_size`].
    pub fn set(&self, text: &OsStr, global: &[usize]) -> Result<Option<Contents>> {
        let words = text.to_string_lossy();
        match self.kind {
            ParamKind::Global | ParamKind::Constant => return self.set_buffer(text, global).map(Some),
            ParamKind::Image(image) => return self.set_image(image, text, global).map(Some),
            ParamKind::Value { .. } => self.kernel.set_value(self.index, &self.value(text)?),
            ParamKind::Local => {
                let size = words.parse().ok().and_then(|count: usize| count.checked_mul(self.element_size));
                self.kernel.set_local(self.index, size.ok_or(format!("'{words}' is not a number of elements"))?);
            }
            ParamKind::Sampler => {
                let sampler = Sampler::new(self.kernel.program.context.clone(), sampling(&words)?, Vec::new());
                sampler.and_then(|sampler| self.kernel.set_sampler(self.index, &sampler)).map_err(refusal)?;
            }
            ParamKind::Pipe | ParamKind::Queue => return Err("only a host program can make one".to_owned()),
        }
        Ok(None)
    }

    /// The bytes of an element that hold its value: a vector of three takes the room of four.
    fn used_size(&self) -> usize {
        self.scalar.map_or(self.element_size, |scalar| scalar.size * self.lanes)
    }

    fn value(&self, text: &OsStr) -> Result<Vec<u8>> {
        if is_file(text) {
            let bytes = self.read(text)?.bytes;
            let size = self.used_size();
            return match bytes.len() == size {
                true => Ok(bytes.into_iter().chain(iter::repeat(0)).take(self.element_size).collect()),
                false => Err(format!("it takes {size} bytes, but '{}' holds {}", text.display(), bytes.len())),
            };
        }
        let numbers = self.numbers(&text.to_string_lossy())?;
        if numbers.len() != 1 && numbers.len() != self.lanes {
            return Err(format!(
                "it takes {} of them, but '{}' is {} numbers",
                self.lanes,
                text.display(),
                numbers.len()
            ));
        }
        Ok(Array::new(self.numeric()?, vec![self.lanes.next_power_of_two()], numbers.into_iter().cycle()).bytes)
    }

    fn numeric(&self) -> Result<Scalar> {
        let scalar = if let ParamKind::Image(_) = self.kind { Some(Scalar::FLOAT) } else { self.scalar };
        scalar.ok_or("it is not made of numbers, so its value must be a .npy file".into())
    }

    fn numbers(&self, list: &str) -> Result<Vec<u64>> {
        list.strip_suffix(',').unwrap_or(list).split(',').map(|number| self.numeric()?.parse(number)).collect()
    }

    fn read(&self, path: &OsStr) -> Result<Array> {
        let array = npy::read(Path::new(path))?;
        match (self.scalar, &array.item) {
            (Some(wanted), Item::Number(held)) if wanted != *held => {
                Err(format!("'{}' holds {}, not {}", path.display(), held.name(), wanted.name()))
            }
            (Some(wanted), Item::Record(held)) => {
                Err(format!("'{}' holds {held}, not {}", path.display(), wanted.name()))
            }
            _ => Ok(array),
        }
    }

    /// `FILL[:SHAPE]`, where each element has `lanes` numbers.
    fn fill(&self, text: &str, global: &[usize], lanes: usize) -> Result<Array> {
        let (fill, mut shape) = match text.split_once(':') {
            Some((fill, sizes)) => (fill, parse_sizes(sizes).ok_or(format!("'{sizes}' is not a shape such as 64x64"))?),
            None => (text, global.iter().rev().copied().collect()),
        };
        let size = shape.iter().fold(self.element_size.max(lanes * 4), |size, &side| size.saturating_mul(side));
        if size as u64 > device::largest_allocation() {
            return Err(refusal(CL_INVALID_BUFFER_SIZE));
        }
        if fill == "zeros" && self.numeric().is_err() {
            let bytes = vec![0; shape.iter().product::<usize>() * self.element_size];
            return Ok(Array { item: Item::Record(format!("'|V{}'", self.element_size)), shape, bytes });
        }
        shape.extend((lanes > 1).then_some(lanes));
        let scalar = self.numeric()?;
        Ok(match fill {
            "zeros" => Array::new(scalar, shape, iter::repeat(0)),
            "ones" => Array::new(scalar, shape, iter::repeat(scalar.bits_of(1))),
            "range" => Array::new(scalar, shape, (0..).map(|index| scalar.bits_of(index))),
            "random" => Array::new(scalar, shape, random(self.index).map(|bits| scalar.bits_of_random(bits))),
            number => {
                let others = "; a fill may also be zeros, ones, range or random, and a file's name ends in .npy";
                Array::new(scalar, shape, iter::repeat(scalar.parse(number).map_err(|reason| reason + others)?))
            }
        })
    }

    fn set_buffer(&self, text: &OsStr, global: &[usize]) -> Result<Contents> {
        let words = text.to_string_lossy();
        let initial = if is_file(text) {
            self.read(text)?
        } else if words.contains(',') && !words.contains(':') {
            let numbers = self.numbers(&words)?;
            Array::new(self.numeric()?, vec![numbers.len()], numbers.into_iter())
        } else {
            self.fill(&words, global, self.lanes)?
        };
        let used = self.used_size();
        let is_ambiguous = self.lanes == 3 && initial.shape.len() > 1 && initial.shape.last() != Some(&3);
        if initial.bytes.is_empty() || !initial.bytes.len().is_multiple_of(used) || is_ambiguous {
            return Err(format!("'{words}' is not a whole number of its elements"));
        }
        let count = initial.bytes.len() / used;
        let create = || {
            let (context, size) = (self.kernel.program.context.clone(), count * self.element_size);
            let buffer = Memory::buffer(context, false, Flags::new(0)?, size, Address::NULL)?;
            self.kernel.set_memory(self.index, &buffer)?;
            match used == self.element_size {
                true => buffer.line(0, size),
                false => buffer.rect(Rect::new([0; 3], [used, count, 1], [self.element_size, 0])?),
            }
        };
        Ok(Contents { view: create().map_err(refusal)?, initial, lanes: self.lanes })
    }

    fn set_image(&self, image: oxcl_ir::Image, text: &OsStr, global: &[usize]) -> Result<Contents> {
        let lanes = if image.depth { 1 } else { 4 };
        let initial = if is_file(text) { self.read(text)? } else { self.fill(&text.to_string_lossy(), global, lanes)? };
        let wrong_shape = format!("its shape needs {} sides, and may end with 1, 2 or 4 channels", axes(image));
        let (sides, channels) = initial.shape.split_at_checked(axes(image)).ok_or(&wrong_shape)?;
        let (order, lanes) = match channels {
            [] | [1] => (if image.depth { CL_DEPTH } else { CL_R }, 1),
            [2] => (CL_RG, 2),
            [4] => (CL_RGBA, 4),
            _ => return Err(wrong_shape),
        };
        let format =
            Format { order, data_type: channel_type(&initial.item).ok_or("no image holds that type of number")? };
        let bounds: [usize; 3] = std::array::from_fn(|axis| sides.iter().rev().nth(axis).copied().unwrap_or(1));
        let create = || {
            let (context, flags, host) = (self.kernel.program.context.clone(), Flags::new(0)?, Address::NULL);
            let parent = (image.dim == ImageDim::Buffer)
                .then(|| Memory::buffer(context.clone(), false, flags, initial.bytes.len(), host))
                .transpose()?;
            let (shape, layers) = (Shape { dim: image.dim, is_array: image.arrayed }, sides[0]);
            let request = ImageRequest {
                flags,
                has_properties: false,
                format,
                shape,
                size: bounds,
                layers,
                pitches: [0; 2],
                host,
                parent,
            };
            let memory: Arc<Memory> = Memory::new_image(context, request)?;
            self.kernel.set_memory(self.index, &memory)?;
            memory.texels([0; 3], bounds)
        };
        Ok(Contents { view: create().map_err(refusal)?, initial, lanes })
    }
}

fn is_file(text: &OsStr) -> bool {
    Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// How many coordinates a texel has.
fn axes(image: oxcl_ir::Image) -> usize {
    Shape { dim: image.dim, is_array: image.arrayed }.sides() + usize::from(image.arrayed)
}

/// Bytes and 16-bit words are pictures, which `read_imagef` scales to [0, 1].
fn channel_type(item: &Item) -> Option<cl_channel_type> {
    let Item::Number(scalar) = item else { return None };
    Some(match (scalar.class, scalar.size) {
        (Class::Float, 2) => CL_HALF_FLOAT,
        (Class::Float, 4) => CL_FLOAT,
        (Class::Unsigned, 1) => CL_UNORM_INT8,
        (Class::Unsigned, 2) => CL_UNORM_INT16,
        (Class::Unsigned, 4) => CL_UNSIGNED_INT32,
        (Class::Signed, 1) => CL_SIGNED_INT8,
        (Class::Signed, 2) => CL_SIGNED_INT16,
        (Class::Signed, 4) => CL_SIGNED_INT32,
        _ => return None,
    })
}

fn sampling(words: &str) -> Result<Sampling> {
    let mut sampling =
        Sampling { is_normalized: false, addressing: CL_ADDRESS_CLAMP_TO_EDGE, filter: CL_FILTER_NEAREST };
    for word in words.split(',') {
        match word {
            "normalized" => sampling.is_normalized = true,
            "nearest" => sampling.filter = CL_FILTER_NEAREST,
            "linear" => sampling.filter = CL_FILTER_LINEAR,
            "clamp" => sampling.addressing = CL_ADDRESS_CLAMP,
            "clamp_to_edge" => sampling.addressing = CL_ADDRESS_CLAMP_TO_EDGE,
            "repeat" => sampling.addressing = CL_ADDRESS_REPEAT,
            "mirrored_repeat" => sampling.addressing = CL_ADDRESS_MIRRORED_REPEAT,
            _ => return Err(format!("'{word}' is not a mode of a sampler; 'oxcl run --help' lists them")),
        }
    }
    Ok(sampling)
}

/// SplitMix64 (Steele, Lea and Flood, 2014). It is fixed here so that a command gives the same results for ever.
fn random(seed: u32) -> impl Iterator<Item = u64> {
    (u64::from(seed) << 48..).map(|index| {
        let mixed = (index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    })
}

fn refusal(code: cl_int) -> String {
    match code {
        CL_INVALID_BUFFER_SIZE => format!("a buffer may have at most {} bytes", device::largest_allocation()),
        CL_INVALID_IMAGE_SIZE => "an image cannot be of that size".to_owned(),
        CL_MEM_OBJECT_ALLOCATION_FAILURE => "there is not enough memory".to_owned(),
        code => format!("the driver refuses it with error {code}"),
    }
}
