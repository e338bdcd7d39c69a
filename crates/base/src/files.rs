//! The one door through which the front end reads files.

use std::{
    collections::BTreeMap,
    io,
    path::{Component, Path, PathBuf},
};

pub trait Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A path that is equal for all the names of one file, for `#pragma once`.
    fn identity(&self, path: &Path) -> PathBuf;
}

pub struct DiskFiles;

impl Files for DiskFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        std::fs::read(path)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}

/// Files in memory, laid over those on the disk.
#[derive(Clone, Default)]
pub struct Overlay(BTreeMap<PathBuf, Vec<u8>>);

impl Overlay {
    pub fn insert(&mut self, path: &Path, contents: Vec<u8>) {
        self.0.insert(normal(path), contents);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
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
