//! The memory of a program's variables and constants: one block, which all its kernels and both tiers share.

use memmap2::{MmapMut, MmapRaw};
use oxcl_base::{AddressSpace, Arena};
use oxcl_ir::{Const, ConstKind, GlobalId, Module};

use crate::context::Area;

pub struct Variables {
    pub offsets: Arena<GlobalId, u64>,
    pub size: u64,
    memory: Option<MmapRaw>,
}

impl Variables {
    /// `None` if there is not enough memory.
    pub fn new(module: &Module) -> Option<Self> {
        let mut area = Area::default();
        let place = |global: &oxcl_ir::Global| match global.space {
            AddressSpace::Local => 0,
            _ => area.reserve(module.types.size(global.ty).max(1), global.align.bytes()),
        };
        let offsets: Arena<GlobalId, u64> = module.globals.iter().map(place).collect();
        if area.size == 0 {
            return Some(Self { offsets, size: 0, memory: None });
        }
        let mut memory = MmapMut::map_anon(area.size.try_into().ok()?).ok()?;
        let writer = Writer { module, offsets: &offsets, base: memory.as_ptr() as u64 };
        for (global, &offset) in module.globals.iter().zip(&offsets) {
            global.init.into_iter().for_each(|init| writer.write(init, &mut memory[offset as usize..]));
        }
        Some(Self { offsets, size: area.size, memory: Some(memory.into()) })
    }

    pub fn address(&self) -> *mut u8 {
        self.memory.as_ref().map_or(std::ptr::null_mut(), MmapRaw::as_mut_ptr)
    }
}

struct Writer<'a> {
    module: &'a Module,
    offsets: &'a Arena<GlobalId, u64>,
    base: u64,
}

impl Writer<'_> {
    /// `to` starts as zeros.
    fn write(&self, constant: Const, to: &mut [u8]) {
        let (types, ty) = (&self.module.types, self.module.constants.type_of(constant));
        let bits = match self.module.constants[constant] {
            ConstKind::Bits(bits) => bits,
            ConstKind::Address { global, offset } => (self.base + self.offsets[global]).wrapping_add_signed(offset),
            ConstKind::Bytes(ref bytes) => return to[..bytes.len()].copy_from_slice(bytes),
            ConstKind::Aggregate(ref members) => {
                let offsets = (0..).map_while(|index| types.member_offset(ty, index));
                return members
                    .iter()
                    .zip(offsets)
                    .for_each(|(&it, offset)| self.write(it, &mut to[offset as usize..]));
            }
            ConstKind::Zero | ConstKind::Undef | ConstKind::Function(_) => return,
        };
        let size = types.size(ty) as usize;
        to[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }
}
