//! A thread's working memory for one launch, laid out as [`context`](crate::context) describes.

#![allow(unsafe_code)]

use std::{
    sync::{Mutex, OnceLock, PoisonError},
    time::Instant,
};

use memmap2::{MmapMut, MmapRaw};

use crate::{
    Arg, Error, Launch,
    code::Code,
    context::{ALIGN, ARGUMENTS, Area, Context},
    enqueue::{self, Family},
    grid::{Grid, volume},
    host::compute_units,
    kernel::Source,
    pipe, printf,
};

/// Blocks up to this size are kept for later launches.
const MAX_KEPT: usize = 8 << 20;
const MIN_SIZE: usize = 256 << 10;

static SPARE: Mutex<Vec<MmapRaw>> = Mutex::new(Vec::new());

pub struct Scratch<'a> {
    memory: Option<MmapRaw>,
    context: *mut Context,
    code: &'a Code,
}

impl<'a> Scratch<'a> {
    pub fn new(
        code: &'a Code,
        source: &Source,
        grid: &Grid,
        (launch, family): (&Launch<'_>, &Family<'_>),
        output: &'a Mutex<Vec<u8>>,
    ) -> Result<Self, Error> {
        let (args, needs, mut area) = (launch.args, &code.needs, Area::default());
        let mut reserve = |size: u64, like: Area| area.reserve(size, (like.align_mask + 1).max(ALIGN));
        reserve(ARGUMENTS + source.argument_bytes, Area::default());
        let local = reserve(needs.local.size, needs.local);
        let places =
            args.iter().map(|arg| if let Arg::Local(size) = arg { reserve(*size, Area::default()) } else { 0 });
        let places: smallvec::SmallVec<[u64; 16]> = places.collect();
        let private = reserve(needs.private.size, needs.private);
        let row = grid.local.into_iter().find(|&size| size > 1).unwrap_or(1);
        let calls = volume(grid.local) / row * row.div_ceil(needs.width.into());
        let frames = reserve(needs.frame.stride().saturating_mul(calls), needs.frame);

        let memory = allocate(area.size.checked_add(area.align_mask).ok_or(Error::OutOfMemory)?)?;
        let start = memory.as_mut_ptr().map_addr(|address| address.next_multiple_of(area.align_mask as usize + 1));
        let at = |offset: u64| start.wrapping_add(offset as usize);
        let context = Context {
            dims: grid.dims.into(),
            global_size: grid.global,
            global_offset: grid.offset,
            enqueued_local_size: grid.local,
            num_groups: grid.counts,
            local_size: grid.local,
            group_id: [0; 3],
            first_id: [0; 3],
            variables: source.executable.variables.address(),
            local: at(local),
            private: at(private),
            frames: at(frames),
            end: at(area.size),
            printf: printf::print,
            clock,
            pipe: pipe::call,
            enqueue: enqueue::call,
            default_queue: launch.default_queue,
            family: std::ptr::from_ref(family).cast(),
            output,
        };
        // SAFETY: the area starts with room for a context, suitably aligned.
        unsafe { start.cast::<Context>().write(context) };
        // SAFETY: the arguments' room follows it, and nothing else refers to this memory.
        let arguments = unsafe { std::slice::from_raw_parts_mut(at(ARGUMENTS), source.argument_bytes as usize) };
        for ((arg, place), &offset) in args.iter().zip(places).zip(&source.offsets) {
            let mut put = |bytes: &[u8]| arguments[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            match *arg {
                Arg::Value(bytes) => put(bytes),
                Arg::Pointer(address) => put(&(address as u64).to_le_bytes()),
                Arg::Local(_) => put(&(at(place) as u64).to_le_bytes()),
                Arg::Image { descriptor, .. } => put(&(descriptor as u64).to_le_bytes()),
                Arg::Sampler(bits) => put(&u64::from(bits).to_le_bytes()),
            }
        }
        Ok(Self { memory: Some(memory), context: start.cast(), code })
    }

    /// Runs one piece of the grid.
    ///
    /// # Safety
    /// The code was compiled for pieces of this size, and the kernel touches only memory that it may.
    #[inline]
    pub unsafe fn run(&mut self, group_id: [u64; 3], first_id: [u64; 3], local_size: [u64; 3]) {
        // SAFETY: `new` made the context for this code, and this thread alone has it.
        unsafe {
            let context = &mut *self.context;
            (context.group_id, context.first_id, context.local_size) = (group_id, first_id, local_size);
            self.code.run(self.context);
        }
    }
}

fn allocate(size: u64) -> Result<MmapRaw, Error> {
    let size = usize::try_from(size).map_err(|_| Error::OutOfMemory)?;
    let spare = SPARE.lock().unwrap_or_else(PoisonError::into_inner).pop().filter(|memory| memory.len() >= size);
    spare.or_else(|| Some(MmapMut::map_anon(size.max(MIN_SIZE)).ok()?.into())).ok_or(Error::OutOfMemory)
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        let mut spare = SPARE.lock().unwrap_or_else(PoisonError::into_inner);
        if spare.len() < 2 * compute_units() {
            spare.extend(self.memory.take_if(|memory| memory.len() <= MAX_KEPT));
        }
    }
}

/// Nanoseconds since a kernel first asked.
extern "C" fn clock(_: &Context, _: u64, _: u64) -> u64 {
    static START: OnceLock<Instant> = OnceLock::new();
    START.get_or_init(Instant::now).elapsed().as_nanos() as u64
}
