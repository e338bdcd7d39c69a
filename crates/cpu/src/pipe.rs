//! Pipes: a ring of packets under one lock, which kernels reach by calling the driver.
//!
//! Packets are numbered from the pipe's creation, and a reservation's id is the number of its first. Packets change
//! hands in order, so a reservation that is still open holds back those made after it.

#![allow(unsafe_code)]

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use memmap2::MmapMut;
use oxcl_ir::Intrinsic;

use crate::{Error, context::Context, request::Request};

/// `CLK_NULL_RESERVE_ID`, and as an `int` the result of a transfer that failed.
pub const FAILED: u64 = u64::MAX;

pub struct Pipe {
    pub packet_size: u32,
    pub capacity: u32,
    ring: Mutex<Ring>,
}

struct Ring {
    bytes: MmapMut,
    writing: End,
    reading: End,
}

#[derive(Default)]
struct End {
    /// The first packet that has not been reserved.
    next: u64,
    /// The length of each reservation that has not been committed.
    open: BTreeMap<u64, u64>,
}

impl End {
    /// The other end may have the packets before this one.
    fn done(&self) -> u64 {
        self.open.keys().next().copied().unwrap_or(self.next)
    }
}

impl Pipe {
    /// Neither number may be zero.
    pub fn new(packet_size: u32, capacity: u32) -> Result<Self, Error> {
        let bytes = MmapMut::map_anon(packet_size as usize * capacity as usize).map_err(|_| Error::OutOfMemory)?;
        Ok(Self {
            packet_size,
            capacity,
            ring: Ring { bytes, writing: End::default(), reading: End::default() }.into(),
        })
    }

    /// # Safety
    /// An address among the operands is valid for a packet of the size that they give.
    unsafe fn serve(&self, op: Intrinsic, operands: &[u64]) -> Option<u64> {
        use Intrinsic::*;
        let Ring { bytes, writing, reading } = &mut *self.ring.lock().unwrap_or_else(PoisonError::into_inner);
        let (is_write, unread) =
            (matches!(op, WritePipe | ReserveWritePipe | CommitWritePipe), writing.done() - reading.next);
        let room = if is_write { reading.done() + u64::from(self.capacity) - writing.next } else { unread };
        let end = if is_write { writing } else { reading };
        let mut take = |count: u64| {
            let first = (1..=room).contains(&count).then_some(end.next)?;
            end.next += count;
            Some(first)
        };
        let (packet, address, size) = match (op, operands) {
            (PipeNumPackets, _) => return Some(unread),
            (PipeMaxPackets, _) => return Some(self.capacity.into()),
            (CommitReadPipe | CommitWritePipe, [id, ..]) => return end.open.remove(id),
            (_, &[.., size, _]) if size > self.packet_size.into() => return None,
            (ReserveReadPipe | ReserveWritePipe, &[count, ..]) => {
                return take(count).inspect(|&first| _ = end.open.insert(first, count));
            }
            (_, &[address, size, _]) => (take(1)?, address, size),
            (_, &[id, index, address, size, _]) if index < *end.open.get(&id)? => (id + index, address, size),
            _ => return None,
        };
        let place = &mut bytes[(packet % u64::from(self.capacity) * u64::from(self.packet_size)) as usize..];
        let (place, own) = (place.as_mut_ptr(), address as *mut u8);
        let (from, to) = if is_write { (own, place) } else { (place, own) };
        // SAFETY: the ring has room for `size` bytes there, and the caller vouches for the kernel's side.
        unsafe { std::ptr::copy_nonoverlapping(from, to, size as usize) };
        Some(0)
    }
}

/// What kernels call.
///
/// # Safety
/// `request` is the address of a [`Request`] for a pipe function, with the operands that OpenCL allows.
pub unsafe extern "C" fn call(_: &Context, request: u64, _: u64) -> u64 {
    // SAFETY: the caller vouches for the request, whose first operand is a pipe that the launch keeps alive.
    unsafe {
        let Request { op, operands } = Request::read(request);
        (*(operands[0] as *const Pipe)).serve(op, &operands[1..]).unwrap_or(FAILED)
    }
}
