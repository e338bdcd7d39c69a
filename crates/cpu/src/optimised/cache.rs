//! The disk cache of objects. Whatever goes wrong with it costs only time.
//!
//! An entry is named after the hash of all that went into it, and holds a keyed hash of the object, then the object. It
//! appears by a rename, so processes need no lock. Its time is that of its last use.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, Read, Write},
    os::unix::fs::DirBuilderExt,
    path::PathBuf,
    time::SystemTime,
};

use blake3::Hash;

const DEFAULT_MEGABYTES: u64 = 256;

/// Only files with this ending are ever removed, half-written ones among them.
const SUFFIX: &str = ".oxcl-code";

pub struct Cache {
    pub directory: PathBuf,
    pub capacity: u64,
}

impl Cache {
    /// `None` if it is turned off, or has no place.
    pub fn from_environment() -> Option<Self> {
        let path = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let usual = || Some(path("XDG_CACHE_HOME").or_else(|| Some(path("HOME")?.join(".cache")))?.join("oxcl"));
        let megabytes = crate::host::variable("OXCL_CACHE_MB").and_then(|text| text.parse().ok());
        let capacity = megabytes.unwrap_or(DEFAULT_MEGABYTES).saturating_mul(1 << 20);
        Some(Self { directory: path("OXCL_CACHE_DIR").or_else(usual)?, capacity }).filter(|_| capacity > 0)
    }

    fn path(&self, key: &Hash) -> PathBuf {
        self.directory.join(format!("{key}{SUFFIX}"))
    }

    pub fn get(&self, key: &Hash) -> Option<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(self.path(key)).ok()?, Vec::new());
        file.read_to_end(&mut bytes).ok()?;
        _ = file.set_modified(SystemTime::now());
        let (check, object) = bytes.split_first_chunk()?;
        (blake3::keyed_hash(key.as_bytes(), object) == Hash::from_bytes(*check)).then(|| object.to_vec())
    }

    pub fn put(&self, key: &Hash, object: &[u8]) -> io::Result<()> {
        // What is here gets run, so other users must not be able to write it.
        DirBuilder::new().recursive(true).mode(0o700).create(&self.directory)?;
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.directory)?;
        file.write_all(&[blake3::keyed_hash(key.as_bytes(), object).as_bytes(), object].concat())?;
        file.persist(self.path(key))?;
        self.trim()
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    fn trim(&self) -> io::Result<()> {
        let ours =
            fs::read_dir(&self.directory)?.flatten().filter(|it| it.file_name().to_string_lossy().ends_with(SUFFIX));
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut entries: Vec<_> = ours.filter_map(describe).collect();
        entries.sort();
        let mut total = 0;
        for (_, size, path) in entries.into_iter().rev() {
            total += size;
            if total > self.capacity {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn an_entry_comes_back_unless_it_is_damaged_or_misnamed() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { directory: folder.path().join("new folder"), capacity: 1000 };
        let [key, other] = [b"a", b"b"].map(|text| blake3::hash(text));
        assert_eq!(cache.get(&key), None);
        cache.put(&key, b"object").unwrap();
        assert_eq!(cache.get(&key).unwrap(), b"object");

        let whole = fs::read(cache.path(&key)).unwrap();
        fs::write(cache.path(&other), &whole).unwrap();
        assert_eq!(cache.get(&other), None);
        for len in [0, 31, whole.len() - 1] {
            fs::write(cache.path(&key), &whole[..len]).unwrap();
            assert_eq!(cache.get(&key), None);
        }
    }

    #[test]
    fn the_entry_used_longest_ago_goes_first_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { directory: folder.path().into(), capacity: 300 };
        fs::write(folder.path().join("notes"), [0; 1000]).unwrap();
        let keys = [b"a", b"b", b"c"].map(|text| blake3::hash(text));
        for (key, age) in keys.iter().zip([200, 100]) {
            cache.put(key, &[0; 100]).unwrap();
            File::open(cache.path(key)).unwrap().set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        assert!(cache.get(&keys[0]).is_some());
        cache.put(&keys[2], &[0; 100]).unwrap();
        assert_eq!(keys.map(|key| cache.get(&key).is_some()), [true, false, true]);
        assert!(folder.path().join("notes").exists());
    }
}
