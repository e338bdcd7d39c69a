//! Arrays of numbers, as the command line spells them and as results are shown.

use half::f16;

/// An array longer than this is shown by its two ends.
const MOST_SHOWN: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scalar {
    pub class: Class,
    /// In bytes.
    pub size: usize,
}

impl Scalar {
    pub const FLOAT: Self = Self { class: Class::Float, size: 4 };

    /// NumPy's name for it.
    pub fn name(self) -> String {
        let class = match self.class {
            Class::Signed => "int",
            Class::Unsigned => "uint",
            Class::Float => "float",
        };
        format!("{class}{}", self.size * 8)
    }

    fn bits_of_real(self, value: f64) -> u64 {
        match self.size {
            2 => f16::from_f64(value).to_bits().into(),
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// An integer type keeps the low bits.
    pub fn bits_of(self, value: u64) -> u64 {
        if self.class == Class::Float { self.bits_of_real(value as f64) } else { value }
    }

    /// A real in [0, 1), or an integer below 100, from 64 random bits.
    pub fn bits_of_random(self, random: u64) -> u64 {
        let digits = match (self.class, self.size) {
            (Class::Float, 2) => f16::MANTISSA_DIGITS,
            (Class::Float, 4) => f32::MANTISSA_DIGITS,
            (Class::Float, _) => f64::MANTISSA_DIGITS,
            _ => return (random >> 32) % 100,
        };
        self.bits_of_real((random >> (64 - digits)) as f64 / (1_u64 << digits) as f64)
    }

    /// The error says why `text` is not one.
    pub fn parse(self, text: &str) -> Result<u64, String> {
        let text = text.trim();
        if self.class == Class::Float {
            let single = || text.parse::<f32>().map(f64::from);
            let value = if self.size == 4 { single() } else { text.parse() };
            return value.map(|value| self.bits_of_real(value)).map_err(|_| format!("'{text}' is not a number"));
        }
        let value = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16));
        let value = value.map_err(|_| format!("'{text}' is not an integer"))?;
        let least = if self.class == Class::Signed { -(1 << (self.size * 8 - 1)) } else { 0 };
        let most = least + (1 << (self.size * 8)) - 1;
        let is_in_range = (least..=most).contains(&value);
        is_in_range.then_some(value as u64).ok_or_else(|| format!("{text} is not between {least} and {most}"))
    }

    fn show(self, bytes: &[u8]) -> String {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let spare = 64 - 8 * self.size;
        match (self.class, self.size) {
            (Class::Unsigned, _) => bits.to_string(),
            (Class::Signed, _) => ((bits << spare) as i64 >> spare).to_string(),
            (Class::Float, 2) => format!("{:?}", f16::from_bits(bits as u16).to_f32()),
            (Class::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
            (Class::Float, _) => format!("{:?}", f64::from_bits(bits)),
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum Item {
    Number(Scalar),
    /// Any other, by its description in a `.npy` file.
    Record(String),
}

/// Row by row, with no gaps. The lanes of a vector are the last axis.
#[derive(Clone)]
pub struct Array {
    pub item: Item,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

impl Array {
    pub fn new(scalar: Scalar, shape: Vec<usize>, bits: impl Iterator<Item = u64>) -> Self {
        let count = shape.iter().product();
        let mut bytes = Vec::with_capacity(count * scalar.size);
        bits.take(count).for_each(|bits| bytes.extend(&bits.to_le_bytes()[..scalar.size]));
        Self { item: Item::Number(scalar), shape, bytes }
    }

    /// `lanes` numbers make one element.
    pub fn show(&self, lanes: usize) -> String {
        let Item::Number(scalar) = self.item else { return format!("{} bytes", self.bytes.len()) };
        let element = |bytes: &[u8]| {
            let text = bytes.chunks(scalar.size).map(|lane| scalar.show(lane)).collect::<Vec<_>>().join(", ");
            if lanes > 1 { format!("({text})") } else { text }
        };
        let elements = self.bytes.chunks(scalar.size * lanes);
        let count = elements.len();
        if count <= MOST_SHOWN {
            return format!("[{}]", elements.map(element).collect::<Vec<_>>().join(", "));
        }
        let end =
            |skipped| elements.clone().skip(skipped).take(MOST_SHOWN / 4).map(element).collect::<Vec<_>>().join(", ");
        format!("[{}, ..., {}] ({count} elements)", end(0), end(count - MOST_SHOWN / 4))
    }
}
