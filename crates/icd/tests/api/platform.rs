use crate::client::*;

#[test]
fn there_is_one_cpu() {
    assert!(info!(clGetPlatformInfo(platform(), CL_PLATFORM_VERSION)).text().starts_with("OpenCL 3.1 "));
    assert_eq!(info!(clGetDeviceInfo(device(), CL_DEVICE_PLATFORM)).value::<cl_platform_id>(), platform());
    let mut count = 9;
    assert_eq!(cl!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 0, null_mut(), &mut count)), CL_DEVICE_NOT_FOUND);
    assert_eq!(cl!(clGetDeviceIDs(platform(), 1 << 40, 0, null_mut(), &mut count)), CL_INVALID_DEVICE_TYPE);
    ok!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, null_mut(), &mut count));
    assert_eq!(count, 1);
}

#[test]
fn every_device_query_has_an_answer() {
    for name in CL_DEVICE_TYPE..=CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES {
        assert_eq!(cl!(clGetDeviceInfo(device(), name, 0, null_mut(), null_mut())), CL_SUCCESS, "{name:#x}");
    }
    let mut small = 0_u8;
    assert_eq!(
        cl!(clGetDeviceInfo(device(), CL_DEVICE_NAME, 1, (&raw mut small).cast(), null_mut())),
        CL_INVALID_VALUE
    );
}

#[test]
fn a_handle_of_another_kind_is_refused() {
    let client = Client::new();
    assert_eq!(cl!(clFinish(client.context)), CL_INVALID_COMMAND_QUEUE);
    assert_eq!(cl!(clRetainContext(device())), CL_INVALID_CONTEXT);
    assert_eq!(cl!(clRetainDevice(platform())), CL_INVALID_DEVICE);
    assert_eq!(cl!(clReleaseMemObject(null_mut())), CL_INVALID_MEM_OBJECT);
}

#[test]
fn each_listed_feature_is_a_macro_and_others_are_not() {
    let features = info!(clGetDeviceInfo(device(), CL_DEVICE_OPENCL_C_FEATURES)).0;
    let names =
        features.chunks(68).map(|entry| std::ffi::CStr::from_bytes_until_nul(&entry[4..]).unwrap().to_str().unwrap());
    let mut source: String = names.map(|name| format!("#ifndef {name}\n#error {name}\n#endif\n")).collect();
    source +=
        "#if !defined __opencl_c_pipes || defined cl_khr_mipmap_image || __OPENCL_VERSION__ != 310\n#error\n#endif\n";
    Client::new().program(&source, "-cl-std=CL3.0");
}

#[test]
fn a_context_lives_as_long_as_its_objects() {
    unsafe extern "C" fn note(_: cl_context, has_died: *mut std::ffi::c_void) {
        unsafe { *has_died.cast() = true };
    }
    let (client, has_died) = (Client::new(), std::cell::Cell::new(false));
    ok!(clSetContextDestructorCallback(client.context, Some(note), has_died.as_ptr().cast()));
    ok!(clReleaseContext(client.context));
    assert_eq!(cl!(clReleaseContext(client.context)), CL_INVALID_CONTEXT);
    assert!(!has_died.get());
    ok!(clReleaseCommandQueue(client.queue));
    assert!(has_died.get());
}
