//! A small OpenCL client, which reaches the built library as the ICD loader does.
#![allow(dead_code, unused_imports, unsafe_code)]

pub use std::ptr::{null, null_mut};
use std::{
    env,
    ffi::{CString, c_void},
    path::PathBuf,
    process::Command,
    sync::LazyLock,
};

use opencl_sys::cl_icd::cl_icd_dispatch;
pub use opencl_sys::*;

/// The folder that holds the driver and the executable. `cargo test` builds neither for this package.
pub static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = env::current_exe().unwrap().parent().unwrap().parent().unwrap().to_owned();
    let profile = folder.file_name().unwrap().to_str().unwrap().replace("debug", "dev");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--profile", &profile, "--package", "oxcl-icd", "--package", "oxcl-cli"]);
    assert!(cargo.arg("--target-dir").arg(folder.parent().unwrap()).status().unwrap().success());
    folder
});

pub struct Driver {
    pub table: &'static cl_icd_dispatch,
    platform: usize,
}

pub static DRIVER: LazyLock<Driver> = LazyLock::new(|| unsafe {
    let library =
        Box::leak(Box::new(libloading::Library::new(BUILT.join(libloading::library_filename("oxcl_icd"))).unwrap()));
    let lookup =
        library.get::<unsafe extern "C" fn(*const std::ffi::c_char) -> *mut c_void>(b"clGetExtensionFunctionAddress");
    let platforms: unsafe extern "C" fn(u32, *mut cl_platform_id, *mut u32) -> cl_int =
        std::mem::transmute(lookup.unwrap()(c"clIcdGetPlatformIDsKHR".as_ptr()));
    let mut platform = null_mut();
    assert_eq!(platforms(1, &mut platform, null_mut()), CL_SUCCESS);
    Driver { table: *platform.cast(), platform: platform as usize }
});

/// Makes a call, and gives what it returns.
macro_rules! cl {
    ($name:ident($($argument:expr),*)) => {{
        let function = $crate::client::DRIVER.table.$name.unwrap();
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        unsafe { function($($argument),*) }
    }};
}

/// Makes a call that must succeed.
macro_rules! ok {
    ($name:ident($($argument:expr),*)) => {
        assert_eq!(cl!($name($($argument),*)), CL_SUCCESS, stringify!($name))
    };
}

/// Makes a call whose last parameter is for the error code.
macro_rules! create {
    ($name:ident($($argument:expr),*)) => {{
        let mut code = 1;
        let object = cl!($name($($argument,)* &mut code));
        if code == CL_SUCCESS { Ok(object) } else { Err(code) }
    }};
}

/// Makes a `clGet...Info` call, and gives the bytes.
macro_rules! info {
    ($name:ident($($argument:expr),*)) => {{
        let mut size = 0;
        ok!($name($($argument,)* 0, null_mut(), &mut size));
        let mut bytes = vec![0_u8; size];
        ok!($name($($argument,)* size, bytes.as_mut_ptr().cast(), null_mut()));
        $crate::client::Info(bytes)
    }};
}
pub(crate) use {cl, create, info, ok};

pub struct Info(pub Vec<u8>);

impl Info {
    pub fn value<T>(&self) -> T {
        assert_eq!(self.0.len(), size_of::<T>());
        unsafe { self.0.as_ptr().cast::<T>().read_unaligned() }
    }

    pub fn text(&self) -> String {
        CString::from_vec_with_nul(self.0.clone()).unwrap().into_string().unwrap()
    }
}

pub fn platform() -> cl_platform_id {
    DRIVER.platform as cl_platform_id
}

pub fn device() -> cl_device_id {
    let mut device = null_mut();
    ok!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &mut device, null_mut()));
    device
}

pub fn untyped<T: ?Sized>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

pub fn set<T>(kernel: cl_kernel, index: u32, value: T) {
    ok!(clSetKernelArg(kernel, index, size_of::<T>(), untyped(&value)));
}

pub fn kernel(program: cl_program, name: &str) -> cl_kernel {
    let name = CString::new(name).unwrap();
    create!(clCreateKernel(program, name.as_ptr())).unwrap()
}

pub fn build(program: cl_program, options: &str) -> cl_int {
    let options = CString::new(options).unwrap();
    cl!(clBuildProgram(program, 0, null(), options.as_ptr(), None, null_mut()))
}

pub fn log(program: cl_program) -> String {
    info!(clGetProgramBuildInfo(program, device(), CL_PROGRAM_BUILD_LOG)).text()
}

pub fn status(event: cl_event) -> cl_int {
    info!(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS)).value()
}

/// A context with a queue.
#[derive(Clone, Copy)]
pub struct Client {
    pub context: cl_context,
    pub queue: cl_command_queue,
}

unsafe impl Send for Client {}
unsafe impl Sync for Client {}

impl Client {
    pub fn new() -> Self {
        let context = create!(clCreateContext(null(), 1, &device(), None, null_mut())).unwrap();
        Self { context, queue: null_mut() }.with_queue(0)
    }

    pub fn with_queue(self, flags: cl_command_queue_properties) -> Self {
        Self { queue: create!(clCreateCommandQueue(self.context, device(), flags)).unwrap(), ..self }
    }

    pub fn source(&self, text: &str) -> cl_program {
        create!(clCreateProgramWithSource(self.context, 1, &mut text.as_ptr().cast(), &text.len())).unwrap()
    }

    pub fn program(&self, text: &str, options: &str) -> cl_program {
        let program = self.source(text);
        assert_eq!((build(program, options), log(program)), (CL_SUCCESS, String::new()));
        program
    }

    /// The kernel called `k`, with `buffers` as its first arguments.
    pub fn kernel(&self, text: &str, buffers: &[cl_mem]) -> cl_kernel {
        let program = self.program(text, "-cl-std=CL3.0");
        let kernel = kernel(program, "k");
        ok!(clReleaseProgram(program));
        buffers.iter().zip(0..).for_each(|(&buffer, index)| set(kernel, index, buffer));
        kernel
    }

    pub fn buffer<T>(&self, items: &[T]) -> cl_mem {
        create!(clCreateBuffer(self.context, CL_MEM_COPY_HOST_PTR, size_of_val(items), untyped(items))).unwrap()
    }

    pub fn read<T: Clone + Default>(&self, buffer: cl_mem) -> Vec<T> {
        let size: usize = info!(clGetMemObjectInfo(buffer, CL_MEM_SIZE)).value();
        let mut items = vec![T::default(); size / size_of::<T>()];
        ok!(clEnqueueReadBuffer(
            self.queue,
            buffer,
            CL_TRUE,
            0,
            size,
            items.as_mut_ptr().cast(),
            0,
            null(),
            null_mut()
        ));
        items
    }

    pub fn try_launch(
        &self,
        kernel: cl_kernel,
        global: &[usize],
        local: &[usize],
        after: &[cl_event],
    ) -> Result<cl_event, cl_int> {
        let (dims, mut event) = (global.len() as u32, null_mut());
        let local = if local.is_empty() { null() } else { local.as_ptr() };
        let (count, after) = (after.len() as u32, if after.is_empty() { null() } else { after.as_ptr() });
        let code = cl!(clEnqueueNDRangeKernel(
            self.queue,
            kernel,
            dims,
            null(),
            global.as_ptr(),
            local,
            count,
            after,
            &mut event
        ));
        if code == CL_SUCCESS { Ok(event) } else { Err(code) }
    }

    pub fn launch(&self, kernel: cl_kernel, global: &[usize]) {
        ok!(clReleaseEvent(self.try_launch(kernel, global, &[], &[]).unwrap()));
    }
}
