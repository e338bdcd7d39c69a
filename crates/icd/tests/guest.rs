//! What the driver does to the process that hosts it. These need a process to themselves, so they are one test.
#![allow(unsafe_code)]

mod client;

use std::{
    env, fs, thread,
    time::{Duration, Instant},
};

use client::*;

fn process_status(field: &str) -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix(field)).unwrap().split_whitespace().next().unwrap().to_owned()
}

#[test]
fn the_driver_is_a_good_guest() {
    it_starts_nothing_before_a_launch_and_catches_no_signal();
    it_neither_follows_nor_changes_the_floating_point_mode();
    eight_threads_get_right_results_in_flat_memory();
}

fn it_starts_nothing_before_a_launch_and_catches_no_signal() {
    assert!(BUILT.is_dir());
    let (threads, signals) = (process_status("Threads:"), process_status("SigCgt:"));
    let client = Client::new();
    let buffer = client.buffer(&[i32::MIN, -1, 0]);
    let kernel =
        client.kernel("kernel void k(global int *p) { p[0] = p[0] / p[1] + p[0] / p[2]; p[1] = 7; }", &[buffer]);
    client.read::<i32>(buffer);
    assert_eq!(process_status("Threads:"), threads);
    client.launch(kernel, &[1]);
    assert_eq!(client.read::<i32>(buffer)[1], 7);
    assert_eq!(process_status("SigCgt:"), signals);
}

fn it_neither_follows_nor_changes_the_floating_point_mode() {
    unsafe extern "C" {
        safe fn fesetround(mode: i32) -> i32;
        safe fn fegetround() -> i32;
    }
    const TOWARD_ZERO: i32 = if cfg!(target_arch = "x86_64") { 0xc00 } else { 0xc0_0000 };
    let client = Client::new();
    let buffer = client.buffer(&[3.0_f32, 0.0]);
    assert_eq!(fesetround(TOWARD_ZERO), 0);
    client.launch(
        client.kernel("kernel void k(global float *p) { float x = 3; p[1] = 1 / x; p[0] = 1 / p[0]; }", &[buffer]),
        &[1],
    );
    let bits = client.read::<u32>(buffer);
    assert_eq!(fegetround(), TOWARD_ZERO);
    fesetround(0);
    assert_eq!(bits, [0x3eaa_aaab; 2]);
}

/// `OXCL_TEST_SECONDS` makes it longer.
fn eight_threads_get_right_results_in_flat_memory() {
    let seconds = env::var("OXCL_TEST_SECONDS").map_or(3, |seconds| seconds.parse().unwrap());
    let shared = Client::new();
    let phase = |length: Duration| {
        let start = Instant::now();
        let work = move |number| {
            (0..).take_while(|_| start.elapsed() < length).map(|round| cycle(&shared, number, round)).count()
        };
        let rounds: usize = (0..8)
            .map(|number| thread::spawn(move || work(number)))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|it| it.join().unwrap())
            .sum();
        (rounds, process_status("VmRSS:").parse::<usize>().unwrap())
    };
    let (_, warm) = phase(Duration::from_secs(seconds) / 3);
    let (rounds, after) = phase(Duration::from_secs(seconds) * 2 / 3);
    println!("{rounds} programs took the process from {warm} kB to {after} kB");
    assert!(after < warm + 8192, "{rounds} programs took the process from {warm} kB to {after} kB");
}

/// Builds, launches and releases: in the shared queue, in a new queue, or in a new context.
fn cycle(shared: &Client, thread: i32, round: i32) {
    let client = match round % 3 {
        0 => *shared,
        1 => shared.with_queue(0),
        _ => Client::new(),
    };
    let source = format!(
        "kernel void k(global int *p) {{
            local int tile[64];
            tile[get_local_id(0)] = p[get_global_id(0)] * {thread} + {round};
            barrier(CLK_LOCAL_MEM_FENCE);
            p[get_global_id(0)] = tile[get_local_id(0) ^ 1];
        }}"
    );
    let buffer = client.buffer(&(0..4096).collect::<Vec<i32>>());
    let kernel = client.kernel(&source, &[buffer]);
    let event = client.try_launch(kernel, &[4096], &[64], &[]).unwrap();
    if round % 2 == 0 {
        ok!(clFlush(client.queue));
    }
    ok!(clReleaseKernel(kernel));
    ok!(clReleaseEvent(event));
    assert!(client.read::<i32>(buffer).into_iter().eq((0..4096).map(|index| (index ^ 1) * thread + round)));
    ok!(clReleaseMemObject(buffer));
    if client.queue != shared.queue {
        ok!(clReleaseCommandQueue(client.queue));
    }
    if client.context != shared.context {
        ok!(clReleaseContext(client.context));
    }
}
