//! Builds the driver from oxcl's source. `build.rs` uses this file too.

use std::{
    env::{self, consts},
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

/// The workspace that this was built from. After `cargo install --git`, it is cargo's checkout.
pub fn own_source() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate lies in crates/")
}

pub fn library_name() -> String {
    format!("{}oxcl_icd{}", consts::DLL_PREFIX, consts::DLL_SUFFIX)
}

/// Builds in `scratch`, for `target` or else this machine, and puts the library in `folder`.
pub fn install(source: &Path, scratch: &Path, target: Option<&str>, folder: &Path) -> io::Result<PathBuf> {
    // A folder that cannot be written should be found out before the minutes of building.
    let (partial, library) = (folder.join("partial"), folder.join(library_name()));
    fs::create_dir_all(folder)?;
    fs::write(&partial, [])?;
    fs::remove_file(&partial)?;

    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--release", "--locked", "--package", "oxcl-icd", "--target-dir"]).arg(scratch);
    cargo.arg("--manifest-path").arg(source.join("Cargo.toml")).args(target.map(|it| format!("--target={it}")));
    let status = cargo.status().map_err(|cause| io::Error::other(format!("cannot run cargo: {cause}")))?;
    if !status.success() {
        return Err(io::Error::other("cargo could not build it"));
    }
    // A program may have the old library mapped, so that file must not be written.
    fs::copy(scratch.join(target.unwrap_or("")).join("release").join(library_name()), &partial)?;
    fs::rename(&partial, &library).map(|()| library)
}
