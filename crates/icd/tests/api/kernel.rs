use crate::client::*;

#[test]
fn bad_arguments_are_refused() {
    let client = Client::new();
    let kernel = client.kernel("kernel void k(global int *p, int n, local int *t, sampler_t s) {}", &[]);
    let set = |index, size, value: &u64| cl!(clSetKernelArg(kernel, index, size, untyped(value)));
    assert_eq!(set(0, 8, &12345), CL_INVALID_MEM_OBJECT);
    assert_eq!(set(0, 4, &0), CL_INVALID_ARG_SIZE);
    assert_eq!(set(1, 8, &0), CL_INVALID_ARG_SIZE);
    assert_eq!(set(2, 8, &0), CL_INVALID_ARG_VALUE);
    assert_eq!(set(3, 8, &12345), CL_INVALID_SAMPLER);
    assert_eq!(set(4, 8, &0), CL_INVALID_ARG_INDEX);
    assert_eq!(set(0, 8, &(Client::new().buffer(&[0]) as u64)), CL_INVALID_CONTEXT);
    assert_eq!(client.try_launch(kernel, &[1], &[], &[]), Err(CL_INVALID_KERNEL_ARGS));
}

#[test]
fn bad_ranges_are_refused() {
    let client = Client::new();
    let source = "kernel void k() {} __attribute__((reqd_work_group_size(4, 1, 1))) kernel void fixed() {}";
    let program = client.program(source, "");
    let launch =
        |name, global: &[usize], local: &[usize]| client.try_launch(kernel(program, name), global, local, &[]).err();
    assert_eq!(launch("k", &[1; 4], &[]), Some(CL_INVALID_WORK_DIMENSION));
    assert_eq!(launch("k", &[10], &[4]), Some(CL_INVALID_WORK_GROUP_SIZE));
    assert_eq!(launch("k", &[10], &[0]), Some(CL_INVALID_WORK_GROUP_SIZE));
    assert_eq!(launch("k", &[1 << 20], &[1 << 20]), Some(CL_INVALID_WORK_ITEM_SIZE));
    assert_eq!(launch("k", &[128, 128], &[128, 128]), Some(CL_INVALID_WORK_GROUP_SIZE));
    assert_eq!(launch("k", &[1 << 40, 1 << 40], &[]), Some(CL_INVALID_GLOBAL_WORK_SIZE));
    assert_eq!(launch("fixed", &[8], &[8]), Some(CL_INVALID_WORK_GROUP_SIZE));
    assert_eq!([launch("fixed", &[8], &[]), launch("k", &[0], &[])], [None; 2]);
}

#[test]
fn the_last_group_may_be_smaller() {
    let client = Client::new();
    let out = client.buffer(&[0; 10]);
    let source = "kernel void k(global int *out, local int *tile) {
        tile[get_local_id(0)] = get_global_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    }";
    let kernel = client.kernel(source, &[out]);
    ok!(clSetKernelArg(kernel, 1, 16, null()));
    client.try_launch(kernel, &[10], &[4], &[]).unwrap();
    assert_eq!(client.read::<i32>(out), [3, 2, 1, 0, 7, 6, 5, 4, 9, 8]);
    ok!(clSetKernelArg(kernel, 1, usize::MAX, null()));
    assert_eq!(client.try_launch(kernel, &[10], &[4], &[]), Err(CL_OUT_OF_RESOURCES));
}

#[test]
fn the_suggested_local_size_is_the_one_used() {
    let client = Client::new();
    let (out, global, mut local) = (client.buffer(&[0_usize; 2]), [600, 35], [0; 2]);
    let kernel = client
        .kernel("kernel void k(global ulong2 *out) { *out = (ulong2)(get_local_size(0), get_local_size(1)); }", &[out]);
    ok!(clGetKernelSuggestedLocalWorkSize(client.queue, kernel, 2, null(), global.as_ptr(), local.as_mut_ptr()));
    client.launch(kernel, &global);
    assert_eq!(client.read::<usize>(out), local);
}

#[test]
fn a_clone_has_arguments_of_its_own() {
    #[repr(C)]
    struct Pair(u8, f64);
    let client = Client::new();
    let out = client.buffer(&[0_f64]);
    let source =
        "typedef struct { uchar a; double b; } pair; kernel void k(global double *out, pair p) { *out += p.a * p.b; }";
    let original = client.kernel(source, &[out]);
    set(original, 1, Pair(2, 0.25));
    let clone = create!(clCloneKernel(original)).unwrap();
    set(original, 1, Pair(3, 10.0));
    client.launch(clone, &[1]);
    client.launch(original, &[1]);
    assert_eq!(client.read::<f64>(out), [30.5]);
}

#[test]
fn a_kernel_describes_itself() {
    let source = "typedef float4 colour;
        __attribute__((vec_type_hint(uint4), reqd_work_group_size(2, 3, 4)))
        kernel void k(global const colour *restrict in, write_only image2d_t out) {}";
    let kernel = Client::new().kernel(source, &[]);
    assert_eq!(
        info!(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES)).text(),
        "reqd_work_group_size(2,3,4) vec_type_hint(uint4)"
    );
    let argument = |index, name| info!(clGetKernelArgInfo(kernel, index, name));
    assert_eq!(
        [argument(0, CL_KERNEL_ARG_TYPE_NAME).text(), argument(0, CL_KERNEL_ARG_NAME).text()],
        ["colour*", "in"]
    );
    let qualifiers = CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT;
    assert_eq!(argument(0, CL_KERNEL_ARG_TYPE_QUALIFIER).value::<u64>(), u64::from(qualifiers));
    assert_eq!(argument(1, CL_KERNEL_ARG_ACCESS_QUALIFIER).value::<u32>(), CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
}
