//! What the targets for source text share.

use std::{
    io,
    path::{Path, PathBuf},
};

use oxcl_base::Files;
use oxcl_compile::{flags, report};

/// The input is the only file there is, under the name `input`, so no `#include` reaches the disk.
struct OneFile<'a>(&'a [u8]);

impl Files for OneFile<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path.ends_with("input") { Ok(self.0.to_vec()) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// Compiles `source`, and renders each diagnostic both ways. The input's length picks the language.
pub fn compile(flags: &[&str], source: &[u8], input: &[u8]) {
    let language = ["-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.1", "-cl-std=CLC++2021"];
    let flags = flags.iter().chain([&language[input.len() % language.len()]]).map(Into::into);
    let files = OneFile(input);
    let settings = flags::parse(flags, &files).expect("the flags are valid");
    let work = |_: &()| {
        let outcome = oxcl_compile::compile(&settings, &files, Path::new("fuzz.cl"), None, source.to_vec());
        let diagnostics = outcome.diagnostics.iter().take(4).map(|it| (Some(&outcome.session), it));
        diagnostics.clone().for_each(|(session, it)| _ = report::render(session, it, report::Style::default()));
        report::sarif::log(diagnostics);
    };
    oxcl_compile::run_each(&[()], work).expect("a thread can be started");
}
