//! Machine code for this computer: the optimising tier of the CPU driver.

use oxcl_base::Diagnostic;

use crate::worker::{Job, Worker};

fn describe(fault: &Diagnostic) -> String {
    fault.notes.iter().fold(fault.message.clone(), |text, note| format!("{text}\n{}", note.message))
}

pub struct Compiler {
    worker: Worker,
    /// By default `native`: this computer's, with the features that it has.
    pub cpu: String,
    /// For any other `cpu`: such as `+avx2,-fma`.
    pub features: String,
}

impl Compiler {
    /// `None` if there is no libLLVM, or no `oxcl` executable to load it in.
    pub fn find() -> Option<Self> {
        Some(Self { worker: Worker::find().ok()?, cpu: Job::HOST_CPU.to_owned(), features: String::new() })
    }

    /// A position-independent object from text without a layout or a triple. `passes` is a pipeline as `opt` takes it,
    /// or empty, and `level` is 0 to 3. With `keeps_order`, instructions are not scheduled.
    pub fn compile(&self, text: &str, passes: &str, level: u8, keeps_order: bool) -> Result<Vec<u8>, String> {
        let job = Job {
            triple: format!("{}-unknown-linux-gnu", std::env::consts::ARCH),
            cpu: self.cpu.clone(),
            features: self.features.clone(),
            needs_machine: true,
            passes: passes.to_owned(),
            level,
            keeps_order,
            ..Job::default()
        };
        self.worker.run(&job, text).map(|reply| reply.output).map_err(|fault| describe(&fault))
    }
}
