//! `--resource-usage`: what each kernel takes, read from the object's metadata, and the occupancy that follows.
//!
//! Occupancy is the number of wavefronts that one SIMD can hold. The sizes come from AMD's ISA guides.

use std::fmt::Write;

use object::{
    Endianness,
    elf::FileHeader64,
    read::elf::{FileHeader, SectionHeader},
};
use oxcl_base::Target;
use serde_json::json;

use super::Processor;
use crate::{Result, fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UsageFormat {
    Table,
    Json,
}

/// The heading in the table, the key in JSON, and the key in the metadata.
const COLUMNS: [(&str, &str, &str); 8] = [
    ("VGPRs", "vgprs", ".vgpr_count"),
    ("AGPRs", "agprs", ".agpr_count"),
    ("SGPRs", "sgprs", ".sgpr_count"),
    ("LDS", "lds_bytes", ".group_segment_fixed_size"),
    ("scratch", "scratch_bytes", ".private_segment_fixed_size"),
    ("VGPR spills", "vgpr_spills", ".vgpr_spill_count"),
    ("SGPR spills", "sgpr_spills", ".sgpr_spill_count"),
    ("wavefront", "wavefront_size", ".wavefront_size"),
];

struct Kernel<'m> {
    metadata: &'m rmpv::Value,
}

struct Occupancy {
    wavefronts: u64,
    most: u64,
    /// Empty at full occupancy.
    limits: Vec<&'static str>,
}

pub(crate) fn resource_usage(object: &[u8], target: &Target, format: UsageFormat) -> Result<String> {
    let (Some(metadata), Some(processor)) = (metadata(object), Processor::of(target)) else {
        return Err(fault(
            "--resource-usage reads the metadata of an AMD GPU code object",
            "add --target=amdgcn-amd-amdhsa and -mcpu=",
        ));
    };
    let kernels = metadata["amdhsa.kernels"].as_array().into_iter().flatten().map(|metadata| Kernel { metadata });
    let kernels = kernels.map(|kernel| (kernel.occupancy(processor, target), kernel));
    if format == UsageFormat::Json {
        let entries = kernels.map(|(occupancy, kernel)| {
            let mut entry = json!({
                "name": kernel.name(),
                "occupancy": occupancy.wavefronts,
                "max_occupancy": occupancy.most,
                "limited_by": occupancy.limits,
            });
            COLUMNS.iter().for_each(|&(_, key, source)| entry[key] = kernel.number(source).into());
            entry
        });
        return Ok(format!("{:#}\n", json!({ "processor": processor.name, "kernels": entries.collect::<Vec<_>>() })));
    }
    let headings = ["kernel"].into_iter().chain(COLUMNS.map(|it| it.0)).chain(["occupancy", "limited by"]);
    let mut rows: Vec<Vec<String>> = vec![headings.map(str::to_owned).collect()];
    for (occupancy, kernel) in kernels {
        let limits = if occupancy.limits.is_empty() { "-".to_owned() } else { occupancy.limits.join(", ") };
        let numbers = COLUMNS.map(|it| kernel.number(it.2).to_string());
        let verdict = [format!("{}/{}", occupancy.wavefronts, occupancy.most), limits];
        rows.push([kernel.name().to_owned()].into_iter().chain(numbers).chain(verdict).collect());
    }
    Ok(table(&rows))
}

/// The first and last columns are words, and the others numbers.
fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let mut text = String::new();
    for row in rows {
        _ = write!(text, "{:1$}", row[0], widths[0]);
        (1..row.len() - 1).for_each(|column| _ = write!(text, "  {:>1$}", row[column], widths[column]));
        _ = writeln!(text, "  {}", row[row.len() - 1]);
    }
    text
}

/// The note `NT_AMDGPU_METADATA`, which is MessagePack.
fn metadata(object: &[u8]) -> Option<rmpv::Value> {
    const METADATA: u32 = 32;
    let (header, endian) = (FileHeader64::<Endianness>::parse(object).ok()?, Endianness::Little);
    for section in header.section_headers(endian, object).ok()? {
        let mut notes = section.notes(endian, object).ok()?.into_iter().flatten().flatten();
        if let Some(note) = notes.find(|note| note.n_type(endian) == METADATA && note.name() == b"AMDGPU") {
            return rmpv::decode::read_value(&mut note.desc()).ok();
        }
    }
    None
}

impl Kernel<'_> {
    fn name(&self) -> &str {
        self.metadata[".name"].as_str().unwrap_or_default()
    }

    fn number(&self, key: &str) -> u64 {
        self.metadata[key].as_u64().unwrap_or(0)
    }

    fn occupancy(&self, processor: Processor, target: &Target) -> Occupancy {
        let (name, generation) = (processor.name, processor.generation);
        let lanes = self.number(".wavefront_size").max(32);
        // For wavefronts of 32 from gfx10 on: the most on a SIMD, its VGPRs, and how many are given out at a time.
        let (most, vgprs, granule) = match name {
            "gfx90a" | "gfx942" | "gfx950" | "gfx9-4-generic" => (8, 512, 8),
            _ if generation < 10 => (10, 256, 4),
            _ if name.starts_with("gfx101") || name == "gfx10-1-generic" => (20, 1024, 8),
            "gfx1100" | "gfx1101" | "gfx1151" | "gfx1200" | "gfx1201" => (16, 1536, 24),
            _ => (16, 1024, 16),
        };
        let halves = if generation >= 10 { lanes / 32 } else { 1 };
        let by_vgprs = vgprs / halves / self.number(".vgpr_count").max(1).next_multiple_of(granule / halves);

        let sgpr_steps: &[u64] = match generation {
            ..=7 => &[48, 56, 64, 72, 80],
            8..=9 => &[80, 88, 100],
            _ => &[],
        };
        let steps = sgpr_steps.iter().filter(|&&step| self.number(".sgpr_count") > step).count() as u64;
        let by_sgprs = if generation < 10 { 10 - steps } else { most };

        // A work-group stays within one compute unit or, from gfx10 on, a pair of them, unless `-mcumode` is given.
        let is_narrow = generation >= 10
            && target.features.iter().rfind(|it| it.ends_with("cumode")).is_some_and(|it| it == "+cumode");
        let (simds, kibibytes, barriers) = match name {
            "gfx950" => (4, 160, 16),
            "gfx1250" | "gfx1251" => (4, 320, 16),
            _ if is_narrow => (2, 64, 16),
            _ if generation >= 10 => (4, 128, 32),
            _ => (4, if generation == 6 { 32 } else { 64 }, 16),
        };
        let group = self.number(".max_flat_workgroup_size").div_ceil(lanes).max(1);
        let spread = |groups: u64| (groups * group).div_ceil(simds).max(1);
        let by_lds = spread(kibibytes * 1024 / self.number(".group_segment_fixed_size").max(1));
        let is_fixed = self.metadata[".reqd_workgroup_size"].is_array();
        let by_size = if is_fixed && group > 1 { spread((most * simds / group).min(barriers)) } else { most };

        let bounds = [("VGPRs", by_vgprs), ("SGPRs", by_sgprs), ("LDS", by_lds), ("work-group size", by_size)];
        let wavefronts = bounds.iter().fold(most, |least, bound| least.min(bound.1)).max(1);
        let limits = bounds.iter().filter(|bound| bound.1 <= wavefronts && wavefronts < most).map(|bound| bound.0);
        Occupancy { wavefronts, most, limits: limits.collect() }
    }
}
