//! `oxcl run`, `oxcl exec` and `oxcl icd`.

use std::{fs, process::Command};

use tempfile::TempDir;

use crate::client::BUILT;

/// A folder in which `k.cl` holds `source`.
fn folder(source: &str) -> TempDir {
    let folder = tempfile::Builder::new().prefix("with space").tempdir().unwrap();
    fs::write(folder.path().join("k.cl"), source).unwrap();
    folder
}

/// Standard output, or standard error after a failure.
fn oxcl(folder: &TempDir, arguments: &str) -> Result<String, String> {
    let output = Command::new(BUILT.join("oxcl")).args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    match output.status.code() {
        Some(0) => Ok(text(output.stdout)),
        Some(1) => Err(text(output.stderr)),
        _ => panic!("{output:?}"),
    }
}

fn npy(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

const SAXPY: &str = include_str!("../../../../examples/saxpy.cl");

#[test]
fn fills_and_lists() {
    let folder = folder(SAXPY);
    let run = |arguments| oxcl(&folder, &format!("run k.cl {arguments}")).unwrap();
    assert_eq!(run("--global 4 a=2 x=range y=ones"), "y = [1.0, 3.0, 5.0, 7.0]\n");
    assert_eq!(run("a=-1 x=0.5 y=1,2,3 --repeat=3"), "y = [0.5, 1.5, 2.5]\n");
    assert_eq!(
        run("a=1 x=range:100 y=zeros"),
        "y = [0.0, 1.0, 2.0, 3.0, ..., 96.0, 97.0, 98.0, 99.0] (100 elements)\n"
    );
    assert_eq!(run("a=1 x=range:4 y=zeros:4 --global 2 --offset 1"), "y = [0.0, 1.0, 2.0, 0.0]\n");
    assert_eq!(run("a=1 x=random:8 y=zeros"), run("a=1 x=random:8 y=zeros"));
}

#[test]
fn files_go_in_and_come_out() {
    let folder = folder("typedef short3 v; kernel void k(global v *p, v by) { p[get_global_id(0)] *= by * (short)N; }");
    let data: Vec<u8> = [1_i16, 2, 3, 4, 5, 6].iter().flat_map(|number| number.to_le_bytes()).collect();
    fs::write(folder.path().join("in.npy"), npy("{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }", &data))
        .unwrap();
    std::os::unix::fs::symlink("out.npy", folder.path().join("link.npy")).unwrap();
    let printed = oxcl(&folder, "run k.cl -D N=1 p=in.npy by=1,10,-1 --save p=link.npy --save p=copy.npy");
    assert_eq!(fs::read(folder.path().join("out.npy")).unwrap(), fs::read(folder.path().join("copy.npy")).unwrap());
    assert_eq!(printed.unwrap(), "p = [(1, 20, -3), (4, 50, -6)]\n");
    assert_eq!(oxcl(&folder, "run k.cl -DN=2 p=out.npy by=1").unwrap(), "p = [(2, 40, -6), (8, 100, -12)]\n");
}

#[test]
fn images_samplers_local_memory_and_printf() {
    let folder = folder(
        "kernel void k(image2d_t in, sampler_t s, local float *t, write_only image2d_t out) {
            *t = read_imagef(in, s, (float2)(1, 0.5f)).x;
            printf(\"%.1f\\n\", *t);
            write_imagef(out, (int2)0, *t);
        }",
    );
    let printed = oxcl(&folder, "run k.cl --global 1,1 in=range:1x2 s=linear t=1 out=zeros");
    assert_eq!(printed.unwrap(), "2.0\nout = [(2.0, 2.0, 2.0, 2.0)]\n");
}

#[test]
fn mistakes_name_the_parameter_and_its_type() {
    let folder = folder(&format!("{SAXPY} kernel void other(uchar n) {{}}"));
    let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (1,), }";
    fs::write(folder.path().join("double.npy"), npy(header, &[0; 8])).unwrap();
    fs::write(folder.path().join("short.npy"), npy(header, &[0; 7])).unwrap();
    for (arguments, message) in [
        ("saxpy a=two x=1:4 y=1:4", "parameter 'a' of type 'float': 'two' is not a number"),
        ("saxpy a=2 y=1:4", "parameter 'x' of type 'global const float*' needs a value"),
        ("saxpy a=2 x=double.npy y=1", "'global const float*': 'double.npy' holds float64, not float32"),
        ("saxpy a=2 x=short.npy y=1", "'short.npy' does not hold the data"),
        ("saxpy a=2 x=1 y=1", "it has no size"),
        ("saxpy a=2 x=1:99999999999999 y=1", "a buffer may have at most"),
        ("saxpy a=2 x=1:4 y=1 z=1", "there is no parameter 'z'"),
        ("saxpy a=2 x=1:4 y=1 --local 3", "the local size 3 does not divide the global size 4"),
        ("saxpy a=2 x=1:4 y=1 --save a=a.npy", "only a buffer or an image can be saved"),
        ("other n=256", "parameter 'n' of type 'uchar': 256 is not between 0 and 255"),
        ("third", "has no kernel 'third', only saxpy, other"),
    ] {
        let error = oxcl(&folder, &format!("run k.cl --kernel {arguments}")).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn errors_in_the_source_name_its_file() {
    let error = oxcl(&folder("kernel void k() { oops; }"), "run k.cl").unwrap_err();
    assert!(error.starts_with("k.cl:1:19: error: "), "{error}");
}

#[test]
fn the_doctor_reports_on_the_driver() {
    assert!(oxcl(&folder(""), "doctor").unwrap().contains("tier"));
}

#[test]
fn the_systems_loader_finds_the_driver() {
    let folder = folder("");
    assert!(oxcl(&folder, "exec -- clinfo --list").unwrap().starts_with("Platform #0: oxcl\n"));
    oxcl(&folder, "icd new/vendors").unwrap();
    let output = Command::new("clinfo").env("OCL_ICD_VENDORS", folder.path().join("new/vendors")).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && report.contains("OpenCL 3.1 oxcl") && !report.contains(": error "), "{report}");
    assert!(oxcl(&folder, "exec -- no-such-program").unwrap_err().contains("cannot run 'no-such-program'"));
}
