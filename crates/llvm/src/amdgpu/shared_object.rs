//! Turns one relocatable object into an ELF shared object, as `ld.lld -shared` would.
//!
//! Starting lld takes a third of a small kernel's whole build, and there is nothing to resolve: every symbol is
//! defined here and none can be preempted. So sections keep their bytes and get addresses, in a read-only, an
//! executable and a writable segment, and relocations are applied (LLVM's "User Guide for AMDGPU Backend", "ELF Code
//! Object"). Only a pointer in a variable is left for the loader.

use object::{
    Endianness, SectionIndex as InputIndex, elf,
    read::elf::{FileHeader as _, Rela as _, SectionHeader as _, Sym as _},
    write::{
        StringId,
        elf::{FileHeader, ProgramHeader, Rel, SectionHeader, SectionIndex, Sym, Writer},
    },
};

type Header = elf::FileHeader64<Endianness>;
type SymbolTable<'o> = object::read::elf::SymbolTable<'o, Header>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ENDIAN: Endianness = Endianness::Little;
const PAGE: u64 = 0x1000;

const BLANK_SECTION: SectionHeader = SectionHeader {
    name: None,
    sh_type: elf::SHT_NULL,
    sh_flags: 0,
    sh_addr: 0,
    sh_offset: 0,
    sh_size: 0,
    sh_link: 0,
    sh_info: 0,
    sh_addralign: 0,
    sh_entsize: 0,
};
/// The size of a symbol, and of a relocation.
const ENTRY_BYTES: u64 = 24;

const ABS32_LO: u32 = 1;
const ABS32_HI: u32 = 2;
const ABS64: u32 = 3;
const REL32: u32 = 4;
const REL64: u32 = 5;
const ABS32: u32 = 6;
const REL32_LO: u32 = 10;
const REL32_HI: u32 = 11;
const RELATIVE64: u32 = 13;

/// In the order of the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    ReadOnly,
    Code,
    Writable,
    Zeroed,
    /// Such as debug information.
    NotLoaded,
}

struct Section<'o> {
    input: InputIndex,
    output: SectionIndex,
    place: Place,
    header: SectionHeader,
    data: Vec<u8>,
    relocations: &'o [elf::Rela64<Endianness>],
}

struct Symbol<'o> {
    name: &'o [u8],
    /// The position among the sections, unless it is absolute.
    section: Option<usize>,
    input: &'o elf::Sym64<Endianness>,
    is_exported: bool,
}

/// An error names what only a full linker can handle.
pub(super) fn link(object: &[u8]) -> Result<Vec<u8>> {
    let header = Header::parse(object)?;
    let mut bytes = Vec::new();
    let mut writer = Writer::new(ENDIAN, true, &mut bytes);
    writer.reserve_null_section_index();
    let dynsym_index = writer.reserve_dynsym_section_index();
    writer.reserve_hash_section_index();
    writer.reserve_dynstr_section_index();
    writer.reserve_dynamic_section_index();
    let (mut sections, table) = read_sections(header, object, &mut writer)?;
    let mut positions = vec![None; header.shnum(ENDIAN, object)?];
    sections.iter().enumerate().for_each(|(position, section)| positions[section.input.0] = Some(position));
    let symbols = read_symbols(&table, &positions)?;
    let is_loaded = |section: &&Section| section.place != Place::NotLoaded;
    let pointer_count = sections
        .iter()
        .filter(is_loaded)
        .flat_map(|it| it.relocations)
        .filter(|it| it.r_type(ENDIAN, false) == ABS64)
        .count();
    let rela_name =
        (pointer_count > 0).then(|| (writer.reserve_section_index(), writer.add_section_name(b".rela.dyn")).1);
    writer.reserve_symtab_section_index();
    writer.reserve_strtab_section_index();
    writer.reserve_shstrtab_section_index();

    let exports: Vec<&Symbol> = symbols.iter().filter(|symbol| symbol.is_exported).collect();
    let names: Vec<StringId> = symbols.iter().map(|symbol| writer.add_string(symbol.name)).collect();
    let export_names: Vec<StringId> = exports.iter().map(|symbol| writer.add_dynamic_string(symbol.name)).collect();
    writer.reserve_null_symbol_index();
    symbols.iter().for_each(|symbol| _ = writer.reserve_symbol_index(symbol.section.map(|at| sections[at].output)));
    writer.reserve_null_dynamic_symbol_index();
    exports.iter().for_each(|_| _ = writer.reserve_dynamic_symbol_index());
    writer.require_dynstr();
    writer.require_strtab();

    // Each segment starts a page further on in memory than in the file, so none shares a page with the last.
    let page = sections.iter().map(|section| section.header.sh_addralign).fold(PAGE, u64::max);
    let notes = sections.iter().filter(|section| section.header.sh_type == elf::SHT_NOTE).count();
    let has_code = sections.iter().any(|section| section.place == Place::Code);
    writer.reserve_file_header();
    writer.reserve_program_headers((3 + usize::from(has_code) + notes) as u32);
    let chains = exports.len() as u32 + 1;
    let [dynsym, hash, dynstr] =
        [writer.reserve_dynsym(), writer.reserve_hash(chains, chains), writer.reserve_dynstr()].map(|it| it as u64);
    let rela = (pointer_count > 0).then(|| writer.reserve_relocations(pointer_count, true) as u64);
    let rela_size = ENTRY_BYTES * pointer_count as u64;
    let mut tags = vec![(elf::DT_SYMTAB, dynsym), (elf::DT_SYMENT, ENTRY_BYTES), (elf::DT_STRTAB, dynstr)];
    tags.extend([(elf::DT_STRSZ, writer.dynstr_len() as u64), (elf::DT_HASH, hash)]);
    tags.extend(
        rela.into_iter()
            .flat_map(|rela| [(elf::DT_RELA, rela), (elf::DT_RELASZ, rela_size), (elf::DT_RELAENT, ENTRY_BYTES)]),
    );
    tags.push((elf::DT_NULL, 0));

    let segment = |p_type, p_flags, p_offset: u64, end: u64, shift: u64, p_align| {
        let (p_vaddr, size) = (p_offset + shift, end - p_offset);
        ProgramHeader { p_type, p_flags, p_offset, p_vaddr, p_paddr: p_vaddr, p_filesz: size, p_memsz: size, p_align }
    };
    let (_, end) = place(&mut writer, &mut sections, Place::ReadOnly, 0);
    let mut segments = vec![segment(elf::PT_LOAD, elf::PF_R, 0, end, 0, page)];
    let (start, end) = place(&mut writer, &mut sections, Place::Code, page);
    segments.extend(has_code.then(|| segment(elf::PT_LOAD, elf::PF_R | elf::PF_X, start, end, page, page)));
    let (dynamic, dynamic_end) = (writer.reserve_dynamic(tags.len()) as u64, writer.reserved_len() as u64);
    let (_, end) = place(&mut writer, &mut sections, Place::Writable, 2 * page);
    let mut writable = segment(elf::PT_LOAD, elf::PF_R | elf::PF_W, dynamic, end, 2 * page, page);
    for Section { header, .. } in sections.iter_mut().filter(|section| section.place == Place::Zeroed) {
        (header.sh_offset, header.sh_addr) =
            (end, (writable.p_vaddr + writable.p_memsz).next_multiple_of(header.sh_addralign));
        writable.p_memsz = header.sh_addr + header.sh_size - writable.p_vaddr;
    }
    segments.extend([writable, segment(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, dynamic, dynamic_end, 2 * page, 8)]);
    for Section { header, .. } in sections.iter().filter(|section| section.header.sh_type == elf::SHT_NOTE) {
        segments.push(segment(
            elf::PT_NOTE,
            elf::PF_R,
            header.sh_offset,
            header.sh_offset + header.sh_size,
            0,
            header.sh_addralign,
        ));
    }
    place(&mut writer, &mut sections, Place::NotLoaded, 0);
    writer.reserve_symtab();
    writer.reserve_strtab();
    writer.reserve_shstrtab();
    writer.reserve_section_headers();
    let pointers = relocate(&mut sections, &table, &positions)?;

    let (os_abi, abi_version, e_flags) = (header.e_ident.os_abi, header.e_ident.abi_version, header.e_flags(ENDIAN));
    writer.write_file_header(&FileHeader {
        os_abi,
        abi_version,
        e_type: elf::ET_DYN,
        e_machine: elf::EM_AMDGPU,
        e_entry: 0,
        e_flags,
    })?;
    writer.write_align_program_headers();
    segments.iter().for_each(|segment| writer.write_program_header(segment));
    writer.write_null_dynamic_symbol();
    exports
        .iter()
        .zip(export_names)
        .for_each(|(symbol, name)| writer.write_dynamic_symbol(&symbol.entry(name, &sections)));
    writer.write_hash(chains, chains, |index| Some(elf::hash(exports.get((index as usize).checked_sub(1)?)?.name)));
    writer.write_dynstr();
    if let Some(rela) = rela {
        writer.pad_until(rela as usize);
        pointers.iter().for_each(|pointer| writer.write_relocation(true, pointer));
    }
    let write_sections = |writer: &mut Writer, places: [Place; 2]| {
        for section in sections.iter().filter(|section| places.contains(&section.place)) {
            writer.pad_until(section.header.sh_offset as usize);
            writer.write(&section.data);
        }
    };
    write_sections(&mut writer, [Place::ReadOnly, Place::Code]);
    writer.write_align_dynamic();
    tags.iter().for_each(|&(tag, value)| writer.write_dynamic(tag, value));
    write_sections(&mut writer, [Place::Writable, Place::NotLoaded]);
    writer.write_null_symbol();
    symbols.iter().zip(names).for_each(|(symbol, name)| writer.write_symbol(&symbol.entry(name, &sections)));
    writer.write_strtab();
    writer.write_shstrtab();

    writer.write_null_section_header();
    writer.write_dynsym_section_header(dynsym, 1);
    writer.write_hash_section_header(hash);
    writer.write_dynstr_section_header(dynstr);
    writer.write_dynamic_section_header(dynamic + 2 * page);
    sections.iter().for_each(|section| writer.write_section_header(&section.header));
    if let Some(rela) = rela {
        writer.write_section_header(&SectionHeader {
            name: rela_name,
            sh_type: elf::SHT_RELA,
            sh_flags: elf::SHF_ALLOC.into(),
            sh_addr: rela,
            sh_offset: rela,
            sh_size: rela_size,
            sh_link: dynsym_index.0,
            sh_info: 0,
            sh_addralign: 8,
            sh_entsize: ENTRY_BYTES,
        });
    }
    writer.write_symtab_section_header((1 + symbols.len() - exports.len()) as u32);
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Ok(bytes)
}

/// The sections that go to the output, in its order.
fn read_sections<'o>(
    header: &Header,
    object: &'o [u8],
    writer: &mut Writer<'o>,
) -> Result<(Vec<Section<'o>>, SymbolTable<'o>)> {
    let inputs = header.sections(ENDIAN, object)?;
    let mut sections = Vec::new();
    for (input, section) in inputs.enumerate() {
        let (sh_type, sh_flags, sh_size) = (section.sh_type(ENDIAN), section.sh_flags(ENDIAN), section.sh_size(ENDIAN));
        let has = |flag: u32| sh_flags & u64::from(flag) != 0;
        let place = match sh_type {
            elf::SHT_PROGBITS if !has(elf::SHF_ALLOC) && sh_size > 0 => Place::NotLoaded,
            _ if !has(elf::SHF_ALLOC) => continue,
            elf::SHT_NOBITS => Place::Zeroed,
            elf::SHT_PROGBITS if has(elf::SHF_EXECINSTR) => Place::Code,
            elf::SHT_PROGBITS if has(elf::SHF_WRITE) => Place::Writable,
            elf::SHT_PROGBITS | elf::SHT_NOTE => Place::ReadOnly,
            _ => return Err(format!("a section of type {sh_type}").into()),
        };
        let name = Some(writer.add_section_name(inputs.section_name(ENDIAN, section)?));
        let (sh_addralign, sh_entsize) = (section.sh_addralign(ENDIAN).max(1), section.sh_entsize(ENDIAN));
        let header = SectionHeader { name, sh_type, sh_flags, sh_size, sh_addralign, sh_entsize, ..BLANK_SECTION };
        let data = section.data(ENDIAN, object)?.to_vec();
        sections.push(Section { input, output: SectionIndex(0), place, header, data, relocations: &[] });
    }
    for section in inputs.iter() {
        let Some((relocations, _)) = section.rela(ENDIAN, object)? else { continue };
        if let Ok(at) = sections.binary_search_by_key(&section.info_link(ENDIAN).0, |it| it.input.0) {
            sections[at].relocations = relocations;
        }
    }
    sections.sort_by_key(|section| section.place);
    sections.iter_mut().for_each(|section| section.output = writer.reserve_section_index());
    Ok((sections, inputs.symbols(ENDIAN, object, elf::SHT_SYMTAB)?))
}

/// The symbols that have names, with the exported ones last.
fn read_symbols<'o>(table: &SymbolTable<'o>, positions: &[Option<usize>]) -> Result<Vec<Symbol<'o>>> {
    let mut symbols = Vec::new();
    for (index, input) in table.enumerate() {
        let (name, home) = (table.symbol_name(ENDIAN, input)?, table.symbol_section(ENDIAN, input, index)?);
        let section = home.and_then(|home| *positions.get(home.0)?);
        if !name.is_empty() && input.st_type() != elf::STT_FILE && (section.is_some() || input.is_absolute(ENDIAN)) {
            let is_exported =
                !input.is_local() && matches!(input.st_visibility(), elf::STV_DEFAULT | elf::STV_PROTECTED);
            symbols.push(Symbol { name, section, input, is_exported });
        }
    }
    symbols.sort_by_key(|symbol| symbol.is_exported);
    Ok(symbols)
}

/// Gives the sections of one place their offsets and addresses. Returns the range of the file that they take.
fn place(writer: &mut Writer, sections: &mut [Section], place: Place, shift: u64) -> (u64, u64) {
    let mut start = None;
    for Section { header, .. } in sections.iter_mut().filter(|section| section.place == place) {
        header.sh_offset = writer.reserve(header.sh_size as usize, header.sh_addralign as usize) as u64;
        header.sh_addr = if place == Place::NotLoaded { 0 } else { header.sh_offset + shift };
        start.get_or_insert(header.sh_offset);
    }
    let end = writer.reserved_len() as u64;
    (start.unwrap_or(end), end)
}

/// Returns what the loader must do.
fn relocate(sections: &mut [Section], table: &SymbolTable, positions: &[Option<usize>]) -> Result<Vec<Rel>> {
    let addresses: Vec<u64> = sections.iter().map(|section| section.header.sh_addr).collect();
    let mut pointers = Vec::new();
    for section in sections {
        for relocation in section.relocations {
            let index = relocation.symbol(ENDIAN, false).ok_or("a relocation without a symbol")?;
            let symbol = table.symbol(index)?;
            let home = table.symbol_section(ENDIAN, symbol, index)?.and_then(|home| *positions.get(home.0)?);
            let base = addresses[home.ok_or("a reference to a symbol that is in no section")?];
            let target = (base + symbol.st_value(ENDIAN)).wrapping_add_signed(relocation.r_addend(ENDIAN));
            let offset = relocation.r_offset(ENDIAN);
            let distance = target.wrapping_sub(section.header.sh_addr + offset);
            let (value, size) = match (relocation.r_type(ENDIAN, false), section.place) {
                (REL32 | REL32_LO, _) => (distance, 4),
                (REL32_HI, _) => (distance >> 32, 4),
                (REL64, _) => (distance, 8),
                (ABS32 | ABS32_LO, Place::NotLoaded) => (target, 4),
                (ABS32_HI, Place::NotLoaded) => (target >> 32, 4),
                (ABS64, Place::NotLoaded) => (target, 8),
                (ABS64, Place::Writable) => {
                    pointers.push(Rel {
                        r_offset: section.header.sh_addr + offset,
                        r_sym: 0,
                        r_type: RELATIVE64,
                        r_addend: target as i64,
                    });
                    continue;
                }
                (kind, _) => return Err(format!("a relocation of type {kind}").into()),
            };
            let field = section.data.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..size));
            field.ok_or("a relocation outside its section")?.copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
    Ok(pointers)
}

impl Symbol<'_> {
    fn entry(&self, name: StringId, sections: &[Section]) -> Sym {
        let (input, section) = (self.input, self.section.map(|at| &sections[at]));
        Sym {
            name: Some(name),
            section: section.map(|section| section.output),
            st_info: if self.is_exported { input.st_info } else { elf::STB_LOCAL << 4 | input.st_type() },
            st_other: input.st_other,
            st_shndx: input.st_shndx(ENDIAN),
            st_value: section.map_or(0, |section| section.header.sh_addr) + input.st_value(ENDIAN),
            st_size: input.st_size(ENDIAN),
        }
    }
}
