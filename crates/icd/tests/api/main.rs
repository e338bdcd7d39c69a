//! The driver, through its C API.
#![allow(unsafe_code)]

#[path = "../client/mod.rs"]
mod client;
mod enqueue;
mod image;
mod kernel;
mod memory;
mod pipe;
mod platform;
mod program;
mod queue;
mod tool;
