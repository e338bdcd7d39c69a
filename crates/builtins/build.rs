//! Compiles the files in `defs` into a constant `Table`.

use std::{env, error::Error, fs, path::Path, sync::Arc};

use oxcl_base::{Sources, Span};
use oxcl_defs::{Origin, Table, compile};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=defs");
    let mut paths = fs::read_dir("defs")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cldef"));
    // Every other file uses the standard types.
    paths.sort_by_key(|path| (!path.ends_with("types.cldef"), path.clone()));

    let mut sources = Sources::default();
    for path in paths {
        sources.add_file(path.display().to_string(), Arc::new(fs::read(&path)?), Span::NONE);
    }
    let files: Vec<_> = sources.files().map(|(_, file)| (&file.text[..], file.start)).collect();
    match compile(&Table::EMPTY, &files, Origin::Standard) {
        Ok(table) => fs::write(Path::new(&env::var("OUT_DIR")?).join("table.rs"), table.to_rust())?,
        Err(errors) => {
            for error in errors {
                let place =
                    sources.position(error.span.start).map(|at| format!("{}:{}:{}", at.name, at.line, at.column));
                let help = error.help.map(|help| format!(" ({help})"));
                println!("cargo::error={}: {}{}", place.unwrap_or_default(), error.message, help.unwrap_or_default());
            }
        }
    }
    Ok(())
}
