//! Loads the object that LLVM made: code and constants, position-independent, with nothing to write to.

use memmap2::MmapMut;
use object::{
    Object, ObjectSection, ObjectSymbol, RelocationKind, RelocationTarget, SectionIndex, SectionKind, SymbolIndex,
    read::elf::ElfFile64,
};
use rustc_hash::FxHashMap;

use super::text::ENTRY;
use crate::context::Area;

/// What LLVM may turn a loop into a call of.
const IMPORTS: [(&str, *const ()); 3] =
    [("memcpy", libc::memcpy as _), ("memmove", libc::memmove as _), ("memset", libc::memset as _)];

/// `jmp [rip + 2]` and padding. The address follows.
const JUMP: [u8; 8] = [0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc];
const STUB_BYTES: usize = 16;

/// Gives the image, and the kernel's offset in it. It starts with a stub for each import.
pub fn load(bytes: &[u8]) -> Result<(MmapMut, usize), Box<dyn std::error::Error>> {
    let file: ElfFile64<'_> = ElfFile64::parse(bytes)?;
    let mut area = Area { size: (IMPORTS.len() * STUB_BYTES) as u64, ..Area::default() };
    let is_needed = |kind| matches!(kind, SectionKind::Text | SectionKind::ReadOnlyData | SectionKind::Data);
    let sections: Vec<_> = file.sections().filter(|section| is_needed(section.kind())).collect();
    let starts: FxHashMap<SectionIndex, usize> =
        sections.iter().map(|it| (it.index(), area.reserve(it.size(), it.align().max(64)) as usize)).collect();
    let locate = |index: SymbolIndex| {
        let symbol = file.symbol_by_index(index).ok()?;
        match symbol.section_index() {
            Some(section) => Some(starts.get(&section)? + symbol.address() as usize),
            None => Some(IMPORTS.iter().position(|import| symbol.name() == Ok(import.0))? * STUB_BYTES),
        }
    };

    let mut image = MmapMut::map_anon(area.size as usize)?;
    for (stub, (_, address)) in image.chunks_mut(STUB_BYTES).zip(IMPORTS) {
        stub.copy_from_slice([JUMP, (address as u64).to_le_bytes()].as_flattened());
    }
    for section in &sections {
        let (start, data) = (starts[&section.index()], section.data()?);
        image[start..][..data.len()].copy_from_slice(data);
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(symbol) = relocation.target() else { Err("a relocation has no symbol")? };
            let name = || file.symbol_by_index(symbol).and_then(|symbol| symbol.name()).unwrap_or_default();
            let target = locate(symbol).ok_or_else(|| format!("the code needs '{}'", name()))?;
            let (place, target) = (start + offset as usize, target as i64 + relocation.addend());
            let value = match (relocation.kind(), relocation.size()) {
                (RelocationKind::Relative | RelocationKind::PltRelative, 32) => target - place as i64,
                (RelocationKind::Absolute, 64) => target + image.as_ptr() as i64,
                _ => Err(format!("the code has a relocation of the kind {:?}", relocation.flags()))?,
            };
            let size = usize::from(relocation.size() / 8);
            image[place..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
    let entry = file.symbol_by_name(ENTRY).and_then(|symbol| locate(symbol.index()));
    Ok((image, entry.ok_or("the code lacks the kernel")?))
}
