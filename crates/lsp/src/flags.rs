//! The flags of each file, from the nearest `compile_commands.json` or `compile_flags.txt`.

use std::{
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    rc::Rc,
    time::SystemTime,
};

use oxcl_base::{DiskFiles, Files};
use oxcl_compile::{Settings, flags};
use rustc_hash::FxHashMap;
use serde::Deserialize;

const DATABASES: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];
const FLAG_FILE: &str = "compile_flags.txt";

/// How to check one file.
#[derive(Clone)]
pub struct Recipe {
    pub settings: Settings,
    pub is_cxx: Option<bool>,
    /// Whether a database lists the file itself, so that it is no mere header.
    pub is_listed: bool,
    /// What is wrong with the flags, or with the file that should hold them.
    pub problems: Vec<String>,
}

#[derive(Deserialize)]
struct Command {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl Command {
    /// Without the compiler's name.
    fn flags(&self) -> Vec<String> {
        let words = self.arguments.clone().or_else(|| shlex::split(self.command.as_ref()?));
        words.unwrap_or_default().into_iter().skip(1).collect()
    }

    /// A database lists the host's code too.
    fn is_opencl(&self) -> bool {
        is_opencl_source(&self.file) || self.flags().iter().any(|flag| flag.starts_with("-cl-std=") || flag == "cl")
    }
}

pub fn is_opencl_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "cl" || extension == "clcpp")
}

/// The OpenCL entries, or why there are none.
type Database = Rc<Result<Vec<Command>, String>>;

pub struct Flags {
    common: Vec<OsString>,
    databases: FxHashMap<PathBuf, (SystemTime, Database)>,
}

impl Flags {
    pub fn new(common: &[OsString]) -> Self {
        Self { common: common.to_vec(), databases: FxHashMap::default() }
    }

    pub fn recipe(&mut self, path: &Path) -> Recipe {
        let mut problems = Vec::new();
        for folder in path.ancestors().skip(1).filter(|folder| folder.is_absolute()) {
            for database in DATABASES.iter().filter_map(|name| self.database(folder.join(name))).collect::<Vec<_>>() {
                let commands = database.as_deref().inspect_err(|&problem| problems.push(problem.clone()));
                if let Some(command) = commands.ok().and_then(|commands| nearest(commands, path)) {
                    let recipe = self.parse(command.flags(), &command.directory, problems);
                    let is_listed = command.file == path;
                    return Recipe { is_listed, is_cxx: recipe.is_cxx.filter(|_| is_listed), ..recipe };
                }
            }
            if let Ok(text) = read_text(&folder.join(FLAG_FILE)) {
                let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
                return self.parse(lines.map(str::to_owned).collect(), folder, problems);
            }
        }
        self.parse(Vec::new(), Path::new(""), problems)
    }

    /// The files of the databases that have been read.
    pub fn listed_files(&self) -> impl Iterator<Item = &Path> {
        self.databases.values().flat_map(|(_, database)| database.iter().flatten()).map(|command| &*command.file)
    }

    fn database(&mut self, path: PathBuf) -> Option<Database> {
        let modified = fs::metadata(&path).and_then(|metadata| metadata.modified()).ok()?;
        if self.databases.get(&path).is_none_or(|(known, _)| *known != modified) {
            let commands = read_database(&path).map_err(|cause| format!("cannot read {}: {cause}", path.display()));
            self.databases.insert(path.clone(), (modified, Rc::new(commands)));
        }
        Some(self.databases[&path].1.clone())
    }

    /// Flags that oxcl refuses are left out: an editor is more use with the rest than with none.
    fn parse(&self, own: Vec<String>, folder: &Path, mut problems: Vec<String>) -> Recipe {
        let words: Vec<_> = self.common.iter().cloned().chain(own.into_iter().map(Into::into)).collect();
        let parse = |words: &[OsString]| flags::parse(words.iter().cloned(), &FilesIn(folder));
        let mut settings = parse(&words).unwrap_or_else(|_| {
            let (mut kept, mut rest) = (Vec::new(), &words[..]);
            while !rest.is_empty() {
                let with = |count| parse(&[&kept, &rest[..rest.len().min(count)]].concat());
                let taken = with(1).map(|_| 1).or_else(|error| with(2).map(|_| rest.len().min(2)).map_err(|_| error));
                let taken = taken.inspect_err(|error| problems.push(format!("a flag is ignored: {}", error.message)));
                kept.extend_from_slice(&rest[..*taken.as_ref().unwrap_or(&0)]);
                rest = &rest[taken.unwrap_or(1)..];
            }
            parse(&kept).unwrap_or_default()
        });
        let config = &mut settings.preprocessor;
        let lists =
            [&mut config.quote_dirs, &mut config.include_dirs, &mut config.system_dirs, &mut settings.builtin_files];
        lists.into_iter().flatten().for_each(|path| *path = folder.join(&*path));
        for name in config.forced_includes.iter_mut().filter(|name| folder.join(name).is_file()) {
            *name = folder.join(&*name).to_string_lossy().into_owned();
        }
        let is_cxx = settings.inputs.first().map_or(settings.is_cxx, |input| input.is_cxx);
        Recipe { settings, is_cxx, is_listed: false, problems }
    }
}

/// The file's own entry, or else the one whose path is most like it.
fn nearest<'c>(commands: &'c [Command], path: &Path) -> Option<&'c Command> {
    commands.iter().rev().max_by_key(|command| {
        let shared = command.file.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        (command.file == path, command.file.extension() == path.extension(), shared)
    })
}

fn read_text(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).trim_start_matches('\u{feff}').to_owned())
}

fn read_database(path: &Path) -> io::Result<Vec<Command>> {
    let mut commands: Vec<Command> = serde_json::from_str(&read_text(path)?)?;
    commands.retain(Command::is_opencl);
    for command in &mut commands {
        command.directory = path.with_file_name("").join(&command.directory);
        command.file = DiskFiles.identity(&command.directory.join(&command.file));
    }
    Ok(commands)
}

/// Where a command finds its response files.
struct FilesIn<'a>(&'a Path);

impl Files for FilesIn<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(self.0.join(path))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        DiskFiles.identity(&self.0.join(path))
    }
}
