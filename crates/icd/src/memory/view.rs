//! Boxes of bytes. Every read, write, copy and fill, of buffers and images alike, is done between two of these.

use std::sync::Arc;

use opencl_sys::{CL_INVALID_VALUE, CL_MEM_COPY_OVERLAP};

use super::{Address, Memory};
use crate::{Result, require};

/// Rows of bytes, in slices. The rows lie in order of address and do not overlap.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    offset: usize,
    /// One past the last byte.
    end: usize,
    /// Bytes in a row, rows in a slice, and slices.
    extent: [usize; 3],
    /// From one row to the next, and from one slice to the next.
    pitches: [usize; 2],
}

impl Rect {
    pub fn line(offset: usize, size: usize) -> Result<Self> {
        let end = offset.checked_add(size).ok_or(CL_INVALID_VALUE)?;
        Ok(Self { offset, end, extent: [size, 1, 1], pitches: [size; 2] })
    }

    /// A pitch of 0 leaves no gap.
    pub fn new(origin: [usize; 3], extent: [usize; 3], pitches: [usize; 2]) -> Result<Self> {
        let pitch =
            |given: usize, least: usize| if given == 0 { Some(least) } else { (given >= least).then_some(given) };
        let rect = || {
            let row = pitch(pitches[0], extent[0])?;
            let slice = pitch(pitches[1], row.checked_mul(extent[1])?)?;
            let position =
                |[x, y, z]: [usize; 3]| x.checked_add(y.checked_mul(row)?)?.checked_add(z.checked_mul(slice)?);
            let offset = position(origin)?;
            let last = position([extent[0].checked_sub(1)?, extent[1].checked_sub(1)?, extent[2].checked_sub(1)?])?;
            Some(Self { offset, end: offset.checked_add(last)?.checked_add(1)?, extent, pitches: [row, slice] })
        };
        rect().ok_or(CL_INVALID_VALUE)
    }

    /// As the calls that end in `Rect` take it, for which a slice is a whole number of rows.
    pub fn in_buffer(origin: [usize; 3], extent: [usize; 3], pitches: [usize; 2]) -> Result<Self> {
        let rect = Self::new(origin, extent, pitches)?;
        require(rect.pitches[1].is_multiple_of(rect.pitches[0]), CL_INVALID_VALUE).map(|()| rect)
    }

    pub fn pitches(&self) -> [usize; 2] {
        self.pitches
    }

    fn is_dense(&self) -> bool {
        self.end - self.offset == self.extent.iter().product::<usize>()
    }
}

/// A [`Rect`] in a memory object, which it keeps alive, or in the application's memory.
pub struct View {
    base: Address,
    rect: Rect,
    owner: Option<Arc<Memory>>,
}

impl View {
    pub fn of(memory: &Arc<Memory>, rect: Rect) -> Result<Self> {
        require(rect.end <= memory.size, CL_INVALID_VALUE)?;
        Ok(Self { base: memory.address, rect, owner: Some(memory.clone()) })
    }

    pub fn of_host(base: Address, rect: Rect) -> Result<Self> {
        require(!base.is_null(), CL_INVALID_VALUE)?;
        Ok(Self { base, rect, owner: None })
    }

    pub fn start(&self) -> Address {
        self.base.plus(self.rect.offset)
    }

    pub fn extent(&self) -> [usize; 3] {
        self.rect.extent
    }

    fn rows(&self) -> impl Iterator<Item = Address> {
        let Rect { extent: [_, rows, slices], pitches: [row, slice], .. } = self.rect;
        (0..slices).flat_map(move |z| (0..rows).map(move |y| self.start().plus(z * slice + y * row)))
    }

    pub fn copy_from(&self, source: &Self) {
        assert_eq!(self.extent(), source.extent());
        if self.rect.is_dense() && source.rect.is_dense() {
            return self.start().copy_from(source.start(), self.rect.end - self.rect.offset);
        }
        self.rows().zip(source.rows()).for_each(|(to, from)| to.copy_from(from, self.extent()[0]));
    }

    /// A copy of the bytes, without the gaps.
    pub fn to_vec(&self) -> Vec<u8> {
        let (row_size, mut bytes) = (self.extent()[0], vec![0; self.extent().iter().product::<usize>()]);
        self.rows().zip(bytes.chunks_mut(row_size.max(1))).for_each(|(row, place)| row.read(place));
        bytes
    }

    /// The reverse of [`View::to_vec`].
    pub fn set(&self, bytes: &[u8]) {
        assert_eq!(bytes.len(), self.extent().iter().product::<usize>());
        self.rows().zip(bytes.chunks(self.extent()[0].max(1))).for_each(|(row, part)| row.fill(part, part.len()));
    }

    pub fn fill(&self, pattern: &[u8]) {
        assert!(self.extent()[0].is_multiple_of(pattern.len()));
        self.rows().for_each(|row| row.fill(pattern, self.extent()[0]));
    }

    /// Refuses two views that share a byte of one memory object, or of the application's memory.
    pub fn require_apart(&self, other: &Self) -> Result {
        let root = |view: &Self| view.owner.as_deref().map(|owner| std::ptr::from_ref(owner.root()));
        require(root(self) != root(other) || !self.overlaps(other), CL_MEM_COPY_OVERLAP)
    }

    /// Walks both lists of rows in order of address.
    fn overlaps(&self, other: &Self) -> bool {
        let (mut ours, mut theirs) = (self.rows().peekable(), other.rows().peekable());
        while let (Some(&our), Some(&their)) = (ours.peek(), theirs.peek()) {
            if our.plus(self.extent()[0]) <= their {
                ours.next();
            } else if their.plus(other.extent()[0]) <= our {
                theirs.next();
            } else {
                return true;
            }
        }
        false
    }
}
