//! Reads and writes bit-fields.
//!
//! They are moved a byte at a time: a wider access could overrun a packed record, or race with a store to the member
//! beside it.

use oxcl_ast::{BitField, QualType};
use oxcl_ir::{BinaryOp, ConvertOp, Flags, Type, Value};

use crate::{function::Lowering, place::Address};

impl Lowering<'_, '_> {
    pub fn read_bits(&mut self, bytes: Address, bits: BitField, ty: QualType) -> Value {
        let mut word = self.b.constant(Type::I64, 0);
        for piece in pieces(bits) {
            let byte = self.byte_at(bytes, piece.byte);
            let byte = self.load(byte);
            let byte = self.with_constant(BinaryOp::LShr, byte, piece.in_byte);
            let wide = self.b.convert(ConvertOp::UToU, byte, Type::I64);
            let wide = self.with_constant(BinaryOp::Shl, wide, piece.in_value);
            word = self.b.binary(BinaryOp::Or, Flags::empty(), word, wide);
        }
        let word = self.narrow_to_bits(word, bits, ty);
        let ty = self.memory_type(ty);
        self.b.convert(ConvertOp::UToU, word, ty)
    }

    /// What a bit-field of type `ty` holds once the integer `value` is stored in it.
    pub fn narrow_to_bits(&mut self, value: Value, bits: BitField, ty: QualType) -> Value {
        let unused = self.b.type_of(value).bits().unwrap_or(64).saturating_sub(bits.width.into()).into();
        let value = self.with_constant(BinaryOp::Shl, value, unused);
        self.with_constant(if self.is_signed(ty) { BinaryOp::AShr } else { BinaryOp::LShr }, value, unused)
    }

    pub fn write_bits(&mut self, bytes: Address, bits: BitField, value: Value) {
        let word = self.resize_integer(value, false, Type::I64);
        for piece in pieces(bits) {
            let new = self.with_constant(BinaryOp::LShr, word, piece.in_value);
            let new = self.b.convert(ConvertOp::UToU, new, Type::I8);
            let new = self.with_constant(BinaryOp::Shl, new, piece.in_byte);
            let new = self.with_constant(BinaryOp::And, new, piece.mask);
            let byte = self.byte_at(bytes, piece.byte);
            let old = self.load(byte);
            let kept = self.with_constant(BinaryOp::And, old, !piece.mask);
            let merged = self.b.binary(BinaryOp::Or, Flags::empty(), kept, new);
            self.store(byte, merged);
        }
    }

    fn with_constant(&mut self, op: BinaryOp, value: Value, constant: u64) -> Value {
        if constant == 0 && op != BinaryOp::And {
            return value;
        }
        let constant = self.b.constant(self.b.type_of(value), constant);
        self.b.binary(op, Flags::empty(), value, constant)
    }
}

/// The part of a bit-field that lies in one byte.
struct Piece {
    byte: u64,
    /// The position of its lowest bit in the byte, and in the field's value.
    in_byte: u64,
    in_value: u64,
    mask: u64,
}

fn pieces(bits: BitField) -> impl Iterator<Item = Piece> {
    let (start, end) = (u64::from(bits.start), u64::from(bits.start) + u64::from(bits.width));
    (start / 8..end.div_ceil(8)).map(move |byte| {
        let (low, high) = (start.max(byte * 8), end.min(byte * 8 + 8));
        Piece { byte, in_byte: low % 8, in_value: low - start, mask: ((1 << (high - low)) - 1) << (low % 8) }
    })
}
