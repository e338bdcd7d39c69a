//! One flat address space for all objects, so that a pointer is just an integer and survives any cast.
//!
//! Objects lie far apart, so an access that leaves one lands in none. Each gets the alignment that it asked for and
//! no more, so an access that claims too much is caught.

use std::collections::BTreeMap;

use oxcl_base::Target;

use super::{Result, UNDEFINED_BYTE, fault};
use crate::{AddressSpace, Align};

pub const MAX_OBJECT_BYTES: u64 = 1 << 30;

struct Object {
    bytes: Vec<u8>,
    space: AddressSpace,
    read_only: bool,
}

/// An address, with what its user claims about it.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub address: u64,
    pub space: AddressSpace,
    pub align: Align,
}

impl Pointer {
    pub fn offset(self, bytes: u64) -> Self {
        Self { address: self.address.wrapping_add(bytes), align: self.align.at_offset(bytes), ..self }
    }
}

pub struct Memory {
    objects: BTreeMap<u64, Object>,
    /// The least distance between two objects.
    gap: u64,
    /// The highest address that every pointer can hold.
    limit: u64,
}

impl Memory {
    pub fn new(target: &Target) -> Self {
        let bits = target.pointer_bits(AddressSpace::Private).min(target.pointer_bits(AddressSpace::Local));
        let gap = if bits == 64 { 1 << 34 } else { 1 << 12 };
        Self { objects: BTreeMap::new(), gap, limit: u64::MAX >> (65 - bits) }
    }

    pub fn allocate(&mut self, size: u64, align: Align, space: AddressSpace) -> Result<u64> {
        let end = self.objects.last_key_value().map_or(0, |(start, object)| start + object.bytes.len() as u64);
        let start = (end + self.gap).next_multiple_of(self.gap.max(2 * align.bytes())) + align.bytes();
        if size > MAX_OBJECT_BYTES || start + size > self.limit {
            return fault(format!("the interpreter has no room for an object of {size} bytes"));
        }
        self.objects.insert(start, Object { bytes: vec![UNDEFINED_BYTE; size as usize], space, read_only: false });
        Ok(start)
    }

    /// Fills the start of a new object.
    pub fn initialize(&mut self, start: u64, contents: &[u8], read_only: bool) {
        let object = self.objects.get_mut(&start).expect("the object was just allocated");
        object.bytes[..contents.len()].copy_from_slice(contents);
        object.read_only = read_only;
    }

    /// Ends an object's life, and returns what it held.
    pub fn release(&mut self, start: u64) -> Vec<u8> {
        self.objects.remove(&start).map(|object| object.bytes).unwrap_or_default()
    }

    pub fn forget_local_contents(&mut self) {
        let locals = self.objects.values_mut().filter(|object| object.space == AddressSpace::Local);
        locals.for_each(|object| object.bytes.fill(UNDEFINED_BYTE));
    }

    /// The address space of the object at or just before `address`.
    pub fn space_of(&self, address: u64) -> Option<AddressSpace> {
        let (start, object) = self.objects.range(..=address).next_back()?;
        (address - start <= object.bytes.len() as u64).then_some(object.space)
    }

    fn find(&mut self, Pointer { address, space, align }: Pointer, size: u64) -> Result<(&mut [u8], bool)> {
        // The gap is split between the objects on its two sides, so that an error can name the nearer.
        let nearest = self.objects.range_mut(..=address.saturating_add(self.gap / 2)).next_back();
        let Some((&start, object)) = nearest else { return fault("an access through a null or wild pointer") };
        let (offset, length) = (address.wrapping_sub(start), object.bytes.len() as u64);
        if offset.saturating_add(size) > length {
            let (offset, home) = (offset as i64, object.space);
            return fault(format!(
                "out of bounds: {size} bytes at offset {offset} of a {home} object of {length} bytes"
            ));
        }
        if space != object.space && (space != AddressSpace::Generic || object.space == AddressSpace::Constant) {
            return fault(format!("a {space} pointer points into {} memory", object.space));
        }
        if address % align.bytes() != 0 {
            return fault(format!("the address is not aligned to {} bytes", align.bytes()));
        }
        Ok((&mut object.bytes[offset as usize..][..size as usize], object.read_only))
    }

    pub fn read(&mut self, pointer: Pointer, size: u64) -> Result<&[u8]> {
        Ok(self.find(pointer, size)?.0)
    }

    pub fn bytes_mut(&mut self, pointer: Pointer, size: u64) -> Result<&mut [u8]> {
        match self.find(pointer, size)? {
            (_, true) => fault("a write to read-only memory"),
            (bytes, false) => Ok(bytes),
        }
    }

    pub fn write(&mut self, pointer: Pointer, bytes: &[u8]) -> Result<()> {
        self.bytes_mut(pointer, bytes.len() as u64).map(|place| place.copy_from_slice(bytes))
    }

    pub fn copy(&mut self, to: Pointer, from: Pointer, size: u64) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        if (1..size).contains(&to.address.abs_diff(from.address)) {
            return fault("the two ranges of a copy overlap");
        }
        let bytes = self.read(from, size)?.to_vec();
        self.write(to, &bytes)
    }

    /// The bytes before the next zero.
    pub fn string(&mut self, pointer: Pointer) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        while let &[byte @ 1..=u8::MAX] = self.read(pointer.offset(text.len() as u64), 1)? {
            text.push(byte);
        }
        Ok(text)
    }
}
