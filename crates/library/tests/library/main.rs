//! Runs the library on the CPU driver.

mod accuracy;
mod exact;
#[path = "../../build/front.rs"]
mod front;
mod geometric;
mod harness;
mod images;
mod structure;
mod tiers;
