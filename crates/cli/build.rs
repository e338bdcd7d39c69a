//! Sets how the executable is linked.
//!
//! maturin builds one crate, and a wheel needs two. So with the feature `wheel`, this builds the driver for it.

#[path = "src/driver_build.rs"]
mod driver_build;

use std::{env, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // At a fixed address, the executable needs no relocating, which saves a quarter of a small compilation's time.
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    if !cfg!(feature = "wheel") {
        return Ok(());
    }
    // A path that does not exist always counts as changed, and the inner cargo knows what really has.
    println!("cargo::rerun-if-changed=always");
    let variable = |name| env::var(name).map_err(io::Error::other);
    let target = Some(variable("TARGET")?).filter(|target| variable("HOST").is_ok_and(|host| host != *target));
    let (source, scratch) = (driver_build::own_source(), Path::new(&variable("OUT_DIR")?).join("driver"));
    driver_build::install(source, &scratch, target.as_deref(), &source.join("packages/wheel/data/lib/oxcl")).map(drop)
}
