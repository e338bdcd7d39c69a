//! The control-flow graph of a flat function, by way of the IR's own algorithms.

use oxcl_ir::{Body, Case, Cfg, Dominators, Terminator, Value};

use super::{Block, Function};

pub struct Graph {
    /// A body with the function's edges and nothing else.
    skeleton: Body,
    pub cfg: Cfg,
}

impl Graph {
    pub fn new(function: &Function) -> Self {
        let mut skeleton = Body::new(Vec::new());
        skeleton.blocks.resize_with(function.blocks.len(), Default::default);
        for (block, data) in function.blocks.iter_enumerated() {
            if let Some((&default, others)) = data.exit.targets().split_last() {
                let cases = skeleton.cases.add(others.iter().map(|&block| Case { value: 0, block }));
                skeleton.blocks[block].terminator = Terminator::Switch { value: Value::param(0), default, cases };
            }
        }
        Self { cfg: Cfg::new(&skeleton), skeleton }
    }

    /// The reachable blocks, in reverse postorder.
    pub fn order(&self) -> &[Block] {
        self.cfg.order()
    }

    pub fn dominators(&self) -> Dominators {
        Dominators::new(&self.skeleton, &self.cfg)
    }
}
