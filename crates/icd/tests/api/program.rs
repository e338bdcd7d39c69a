use std::{ffi::CStr, process::Command};

use crate::client::*;

/// What `stored/executable-v1.bin` and `stored/object-v1.bin` were made from.
const STORED: &str = include_str!("stored/source.cl");

fn binary(program: cl_program) -> Vec<u8> {
    let mut bytes = vec![0_u8; info!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES)).value()];
    ok!(clGetProgramInfo(program, CL_PROGRAM_BINARIES, 8, untyped(&bytes.as_mut_ptr()), null_mut()));
    bytes
}

fn load(client: &Client, bytes: &[u8]) -> Result<cl_program, cl_int> {
    create!(clCreateProgramWithBinary(client.context, 1, &device(), &bytes.len(), &mut bytes.as_ptr(), null_mut()))
}

fn compile(program: cl_program, headers: &[(&CStr, cl_program)]) -> cl_program {
    let (mut names, programs): (Vec<_>, Vec<_>) =
        headers.iter().map(|&(name, program)| (name.as_ptr(), program)).unzip();
    let (programs, names) =
        if headers.is_empty() { (null(), null_mut()) } else { (programs.as_ptr(), names.as_mut_ptr()) };
    let code =
        cl!(clCompileProgram(program, 0, null(), null(), headers.len() as u32, programs, names, None, null_mut()));
    assert_eq!(code, CL_SUCCESS, "{}", log(program));
    program
}

fn link(client: &Client, options: &CStr, inputs: &[cl_program]) -> (cl_program, cl_int) {
    let (mut code, count) = (0, inputs.len() as u32);
    (
        cl!(clLinkProgram(
            client.context,
            0,
            null(),
            options.as_ptr(),
            count,
            inputs.as_ptr(),
            None,
            null_mut(),
            &mut code
        )),
        code,
    )
}

/// What the kernel `k` leaves in its one buffer.
fn result(client: &Client, program: cl_program, count: usize) -> Vec<i32> {
    let (kernel, out) = (kernel(program, "k"), client.buffer(&vec![0; count]));
    set(kernel, 0, out);
    client.launch(kernel, &[count]);
    ok!(clReleaseKernel(kernel));
    client.read(out)
}

fn check_stored(client: &Client, program: cl_program) {
    assert_eq!(result(client, program, 4), [53, 32, 21, 10]);
    let kernel = kernel(program, "k");
    assert_eq!(info!(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME)).text(), "score*");
    set(kernel, 0, client.buffer(&[0; 6]));
    assert_eq!(client.try_launch(kernel, &[6], &[4], &[]), Err(CL_INVALID_WORK_GROUP_SIZE));
}

#[test]
fn binaries_of_version_1_still_run() {
    let client = Client::new();
    let executable = load(&client, include_bytes!("stored/executable-v1.bin")).unwrap();
    assert_eq!(build(executable, ""), CL_SUCCESS);
    check_stored(&client, executable);
    check_stored(&client, link(&client, c"", &[load(&client, include_bytes!("stored/object-v1.bin")).unwrap()]).0);
}

#[test]
fn a_binary_survives_the_round_trip_but_no_damage() {
    let client = Client::new();
    let bytes = binary(client.program(STORED, ""));
    let loaded = load(&client, &bytes).unwrap();
    assert_eq!(build(loaded, ""), CL_SUCCESS);
    assert_eq!(binary(loaded), bytes);
    check_stored(&client, loaded);
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        assert_eq!([load(&client, &damaged), load(&client, &bytes[..at.max(1)])], [Err(CL_INVALID_BINARY); 2]);
    }
}

#[test]
fn a_failed_build_has_a_log_and_can_be_tried_again() {
    let client = Client::new();
    let program = client.source("kernel void k(global int *out) {\n    *out = ANSWER;\n}");
    assert_eq!(build(program, ""), CL_BUILD_PROGRAM_FAILURE);
    assert!(log(program).contains(":2:12: error: ") && log(program).contains("ANSWER"), "{}", log(program));
    assert_eq!(create!(clCreateKernel(program, c"k".as_ptr())), Err(CL_INVALID_PROGRAM_EXECUTABLE));
    for options in ["-no-such-option", "-E", "-o out", "-D \"open", "stray", "--target=amdgcn"] {
        assert_eq!(build(program, options), CL_INVALID_BUILD_OPTIONS, "{options}");
        assert!(log(program).contains("error: "));
    }
    for (options, answer) in
        [("-D ANSWER=\"6 * 7\"", 42), ("-DANSWER='a'", 97), ("'-DANSWER=1 + 1'", 2), (r#"-DANSWER=sizeof(\"ab\")"#, 3)]
    {
        assert_eq!((build(program, options), result(&client, program, 1)), (CL_SUCCESS, vec![answer]));
    }
    kernel(program, "k");
    assert_eq!(build(program, "-DANSWER=0"), CL_INVALID_OPERATION);
}

#[test]
fn mismatched_pointers_are_only_a_warning() {
    let program = Client::new().source("void f(global float *p) {} kernel void k(global int *p) { f(p); }");
    assert_eq!(build(program, ""), CL_SUCCESS);
    assert!(log(program).contains("warning: "));
}

#[test]
fn objects_libraries_and_headers_link() {
    let client = Client::new();
    let headers = [
        (c"lib/twice.h", client.source("#include \"../kind.h\"\nKIND twice(KIND);")),
        (c"kind.h", client.source("#define KIND int")),
    ];
    let main = compile(
        client.source("#include <lib/twice.h>\nkernel void k(global int *out) { *out = twice(21); }"),
        &headers,
    );
    let (library, _) =
        link(&client, c"-create-library", &[compile(client.source("int twice(int n) { return 2 * n; }"), &[])]);
    let library = load(&client, &binary(library)).unwrap();
    assert_eq!(result(&client, link(&client, c"", &[main, library]).0, 1), [42]);

    let (unresolved, code) = link(&client, c"", &[main]);
    assert!(code == CL_LINK_PROGRAM_FAILURE && log(unresolved).contains("twice"));
    assert_eq!(link(&client, c"-bad", &[main]), (null_mut(), CL_INVALID_LINKER_OPTIONS));
    assert_eq!(link(&client, c"", &[client.source("int x;")]), (null_mut(), CL_INVALID_OPERATION));
}

#[test]
fn spirv_builds_and_other_bytes_do_not() {
    let client = Client::new();
    let create = |bytes: &[u8]| create!(clCreateProgramWithIL(client.context, untyped(bytes), bytes.len()));
    let spirv = |target| {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/stored/source.cl");
        Command::new(BUILT.join("oxcl")).args([target, "-c", source, "-o", "-"]).output().unwrap().stdout
    };
    let program = create(&spirv("--target=spirv64")).unwrap();
    assert_eq!((build(program, ""), result(&client, program, 4)), (CL_SUCCESS, vec![53, 32, 21, 10]));
    assert_eq!(cl!(clSetProgramSpecializationConstant(program, 7, 4, untyped(&0))), CL_INVALID_SPEC_ID);
    assert_eq!(build(create(&spirv("--target=spirv32")).unwrap(), ""), CL_BUILD_PROGRAM_FAILURE);
    assert_eq!(create(STORED.as_bytes()), Err(CL_INVALID_VALUE));
}

#[test]
fn variables_belong_to_their_program() {
    let client = Client::new();
    let source = "global int count = 5; kernel void k(global int *out) { *out = ++count; }";
    let (one, other) = (client.program(source, "-cl-std=CL2.0"), client.program(source, "-cl-std=CL3.0"));
    assert_eq!([one, one, other].map(|program| result(&client, program, 1)[0]), [6, 7, 6]);
}

#[test]
fn deep_nesting_builds_on_a_small_stack() {
    let source = format!("kernel void k(global int *out) {{ *out = {}1{}; }}", "(1 + ".repeat(200), ")".repeat(200));
    let client = Client::new();
    let thread =
        std::thread::Builder::new().stack_size(64 << 10).spawn(move || result(&client, client.program(&source, ""), 1));
    assert_eq!(thread.unwrap().join().unwrap(), [201]);
}
