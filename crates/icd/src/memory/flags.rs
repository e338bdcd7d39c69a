//! The flags of a memory object, and the rules among them (OpenCL 3.1, "Memory Flags").

use opencl_sys::*;

use super::Address;
use crate::{Result, require};

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const PLACEMENT: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

#[derive(Clone, Copy)]
pub struct Flags(cl_mem_flags);

impl Flags {
    pub fn new(bits: cl_mem_flags) -> Result<Self> {
        let is_valid = bits & !(KERNEL_ACCESS | HOST_ACCESS | PLACEMENT) == 0
            && (bits & KERNEL_ACCESS).count_ones() <= 1
            && (bits & HOST_ACCESS).count_ones() <= 1
            && (bits & CL_MEM_USE_HOST_PTR == 0 || bits & PLACEMENT == CL_MEM_USE_HOST_PTR);
        require(is_valid, CL_INVALID_VALUE).map(|()| Self(bits))
    }

    pub fn of_shared_memory(bits: cl_svm_mem_flags) -> Result<Self> {
        require(bits & !KERNEL_ACCESS == 0, CL_INVALID_VALUE)?;
        Self::new(bits)
    }

    pub fn of_pipe(bits: cl_mem_flags) -> Result<Self> {
        const USUAL: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
        require(bits & !USUAL == 0, CL_INVALID_VALUE).map(|()| Self(if bits == 0 { USUAL } else { bits }))
    }

    pub fn bits(self) -> cl_mem_flags {
        self.0
    }

    pub fn has(self, any: cl_mem_flags) -> bool {
        self.0 & any != 0
    }

    pub fn check_host_pointer(self, host: Address) -> Result {
        require(self.has(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != host.is_null(), CL_INVALID_HOST_PTR)
    }

    /// The flags of an object made from one with the flags `parent`. It may narrow the access, and inherits the rest.
    pub fn within(self, parent: Self) -> Result<Self> {
        let (kernel, host) = (self.0 & KERNEL_ACCESS, self.0 & HOST_ACCESS);
        let (parent_kernel, parent_host) = (parent.0 & KERNEL_ACCESS, parent.0 & HOST_ACCESS);
        let is_valid = !self.has(PLACEMENT)
            && (matches!(parent_kernel, 0 | CL_MEM_READ_WRITE) || kernel == 0 || kernel == parent_kernel)
            && (parent_host == 0 || matches!(host, 0 | CL_MEM_HOST_NO_ACCESS) || host == parent_host);
        require(is_valid, CL_INVALID_VALUE)?;
        let or = |own, inherited| if own == 0 { inherited } else { own };
        Ok(Self(or(kernel, parent_kernel) | or(host, parent_host) | parent.0 & PLACEMENT))
    }

    /// `access` is made of the `CL_MAP_*` flags.
    pub fn check_host_access(self, access: cl_map_flags) -> Result {
        let bad_read = access & CL_MAP_READ != 0 && self.has(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS);
        let bad_write = access & !CL_MAP_READ != 0 && self.has(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
        require(!bad_read && !bad_write, CL_INVALID_OPERATION)
    }
}

pub fn check_map_flags(flags: cl_map_flags) -> Result {
    require(flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE)
}
