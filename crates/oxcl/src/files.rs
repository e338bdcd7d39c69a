//! Files in memory, laid over those on the disk.

use std::{
    collections::BTreeMap,
    io,
    path::{Component, Path, PathBuf},
};

use oxcl_base::{DiskFiles, Files};

#[derive(Clone, Default)]
pub(crate) struct Overlay(BTreeMap<PathBuf, Vec<u8>>);

impl Overlay {
    pub fn insert(&mut self, path: &Path, contents: Vec<u8>) {
        self.0.insert(normal(path), contents);
    }
}

impl Files for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&normal(path)).cloned().map_or_else(|| DiskFiles.read(path), Ok)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Some(normal(path)).filter(|normal| self.0.contains_key(normal)).unwrap_or_else(|| DiskFiles.identity(path))
    }
}

/// The path without `.` and `name/..`. Its folders need not exist.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}
