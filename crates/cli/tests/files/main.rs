//! Runs every file under the repository's `tests/` as a test. `docs/testing.md` describes the files.

mod check;
mod execute;
mod ir;
mod script;
mod validator;

use std::{
    fs,
    path::{Path, PathBuf},
};

use libtest_mimic::{Arguments, Trial};

/// Files in a folder of this name serve the tests beside it.
const INPUTS: &str = "Inputs";

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").canonicalize().expect("tests/ exists");
    let mut files = Vec::new();
    collect(&root, &mut files);
    files.sort();
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).expect("it was found there").display().to_string();
        Trial::test(name, move || Ok(script::run(&path)?))
    };
    libtest_mimic::run(&Arguments::from_args(), files.into_iter().map(trial).collect()).exit();
}

fn collect(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).expect("the folder can be read") {
        let path = entry.expect("the folder can be read").path();
        if path.is_file() {
            files.push(path);
        } else if !path.ends_with(INPUTS) {
            collect(&path, files);
        }
    }
}
