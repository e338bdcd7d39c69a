//! Contexts, with the shared virtual memory that belongs to them.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex, Weak,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use opencl_sys::*;

use crate::{
    Result, device, lock,
    memory::{Address, Allocation, Flags},
    object::{Destructors, Header, Object, object},
    queue::Queue,
    require,
};

/// The application's function for the errors that no call can return.
pub type ErrorSink = Box<dyn Fn(&str) + Send + Sync>;

#[repr(C)]
pub struct Context {
    header: Header,
    /// As they were given, with the closing zero.
    pub properties: Vec<cl_context_properties>,
    pub destructors: Destructors,
    errors: Option<ErrorSink>,
    shared: Mutex<BTreeMap<Address, Allocation>>,
    /// The size of the largest shared allocation so far, which any kernel may reach through a pointer in memory.
    largest_shared: AtomicUsize,
    pub default_queue: Mutex<Weak<Queue>>,
}
object!(Context, CL_INVALID_CONTEXT, is_listed: false);

impl Context {
    pub fn new(properties: Vec<cl_context_properties>, errors: Option<ErrorSink>) -> Arc<Self> {
        let (destructors, shared, largest_shared, default_queue) = Default::default();
        Self {
            header: Header::new(Self::INVALID),
            properties,
            destructors,
            errors,
            shared,
            largest_shared,
            default_queue,
        }
        .share()
    }

    pub fn require_same(&self, other: &Self) -> Result {
        require(std::ptr::eq(self, other), CL_INVALID_CONTEXT)
    }

    pub fn default_device_queue(&self) -> Option<Arc<Queue>> {
        lock(&self.default_queue).upgrade()
    }

    pub fn report(&self, message: &str) {
        if let Some(errors) = &self.errors {
            errors(message);
        }
    }

    pub fn allocate_shared(&self, flags: cl_svm_mem_flags, size: usize, alignment: usize) -> Result<Address> {
        let sharing = flags & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
        Flags::of_shared_memory(flags & !sharing)?;
        require(sharing != CL_MEM_SVM_ATOMICS, CL_INVALID_VALUE)?;
        require(alignment == 0 || alignment.is_power_of_two(), CL_INVALID_VALUE)?;
        require(size > 0 && size as u64 <= device::largest_allocation(), CL_INVALID_BUFFER_SIZE)?;
        let allocation = Allocation::new(size, alignment.max(device::ALIGNMENT))?;
        let address = allocation.address();
        lock(&self.shared).insert(address, allocation);
        self.largest_shared.fetch_max(size, Relaxed);
        Ok(address)
    }

    pub fn free_shared(&self, address: Address) {
        let allocation = lock(&self.shared).remove(&address);
        drop(allocation);
    }

    /// How many bytes there are from `address` to the end of the shared allocation that holds it.
    pub fn shared_bytes_at(&self, address: Address) -> Option<usize> {
        let shared = lock(&self.shared);
        let (start, allocation) = shared.range(..=address).next_back()?;
        allocation.size().checked_sub(address.number() - start.number()).filter(|&left| left > 0)
    }

    pub fn largest_shared(&self) -> usize {
        self.largest_shared.load(Relaxed)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.destructors.run(self.handle());
    }
}
