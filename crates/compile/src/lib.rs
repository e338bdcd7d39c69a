//! One compilation from end to end: clang's flags become [`Settings`], [`compile`] runs the stages, and [`report`]
//! turns what they found into text. The executable and the public library are thin layers over this.
//!
//! Internal to oxcl: only the `oxcl` crate has a stable API.

pub mod builtins;
pub mod depfile;
pub mod flags;
pub mod output;
mod pipeline;
pub mod report;
mod settings;
mod stack;
mod verify;

pub use pipeline::{Outcome, compile};
pub use settings::{Action, Dependencies, Format, Input, Request, Settings};
pub use stack::run_each;
