//! Constants.

use std::fmt::Write;

use oxcl_base::Arch;
use oxcl_ir::{Const, ConstKind, GlobalId, Type, TypeKind, eval};

use super::{Writer, names};

impl Writer<'_> {
    /// Writes a constant without its type.
    pub(super) fn constant(&self, out: &mut String, constant: Const) {
        let (types, ty) = (&self.module.types, self.module.constants.type_of(constant));
        match &self.module.constants[constant] {
            &ConstKind::Bits(bits) if ty.bits().is_some() => scalar(out, ty, bits),
            ConstKind::Bits(0) | ConstKind::Zero => self.zero(out, ty),
            &ConstKind::Bits(bits) => _ = write!(out, "inttoptr (i64 {} to {})", bits as i64, self.type_names[ty]),
            ConstKind::Undef => *out += "undef",
            ConstKind::Aggregate(members) => self.members(out, ty, |out, index| self.constant(out, members[index])),
            ConstKind::Bytes(bytes) => match types.member(ty, 0).unwrap_or(Type::I8) {
                Type::I8 => _ = write!(out, "c{}", names::quoted(bytes)),
                element => self.members(out, ty, |out, index| {
                    let size = types.size(element) as usize;
                    scalar(out, element, eval::little_endian(&bytes[index * size..][..size]));
                }),
            },
            &ConstKind::Address { global, offset } => *out += &self.address(global, offset, ty),
            &ConstKind::Function(function) => *out += &self.recast(self.symbols.functions[function].clone(), "ptr", ty),
        }
    }

    fn members(&self, out: &mut String, ty: Type, mut member: impl FnMut(&mut String, usize)) {
        let types = &self.module.types;
        let (open, close) = match types[ty] {
            TypeKind::Vector { .. } => ("<", ">"),
            TypeKind::Struct(id) if types[id].packed => ("<{ ", " }>"),
            TypeKind::Struct(_) => ("{ ", " }"),
            _ => ("[", "]"),
        };
        *out += open;
        for index in 0..types.member_count(ty).unwrap_or(0) {
            out.extend([
                if index == 0 { "" } else { ", " },
                &self.type_names[types.member(ty, index).unwrap_or(ty)],
                " ",
            ]);
            member(out, index as usize);
        }
        *out += close;
    }

    fn zero(&self, out: &mut String, ty: Type) {
        let types = &self.module.types;
        match types[ty] {
            TypeKind::Pointer { space, .. } if self.target.null_is_all_ones(space) => {
                _ = write!(out, "addrspacecast (ptr null to {})", self.type_names[ty]);
            }
            TypeKind::Array { .. } | TypeKind::Struct(_) if types.holds_odd_null(ty) => {
                self.members(out, ty, |out, index| self.zero(out, types.member(ty, index as u64).unwrap_or(ty)));
            }
            _ if self.type_names[ty].starts_with("ptr") => *out += "null",
            _ => *out += "zeroinitializer",
        }
    }

    fn address(&self, global: GlobalId, offset: i64, ty: Type) -> String {
        let own = names::pointer(self.target, self.module.globals[global].space);
        let mut address = self.symbols.globals[global].clone();
        if offset != 0 {
            address = format!("getelementptr (i8, {own} {address}, i64 {offset})");
        }
        self.recast(address, &own, ty)
    }

    fn recast(&self, pointer: String, from: &str, to: Type) -> String {
        match &self.type_names[to] {
            same if same == from => pointer,
            integer if to.is_int() => format!("ptrtoint ({from} {pointer} to {integer})"),
            other => format!("addrspacecast ({from} {pointer} to {other})"),
        }
    }

    /// Whether values of this type can be neither compared nor made from integers.
    pub(super) fn is_sealed(&self, ty: Type) -> bool {
        self.target.arch == Arch::Spir && self.type_names[ty].starts_with("target")
    }
}

/// A `bool`, integer or float from its bits.
pub(super) fn scalar(out: &mut String, ty: Type, bits: u64) {
    _ = match ty {
        Type::BOOL => write!(out, "{}", bits != 0),
        Type::F16 => write!(out, "0xH{bits:04X}"),
        // A `float` is written as the `double` of the same value. Conversion would quieten a signalling NaN.
        Type::F32 if f32::from_bits(bits as u32).is_nan() => {
            write!(out, "0x{:016X}", bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
        }
        Type::F32 | Type::F64 => {
            let number = eval::float::decode(ty, bits);
            let is_short = number.abs() < 1e9 && (number * 1024.0).fract() == 0.0;
            if is_short { write!(out, "{number:?}") } else { write!(out, "0x{:016X}", number.to_bits()) }
        }
        _ => write!(out, "{}", eval::signed(ty, bits)),
    };
}
