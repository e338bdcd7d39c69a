//! How compiled code hands a builtin to the driver: in memory, as a list of 64-bit words.

use oxcl_ir::Intrinsic;

pub struct Request<'a> {
    pub op: Intrinsic,
    /// Each scalar of each operand, extended with zeros.
    pub operands: &'a [u64],
}

impl Request<'_> {
    /// The words before the operands.
    pub fn header(op: Intrinsic, operands: usize) -> [u64; 2] {
        [op as u64, operands as u64]
    }

    /// # Safety
    /// A header and its operands lie at `address`, and stay there while the request is in use.
    #[allow(unsafe_code)]
    pub unsafe fn read(address: u64) -> Self {
        let words = address as *const u64;
        // SAFETY: the caller vouches for them.
        let (op, operands) = unsafe { (*words, std::slice::from_raw_parts(words.add(2), *words.add(1) as usize)) };
        Self { op: Intrinsic::ALL[op as usize], operands }
    }
}
