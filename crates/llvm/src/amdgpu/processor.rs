//! AMD's processors and their target IDs (LLVM's "User Guide for AMDGPU Backend", "Processors").

use oxcl_base::{Arch, Target};

use crate::{Result, fault};

#[derive(Clone, Copy)]
pub(crate) struct Processor {
    pub name: &'static str,
    /// The major version of its instruction set.
    pub generation: u32,
    pub since_llvm: u32,
    /// What a target ID may turn on or off.
    switches: &'static [&'static str],
}

const NONE: &[&str] = &[];
const XNACK: &[&str] = &["xnack"];
const BOTH: &[&str] = &["sramecc", "xnack"];

/// Generation, first LLVM, switches and names. After an `=` come older names for the same processor.
const PROCESSORS: [(u32, u32, &[&str], &str); 22] = [
    (6, 15, NONE, "gfx600=tahiti gfx601=pitcairn=verde gfx602=hainan=oland"),
    (7, 15, NONE, "gfx700=kaveri gfx701=hawaii gfx702 gfx703=kabini=mullins gfx704=bonaire gfx705"),
    (8, 15, NONE, "gfx802=iceland=tonga gfx803=fiji=polaris10=polaris11 gfx805=tongapro"),
    (8, 15, XNACK, "gfx801=carrizo gfx810=stoney"),
    (9, 15, XNACK, "gfx900 gfx902 gfx904 gfx909 gfx90c"),
    (9, 15, BOTH, "gfx906 gfx908 gfx90a"),
    (9, 17, BOTH, "gfx942"),
    (9, 20, BOTH, "gfx950 gfx9-4-generic"),
    (9, 19, XNACK, "gfx9-generic"),
    (10, 15, XNACK, "gfx1010 gfx1011 gfx1012 gfx1013"),
    (10, 19, XNACK, "gfx10-1-generic"),
    (10, 15, NONE, "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"),
    (10, 19, NONE, "gfx10-3-generic"),
    (11, 15, NONE, "gfx1100 gfx1101 gfx1102 gfx1103"),
    (11, 17, NONE, "gfx1150 gfx1151"),
    (11, 19, NONE, "gfx1152"),
    (11, 20, NONE, "gfx1153"),
    (11, 19, NONE, "gfx11-generic"),
    (12, 18, NONE, "gfx1200 gfx1201"),
    (12, 19, NONE, "gfx12-generic"),
    (12, 22, NONE, "gfx1250"),
    (12, 22, NONE, "gfx1251"),
];

impl Processor {
    /// Each with its other names.
    fn all() -> impl Iterator<Item = (Processor, &'static str)> {
        PROCESSORS.into_iter().flat_map(|(generation, since_llvm, switches, names)| {
            names.split(' ').map(move |names| {
                let (name, others) = names.split_once('=').unwrap_or((names, names));
                (Processor { name, generation, since_llvm, switches }, others)
            })
        })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|(it, others)| it.name == name || others.split('=').any(|other| other == name)).map(|it| it.0)
    }

    pub fn of(target: &Target) -> Option<Self> {
        Self::named(target.processor().filter(|_| target.arch == Arch::Amdgcn)?)
    }

    /// The work-items of a wavefront.
    pub fn wavefront_size(self, target: &Target) -> u32 {
        let chosen = target.features.iter().rev().find_map(|feature| match feature.as_str() {
            "+wavefrontsize64" | "-wavefrontsize32" => Some(64),
            "+wavefrontsize32" | "-wavefrontsize64" => Some(32),
            _ => None,
        });
        if self.generation < 10 { 64 } else { chosen.unwrap_or(32) }
    }
}

/// Checks `-mcpu`, and replaces an old name of the processor by its number.
pub fn check_target(target: &mut Target) -> Result<()> {
    let Some(id) = target.cpu.clone().filter(|_| target.arch == Arch::Amdgcn) else { return Ok(()) };
    let mut parts = id.split(':');
    let name = parts.next().unwrap_or_default();
    let processor =
        Processor::named(name).ok_or_else(|| fault(format!("unknown AMD GPU processor '{name}'"), near(name)))?;
    let mut settings: Vec<&str> = parts.collect();
    settings.sort_unstable();
    for (index, setting) in settings.iter().enumerate() {
        let switch = setting.strip_suffix(['+', '-']).filter(|switch| processor.switches.contains(switch));
        if switch.is_none_or(|switch| settings[..index].iter().any(|earlier| earlier.starts_with(switch))) {
            let help = match processor.switches {
                [] => format!("{} takes nothing after its name", processor.name),
                switches => {
                    format!("{} takes :{}, each once, with + or - after it", processor.name, switches.join(" and :"))
                }
            };
            return Err(fault(format!("invalid target ID '{id}'"), help));
        }
    }
    settings.insert(0, processor.name);
    target.cpu = Some(settings.join(":"));
    Ok(())
}

/// The processors whose names start most like `name`.
fn near(name: &str) -> String {
    const FEWEST: usize = 3;
    let name = name.to_ascii_lowercase();
    let name = if name.starts_with(|it: char| it.is_ascii_digit()) { format!("gfx{name}") } else { name };
    let shared = |known: &str| known.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
    let mut names: Vec<_> = Processor::all().map(|(it, _)| it.name).collect();
    names.sort_by_key(|known| std::cmp::Reverse(shared(known)));
    let least = shared(names[FEWEST - 1]);
    names.retain(|known| shared(known) >= least);
    format!("use one of {}; rocminfo prints yours", names.join(", "))
}

/// LLVM's features for an `amdgcn` target, beyond those that come with its processor.
pub(crate) fn features(target: &Target) -> Vec<String> {
    let settings = target.cpu.iter().flat_map(|id| id.split(':').skip(1));
    let mut features: Vec<_> = settings
        .filter_map(|it| it.split_at_checked(it.len().checked_sub(1)?))
        .map(|(name, sign)| format!("{sign}{name}"))
        .collect();
    features.extend(target.features.iter().filter(|feature| !feature.contains("wavefrontsize")).cloned());
    features.extend(Processor::of(target).map(|it| format!("+wavefrontsize{}", it.wavefront_size(target))));
    features
}
