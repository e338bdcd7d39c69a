//! Runs the library in the IR's interpreter.

mod accuracy;
mod exact;
#[path = "../../build/front.rs"]
mod front;
mod harness;
mod structure;
