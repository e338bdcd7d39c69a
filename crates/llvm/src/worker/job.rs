//! What a worker is asked to do with a text.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::Output;

/// A driver and an executable of different releases must not guess at each other's meaning.
const PROTOCOL: &str = env!("CARGO_PKG_VERSION");
const OUTPUTS: [Output; 4] = [Output::Text, Output::Bitcode, Output::Assembly, Output::Object];

#[derive(Clone, Default)]
pub(crate) struct Job {
    pub triple: String,
    pub cpu: String,
    pub features: String,
    /// False for a target that has no back end.
    pub needs_machine: bool,
    /// For LLVM's own command line.
    pub arguments: Vec<String>,
    /// In the order of linking.
    pub libraries: Vec<Library>,
    /// Where ROCm's are, if they are among them.
    pub device_libraries: Option<PathBuf>,
    /// What each function that a library gives gets.
    pub attributes: Vec<(String, String)>,
    /// `None` is the default of the LLVM that is loaded.
    pub code_object_version: Option<u32>,
    /// A pipeline, or nothing.
    pub passes: String,
    pub level: u8,
    /// The machine's instructions stay in the order that the passes leave.
    pub keeps_order: bool,
    pub output: Output,
}

/// A bitcode file, which is opened only if a symbol that it may hold is undefined.
#[derive(Clone)]
pub(crate) struct Library {
    pub path: PathBuf,
    /// How its symbols start. If empty, it may hold any that no other library's prefix fits.
    pub prefix: String,
}

impl Library {
    pub fn general(path: PathBuf) -> Self {
        Self { path, prefix: String::new() }
    }
}

impl Job {
    pub const HOST_CPU: &str = "native";

    pub fn to_json(&self) -> Value {
        let libraries: Vec<_> = self.libraries.iter().map(|it| json!([it.path.to_string_lossy(), it.prefix])).collect();
        json!({
            "protocol": PROTOCOL,
            "triple": self.triple,
            "cpu": self.cpu,
            "features": self.features,
            "needs_machine": self.needs_machine,
            "arguments": self.arguments,
            "libraries": libraries,
            "device_libraries": self.device_libraries.as_ref().map(|it| it.to_string_lossy()),
            "attributes": self.attributes,
            "code_object_version": self.code_object_version,
            "passes": self.passes,
            "level": self.level,
            "keeps_order": self.keeps_order,
            "output": OUTPUTS.iter().position(|&it| it == self.output),
        })
    }

    pub fn from_json(json: &Value) -> Option<Self> {
        let text = |key: &str| Some(json[key].as_str()?.to_owned());
        let pair = |item: &Value| <[String; 2]>::try_from(strings(item)).ok().map(<(String, String)>::from);
        let pairs = |key: &str| json[key].as_array()?.iter().map(pair).collect::<Option<Vec<_>>>();
        (json["protocol"] == PROTOCOL).then_some(())?;
        Some(Self {
            triple: text("triple")?,
            cpu: text("cpu")?,
            features: text("features")?,
            needs_machine: json["needs_machine"].as_bool()?,
            arguments: strings(&json["arguments"]),
            libraries: pairs("libraries")?
                .into_iter()
                .map(|(path, prefix)| Library { path: path.into(), prefix })
                .collect(),
            device_libraries: text("device_libraries").map(PathBuf::from),
            attributes: pairs("attributes")?,
            code_object_version: json["code_object_version"].as_u64().map(|it| it as u32),
            passes: text("passes")?,
            level: json["level"].as_u64()? as u8,
            keeps_order: json["keeps_order"] == true,
            output: *OUTPUTS.get(json["output"].as_u64()? as usize)?,
        })
    }
}

pub(super) fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(|item| Some(item.as_str()?.to_owned())).collect()
}
