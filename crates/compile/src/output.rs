//! Where the commands write: the standard streams, and files that are either whole or absent.

use std::{
    env, fs,
    io::{self, IsTerminal, Write},
    path::Path,
};

use oxcl_base::Diagnostic;

use crate::{
    flags::{Result, error},
    report::{self, Style},
};

/// The path that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

pub fn is_stream(path: &Path) -> bool {
    path == Path::new(STANDARD_STREAM)
}

/// Whether text on standard error should have colour, if no flag says.
pub fn wants_colour() -> bool {
    let is_declined = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    io::stderr().is_terminal() && !is_declined && env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}

/// To standard error. There is nowhere left to tell of a failure.
pub fn note(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// Reports an error that belongs to no compilation.
pub fn report_alone(error: &Diagnostic) {
    note(&report::render(None, error, Style { has_colour: wants_colour(), ..Style::default() }));
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result {
    write_stream(bytes.as_ref()).map_err(|cause| error(format!("cannot write to standard output: {cause}")))
}

/// To a file, even one that is named like the standard stream.
pub fn save(path: &Path, bytes: &[u8]) -> Result {
    replace(path, bytes).map_err(|cause| error(format!("cannot write '{}': {cause}", path.display())))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result {
    if is_stream(path) { print(bytes) } else { save(path, bytes) }
}

fn write_stream(bytes: &[u8]) -> io::Result<()> {
    let mut stream = io::stdout().lock();
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        // The reader, such as `head`, has what it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device, a pipe or a link such as /dev/stdout must stay what it is.
    if fs::symlink_metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(".oxcl").make_in(folder, |path| fs::File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// Removes an ordinary file, if there is one.
pub fn remove(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|existing| existing.is_file()) {
        _ = fs::remove_file(path);
    }
}

pub fn refuse_to_replace<'a>(output: &Path, mut sources: impl Iterator<Item = &'a Path>) -> Result {
    let Some(existing) = output.canonicalize().ok().filter(|existing| existing.is_file()) else { return Ok(()) };
    match sources.find(|source| source.canonicalize().is_ok_and(|source| source == existing)) {
        Some(source) => Err(error(format!("the output would replace the source '{}'", source.display()))),
        None => Ok(()),
    }
}
