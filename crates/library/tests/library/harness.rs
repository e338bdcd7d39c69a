use std::path::Path;

use fastrand::Rng;
use oxcl_base::{Language, Options, Target, Version};
use oxcl_cpu::{Arg, Config, Launch, Program, Tier};
use oxcl_ir::{Argument, Interpreter, Module, NdRange};
use rustc_apfloat::{
    Float, FloatConvert,
    ieee::{Double, Half},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scalar {
    pub name: &'static str,
    pub bits: u32,
    /// Of the significand; 0 for an integer.
    pub digits: i32,
}

const fn integer(name: &'static str, bits: u32) -> Scalar {
    Scalar { name, bits, digits: 0 }
}

pub const HALF: Scalar = Scalar { name: "half", bits: 16, digits: 11 };
pub const FLOAT: Scalar = Scalar { name: "float", bits: 32, digits: 24 };
pub const DOUBLE: Scalar = Scalar { name: "double", bits: 64, digits: 53 };
pub const INT: Scalar = integer("int", 32);
pub const FLOATS: [Scalar; 3] = [HALF, FLOAT, DOUBLE];
pub const INTEGERS: [Scalar; 8] = [
    integer("char", 8),
    integer("uchar", 8),
    integer("short", 16),
    integer("ushort", 16),
    INT,
    integer("uint", 32),
    integer("long", 64),
    integer("ulong", 64),
];

impl Scalar {
    pub fn unsigned(self) -> Scalar {
        INTEGERS[2 * (self.bits / 8).ilog2() as usize + 1]
    }

    pub fn greatest_exponent(self) -> i32 {
        (1 << (self.bits as i32 - self.digits - 1)) - 1
    }

    pub fn value(self, bits: u64) -> f64 {
        match self {
            HALF => {
                let wide: Double = Half::from_bits(bits.into()).convert(&mut false).value;
                f64::from_bits(wide.to_bits() as u64)
            }
            FLOAT => f32::from_bits(bits as u32).into(),
            // OpenCL has no signalling NaNs, and the references do.
            DOUBLE => Some(f64::from_bits(bits)).filter(|value| !value.is_nan()).unwrap_or(f64::NAN),
            _ => ((bits as i64) << (64 - self.bits) >> (64 - self.bits)) as f64,
        }
    }

    pub fn nearest(self, value: f64) -> u64 {
        match self {
            HALF => {
                let narrow: Half = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
                narrow.to_bits() as u64
            }
            FLOAT => (value as f32).to_bits().into(),
            DOUBLE => value.to_bits(),
            _ => self.cut(value as i64 as u64),
        }
    }

    fn cut(self, bits: u64) -> u64 {
        bits & u64::MAX >> (64 - self.bits)
    }

    /// The values at which functions change their ways.
    pub fn specials(self) -> Vec<u64> {
        let top = 1 << (self.bits - 1);
        if self.digits == 0 {
            return [0, 1, 2, 3, u64::MAX, u64::MAX - 1, u64::MAX - 2, top, top - 1, top + 1]
                .map(|it| self.cut(it))
                .into();
        }
        let (normal, infinite) = (1 << (self.digits - 1), self.nearest(f64::INFINITY));
        let round = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, f64::INFINITY, f64::NAN].map(|value| self.nearest(value));
        round.into_iter().chain([1, normal - 1, normal, infinite - 1]).flat_map(|bits| [bits, bits | top]).collect()
    }

    pub fn random(self, rng: &mut Rng) -> u64 {
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        let near = match (self.digits, rng.u8(..8)) {
            (_, 0 | 1) => return self.cut(rng.u64(..)),
            (_, 2) => rng.choice(self.specials()).unwrap(),
            (0, 3 | 4) => self.nearest(sign * f64::from(rng.u8(..40))),
            (0, 5) => (1_u64 << rng.u32(..self.bits) | 1 << rng.u32(..self.bits)).wrapping_mul(sign as i64 as u64),
            (0, _) => (rng.i64(..) >> rng.u32(..64)) as u64,
            (_, 3) => {
                self.nearest(sign * f64::from(rng.u32(..1000)) * [0.5, std::f64::consts::FRAC_PI_2][rng.usize(..2)])
            }
            (_, 4) => self.nearest(sign * f64::from(rng.i32(-8..66)).exp2()),
            (_, 5) => self.nearest(sign * rng.f64() * f64::from(rng.i32(0..11)).exp2()),
            (_, _) => self.nearest(sign * rng.f64() * 2.5),
        };
        self.cut(near.wrapping_add_signed(rng.i64(-2..=2) * i64::from(rng.bool())))
    }
}

/// A column for each type: every pairing of the first two's special values, and then `count` random rows.
pub fn arguments(types: &[Scalar], count: usize) -> Vec<Vec<u64>> {
    let mut rng = Rng::with_seed(1);
    let sizes: Vec<usize> = types.iter().take(2).map(|ty| ty.specials().len()).collect();
    let column = |(index, ty): (usize, &Scalar)| {
        let (specials, stride) = (ty.specials(), sizes.iter().take(index).product::<usize>());
        let pairs =
            (0..sizes.iter().product()).map(|row: usize| specials[(row / stride + row * (index / 2)) % specials.len()]);
        pairs.chain((0..count).map(|_| ty.random(&mut rng))).collect()
    };
    types.iter().enumerate().map(column).collect()
}

/// `OXCL_TEST_SCALE=100` tries a hundred times as many arguments.
pub fn scaled(count: usize) -> usize {
    count * std::env::var("OXCL_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub fn compile(source: &str) -> Module {
    let options = Options::new(Language { version: Version::V3_1, cxx: false }, Target::default());
    let source = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}");
    let module = crate::front::compile(Path::new("test.cl"), source.clone().into_bytes(), options, "TEST");
    module.unwrap_or_else(|errors| panic!("{errors}\n{source}"))
}

pub fn expanded(module: &Module) -> Module {
    let mut module = module.clone();
    oxcl_library::expand(&mut module).unwrap();
    oxcl_ir::verify(&module).unwrap_or_else(|fault| panic!("{fault}\n{}", oxcl_ir::print(&module)));
    module
}

/// A kernel that evaluates `expression` of `x`, `y` and `z`, each `lanes` wide. Its memory holds scalars.
pub fn mapping(expression: &str, types: &[Scalar], result: Scalar, lanes: usize) -> Module {
    let width = if lanes == 1 { String::new() } else { lanes.to_string() };
    let (mut params, mut loads) = (String::new(), String::new());
    for (ty, name) in types.iter().zip(["x", "y", "z"]) {
        params += &format!(", global {} *{name}s", ty.name);
        let load = if lanes == 1 { format!("{name}s[i]") } else { format!("vload{lanes}(i, {name}s)") };
        loads += &format!("{}{width} {name} = {load};", ty.name);
    }
    let expression = expression.replace('#', &width).replace("$T", types[0].name);
    let store = if lanes == 1 { "out[i] = value".to_owned() } else { format!("vstore{lanes}(value, i, out)") };
    let (result, first) = (result.name, types[0].name);
    compile(&format!(
        "kernel void test(global {result} *out{params}) {{
            size_t i = get_global_id(0); {loads} {first}{width} second; int{width} number;
            {result}{width} value = {expression}; {store};
        }}"
    ))
}

/// Runs the kernel `test` on the first tier, or on the one that `OXCL_CPU_TIER` names.
#[allow(unsafe_code)]
pub fn launch(program: &Program, items: usize, local: Option<u64>, args: &[Arg]) {
    let (global, local) = ([items as u64, 1, 1], local.map(|size| [size, 1, 1]));
    let launch = Launch { dims: 1, offset: [0; 3], global, local, args, largest_buffer: u64::MAX, default_queue: 0 };
    let kernel = program.kernels().iter().find(|kernel| kernel.name() == "test").unwrap();
    // SAFETY: each test passes memory that is large enough for its kernel, and that outlives the launch.
    unsafe { kernel.run(&launch) }.unwrap();
}

pub fn program(module: &Module) -> Program {
    let config = Config::from_environment().unwrap();
    Program::with_config(module.clone(), Config { tier: config.tier.or(Some(Tier::First)), ..config }).unwrap()
}

#[derive(Clone, Copy)]
pub enum Machine {
    /// It has builtins of its own.
    Interpreter,
    Driver,
}

impl Machine {
    pub fn run(self, module: &Module, items: usize, local: Option<u64>, mut buffers: Vec<Vec<u8>>) -> Vec<u8> {
        if let Self::Driver = self {
            let args: Vec<_> = buffers.iter_mut().map(|buffer| Arg::Pointer(buffer.as_mut_ptr())).collect();
            launch(&program(module), items, local, &args);
            return buffers.swap_remove(0);
        }
        let mut arguments: Vec<_> = buffers.into_iter().map(Argument::Buffer).collect();
        let mut interpreter = Interpreter::new(module).unwrap();
        interpreter.launch("test", &NdRange::new(&[items as u64], &[local.unwrap_or(1)]), &mut arguments).unwrap();
        let Argument::Buffer(output) = arguments.swap_remove(0) else { unreachable!() };
        output
    }

    /// Runs a [`mapping`] over whole vectors of `columns`.
    pub fn map(
        self,
        module: &Module,
        types: &[Scalar],
        columns: &[Vec<u64>],
        result: Scalar,
        lanes: usize,
    ) -> Vec<u64> {
        let (items, size) = (columns[0].len() / lanes, result.bits as usize / 8);
        let buffer = |(ty, column): (&Scalar, &Vec<u64>)| {
            column.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(ty.bits as usize / 8)).collect()
        };
        let buffers = [vec![0; items * lanes * size]].into_iter().chain(types.iter().zip(columns).map(buffer));
        let output = self.run(module, items, None, buffers.collect());
        output.chunks(size).map(little_endian).collect()
    }
}
