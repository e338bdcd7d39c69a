//! The one door through which the front end reads files.

use std::{
    io,
    path::{Path, PathBuf},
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
