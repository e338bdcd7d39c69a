//! Images against the formulas of OpenCL 3.0, "Image Addressing and Filtering", in doubles.

use fastrand::Rng;
use oxcl_cpu::{Arg, Program};
use oxcl_library::image::{self, Descriptor, Format, data_type::*, order};

use crate::harness::*;

const ADDRESS_NONE: u32 = 0x1130;
const CLAMP_TO_EDGE: u32 = 0x1131;
const CLAMP: u32 = 0x1132;
const REPEAT: u32 = 0x1133;
const MIRRORED_REPEAT: u32 = 0x1134;
const NEAREST: u32 = 0x1140;
const LINEAR: u32 = 0x1141;

#[derive(Clone, Copy, Debug)]
struct Shape {
    name: &'static str,
    swizzle: &'static str,
    axes: usize,
    /// An array's layers count as its third size.
    size: [usize; 3],
}

const PLANE: Shape = Shape { name: "image2d_t", swizzle: "xy", axes: 2, size: [5, 3, 1] };
const SHAPES: [Shape; 5] = [
    Shape { name: "image1d_t", swizzle: "x", axes: 1, size: [7, 1, 1] },
    Shape { name: "image1d_array_t", swizzle: "xz", axes: 1, size: [5, 1, 3] },
    PLANE,
    Shape { name: "image2d_array_t", swizzle: "xyzw", axes: 2, size: [3, 4, 2] },
    Shape { name: "image3d_t", swizzle: "xyzw", axes: 3, size: [3, 1, 5] },
];

struct Image {
    format: Format,
    shape: Shape,
    bytes: Vec<u8>,
}

/// For each channel in memory, the places of RGBA that it fills.
fn channels(format: Format) -> &'static [&'static [usize]] {
    match format.order {
        order::R | order::DEPTH => &[&[0]],
        order::A => &[&[3]],
        order::INTENSITY => &[&[0, 1, 2, 3]],
        order::LUMINANCE => &[&[0, 1, 2]],
        order::RG => &[&[0], &[1]],
        order::RA => &[&[0], &[3]],
        order::BGRA | order::SBGRA => &[&[2], &[1], &[0], &[3]],
        order::ARGB => &[&[3], &[0], &[1], &[2]],
        order::ABGR => &[&[3], &[2], &[1], &[0]],
        _ => &[&[0], &[1], &[2], &[3]],
    }
}

/// The suffix of the format's functions, and its scalar.
fn class(format: Format) -> (&'static str, &'static str) {
    match format.data_type {
        SIGNED_INT8..=SIGNED_INT32 => ("i", "int"),
        UNSIGNED_INT8..=UNSIGNED_INT32 => ("ui", "uint"),
        _ => ("f", "float"),
    }
}

impl Image {
    fn random(format: Format, shape: Shape, rng: &mut Rng) -> Self {
        let mut image = Self { format, shape, bytes: Vec::new() };
        let mask = if matches!(format.data_type, HALF_FLOAT | image::data_type::FLOAT) { 0xbf } else { 0xff };
        let byte = |_| [0, 0xff, 0x80, 0x7f, rng.u8(..), rng.u8(..)][rng.usize(..6)] & mask;
        image.bytes = (0..image.offset([0, 0, shape.size[2]])).map(byte).collect();
        image
    }

    /// Rows and slices are padded.
    fn offset(&self, [x, y, z]: [usize; 3]) -> usize {
        let [width, height, _] = self.shape.size;
        (x + (width + 2) * (y + (height + 1) * z)) * self.format.texel_size().unwrap()
    }

    fn channel_size(&self) -> usize {
        self.format.texel_size().unwrap() / channels(self.format).len()
    }

    fn texel(&self, at: [i64; 3]) -> [f64; 4] {
        let is_inside = at.iter().zip(self.shape.size).all(|(&at, size)| (0..size as i64).contains(&at));
        let (mut color, size) = ([0.0, 0.0, 0.0, 1.0], self.channel_size());
        for (index, places) in channels(self.format).iter().enumerate() {
            let start = is_inside.then(|| self.offset(at.map(|at| at as usize)) + index * size);
            let bytes = start.map_or(&[][..], |start| &self.bytes[start..start + size]);
            let bits = little_endian(bytes);
            let (signed, range) = (INTEGERS[2 * size.ilog2() as usize].value(bits), (1_u64 << (8 * size)) as f64);
            let value = match self.format.data_type {
                UNORM_INT8 | UNORM_INT16 => bits as f64 / (range - 1.0),
                SNORM_INT8 | SNORM_INT16 => (signed / (range / 2.0 - 1.0)).max(-1.0),
                SIGNED_INT8..=SIGNED_INT32 => signed,
                UNSIGNED_INT8..=UNSIGNED_INT32 => bits as f64,
                HALF_FLOAT => HALF.value(bits),
                _ => f32::from_bits(bits as u32).into(),
            };
            let linear = if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
            let is_srgb = !self.format.is_writable() && index < 3;
            places.iter().for_each(|&place| color[place] = if is_srgb { linear } else { value });
        }
        color
    }

    fn sample(&self, at: [f32; 4], is_normalized: bool, addressing: u32, filter: u32) -> [f64; 4] {
        let taps = [0, 1, 2].map(|axis| {
            let (s, size) = (f64::from(at[axis]), self.shape.size[axis] as i64);
            if axis >= self.shape.axes {
                return vec![((s.round_ties_even() as i64).clamp(0, size - 1), 1.0)];
            }
            let u = match addressing {
                REPEAT => (s - s.floor()) * size as f64,
                MIRRORED_REPEAT => (s - 2.0 * (0.5 * s).round_ties_even()).abs() * size as f64,
                _ => s * if is_normalized { size as f64 } else { 1.0 },
            };
            let address = |i: f64| match addressing {
                REPEAT => (i as i64).rem_euclid(size),
                CLAMP => i as i64,
                _ => (i as i64).clamp(0, size - 1),
            };
            let (before, part) = ((u - 0.5).floor(), u - 0.5 - (u - 0.5).floor());
            match filter {
                NEAREST => vec![(address(u.floor()), 1.0)],
                _ => vec![(address(before), 1.0 - part), (address(before + 1.0), part)],
            }
        });
        let mut color = [0.0; 4];
        for (x, a) in &taps[0] {
            for (y, b) in &taps[1] {
                for (z, c) in &taps[2] {
                    color.iter_mut().zip(self.texel([*x, *y, *z])).for_each(|(sum, part)| *sum += a * b * c * part);
                }
            }
        }
        color
    }

    /// Runs a [`kernel`] once for each of `places`.
    fn run(&mut self, program: &Program, sampler: u64, places: &[[f32; 4]], colors: &mut [[f64; 4]]) {
        let ([width, height, last], format) = (self.shape.size, self.format);
        let (size, layers) = if self.shape.axes == 3 { (self.shape.size, 1) } else { ([width, height, 1], last) };
        let (row, slice) = (self.offset([0, 1, 0]), self.offset([0, 0, 1]));
        let descriptor = Descriptor::new(self.bytes.as_mut_ptr().expose_provenance(), format, size, layers, row, slice);
        let descriptor = descriptor.unwrap();
        let args = [
            Arg::Image { descriptor: (&raw const descriptor).cast(), order: format.order, data_type: format.data_type },
            Arg::Sampler(sampler as u32),
            Arg::Pointer(places.as_ptr().cast_mut().cast()),
            Arg::Pointer(colors.as_mut_ptr().cast()),
        ];
        launch(program, places.len(), None, &args);
    }
}

/// `statement` finds its place in `AT`, or as integers in `WHOLE`, and a colour in `color`, which it may change.
fn kernel(access: &str, shape: Shape, statement: &str) -> Program {
    let Shape { name, swizzle, .. } = shape;
    let statement =
        statement.replace("WHOLE", &format!("convert_int4(at).{swizzle}")).replace("AT", &format!("at.{swizzle}"));
    program(&compile(&format!(
        "kernel void test({access} {name} image, sampler_t sampler, global float *places, global double *colors) {{
            float4 at = vload4(get_global_id(0), places);
            double4 color = vload4(get_global_id(0), colors);
            {statement};
            vstore4(color, get_global_id(0), colors);
        }}"
    )))
}

fn assert_close(got: [f64; 4], wanted: [f64; 4], tolerance: f64, case: impl std::fmt::Debug) {
    let is_close = |(got, wanted): (&f64, &f64)| (got - wanted).abs() <= tolerance;
    assert!(got.iter().zip(&wanted).all(is_close), "{case:x?}: {got:?}, not {wanted:?}");
}

fn every_place(shape: Shape) -> Vec<[f32; 4]> {
    let [width, height, depth] = shape.size;
    (0..width * height * depth)
        .map(|n| [n % width, n / width % height, n / width / height, 0].map(|it| it as f32))
        .collect()
}

#[test]
fn every_format_is_read_with_its_border() {
    let mut rng = Rng::with_seed(4);
    let sampler = image::sampler(false, CLAMP, NEAREST).unwrap();
    for suffix in ["f", "i", "ui"] {
        let program =
            kernel("read_only", PLANE, &format!("color = convert_double4(read_image{suffix}(image, sampler, AT))"));
        for format in image::formats().filter(|&format| class(format).0 == suffix) {
            let mut image = Image::random(format, PLANE, &mut rng);
            let places = [every_place(PLANE), vec![[-1.0, 0.0, 0.0, 0.0], [2.0, 3.0, 0.0, 0.0]]].concat();
            let mut colors = vec![[0.0; 4]; places.len()];
            image.run(&program, sampler, &places, &mut colors);
            for (at, color) in places.iter().zip(colors) {
                let wanted = image.texel([at[0] as i64, at[1] as i64, 0]);
                let is_exact = format.data_type > UNORM_INT16 || wanted.iter().all(|it| it.fract() == 0.0);
                assert_close(color, wanted, if is_exact { 0.0 } else { 6e-7 }, (format, at));
            }
        }
    }
}

#[test]
fn every_format_is_written_rounded_and_saturated() {
    let mut rng = Rng::with_seed(5);
    for (suffix, scalar) in [("f", "float"), ("i", "int"), ("ui", "uint")] {
        let program =
            kernel("write_only", PLANE, &format!("write_image{suffix}(image, WHOLE, convert_{scalar}4(color))"));
        for format in image::formats().filter(|&format| class(format).0 == suffix && format.is_writable()) {
            let (mut image, places) = (Image::random(format, PLANE, &mut rng), every_place(PLANE));
            let mut channel = || match suffix {
                "f" => f64::from(rng.i32(-700..700)) / 509.0,
                "i" => (rng.i32(..) >> rng.u32(..32)).into(),
                _ => (rng.u32(..) >> rng.u32(..32)).into(),
            };
            let mut colors: Vec<[f64; 4]> = places.iter().map(|_| [(); 4].map(|()| channel())).collect();
            image.run(&program, 0, &places, &mut colors);
            let range = (1_u64 << (8 * image.channel_size())) as f64;
            let (least, most, step) = match format.data_type {
                UNORM_INT8 | UNORM_INT16 => (0.0, 1.0, 1.0 / (range - 1.0)),
                SNORM_INT8 | SNORM_INT16 => (-1.0, 1.0, 1.0 / (range / 2.0 - 1.0)),
                SIGNED_INT8..=SIGNED_INT32 => (-range / 2.0, range / 2.0 - 1.0, 0.0),
                UNSIGNED_INT8..=UNSIGNED_INT32 => (0.0, range - 1.0, 0.0),
                HALF_FLOAT => (-2.0, 2.0, 1.0 / 1024.0),
                _ => (-2.0, 2.0, f32::EPSILON.into()),
            };
            for (at, color) in places.iter().zip(colors) {
                let got = image.texel([at[0] as i64, at[1] as i64, 0]);
                let mut wanted = got;
                channels(format).iter().for_each(|places| wanted[places[0]] = color[places[0]].clamp(least, most));
                assert_close(got, wanted, 0.51 * step, (format, at));
            }
        }
    }
}

#[test]
fn every_sampler_serves_every_shape() {
    let mut rng = Rng::with_seed(6);
    let formats = [
        (order::RG, HALF_FLOAT),
        (order::A, UNORM_INT8),
        (order::RGBA, UNORM_INT8),
        (order::RGBA, UNORM_INT16),
        (order::RG, SNORM_INT8),
        (order::R, image::data_type::FLOAT),
    ];
    for (shape, (order, data_type)) in SHAPES.into_iter().chain([Shape { size: [1, 2, 1], ..PLANE }]).zip(formats) {
        let program = kernel("read_only", shape, "color = convert_double4(read_imagef(image, sampler, AT))");
        let mut image = Image::random(Format { order, data_type }, shape, &mut rng);
        for (addressing, is_normalized) in
            (ADDRESS_NONE..=MIRRORED_REPEAT).flat_map(|mode| [(mode, true), (mode, false)])
        {
            for filter in [NEAREST, LINEAR].into_iter().filter(|_| is_normalized || addressing < REPEAT) {
                let mut coordinate = |axis: usize| {
                    let part = if addressing == ADDRESS_NONE { rng.i16(0..64) } else { rng.i16(-150..200) };
                    let is_scaled = !is_normalized || axis >= shape.axes;
                    f32::from(part) / 64.0 * if is_scaled { shape.size[axis.min(2)] as f32 } else { 1.0 }
                };
                let places: Vec<[f32; 4]> = (0..200).map(|_| [0, 1, 2, 3].map(&mut coordinate)).collect();
                let mut colors = vec![[0.0; 4]; places.len()];
                image.run(&program, image::sampler(is_normalized, addressing, filter).unwrap(), &places, &mut colors);
                for (&at, color) in places.iter().zip(colors) {
                    let wanted = image.sample(at, is_normalized, addressing, filter);
                    assert_close(color, wanted, 1e-6, (shape, is_normalized, addressing, filter, at));
                }
            }
        }
    }
}

#[test]
fn every_shape_is_written_and_read_in_place_and_nowhere_else() {
    let mut rng = Rng::with_seed(7);
    for shape in SHAPES {
        let format = Format { order: order::R, data_type: UNSIGNED_INT8 };
        let (mut image, mut places) = (Image::random(format, shape, &mut rng), every_place(shape));
        let mut wanted = image.bytes.clone();
        places.iter().for_each(|at| wanted[image.offset([0, 1, 2].map(|axis| at[axis] as usize))] /= 2);
        places.extend([-1.0, shape.size[0] as f32, 1e9].map(|x| [x, 0.0, 0.0, 0.0]));
        let program = kernel("read_write", shape, "write_imageui(image, WHOLE, read_imageui(image, WHOLE) / 2)");
        image.run(&program, 0, &places, &mut vec![[0.0; 4]; places.len()]);
        assert_eq!(image.bytes, wanted, "{shape:?}");
    }
}

#[test]
fn wild_coordinates_give_the_edge() {
    let mut image = Image::random(Format { order: order::RGBA, data_type: UNORM_INT8 }, PLANE, &mut Rng::with_seed(8));
    let program = kernel("read_only", PLANE, "color = convert_double4(read_imagef(image, sampler, AT))");
    let places = [[f32::INFINITY, -3e38, 0.0, 0.0], [f32::NAN, 1e20, 0.0, 0.0]];
    for filter in [NEAREST, LINEAR] {
        let mut colors = [[0.0; 4]; 2];
        image.run(&program, image::sampler(false, CLAMP_TO_EDGE, filter).unwrap(), &places, &mut colors);
        assert_close(colors[0], image.texel([4, 0, 0]), 2e-7, filter);
        assert_close(colors[1], image.texel([0, 2, 0]), 2e-7, filter);
    }
}

#[test]
fn sizes_are_told() {
    let query = "color = (double4)(convert_double2(get_image_dim(image)), get_image_array_size(image), get_image_height(image))";
    let mut image = Image::random(Format { order: order::R, data_type: UNORM_INT8 }, SHAPES[3], &mut Rng::with_seed(9));
    let mut colors = [[0.0; 4]];
    image.run(&kernel("read_only", SHAPES[3], query), 0, &[[0.0; 4]], &mut colors);
    assert_eq!(colors, [[3.0, 4.0, 2.0, 4.0]]);
}

#[test]
fn an_image_beyond_32_bit_indices_has_no_descriptor() {
    let format = Format { order: order::R, data_type: UNORM_INT16 };
    assert!(Descriptor::new(0, format, [2048, 2048, 511], 1, 4096, 4096 * 2048).is_some());
    assert!(Descriptor::new(0, format, [2048, 2048, 513], 1, 4096, 4096 * 2048).is_none());
    assert!(Descriptor::new(0, format, [4, 4, 1], 1, 9, 0).is_none());
}
