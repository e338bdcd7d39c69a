//! What passes know about the control flow of a body. It holds until they change an edge.

use crate::{Body, Cfg, Dominators, Loops};

pub struct Analyses {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
}

impl Analyses {
    pub fn new(body: &Body) -> Self {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(body, &cfg);
        Self { loops: Loops::new(body, &cfg, &dominators), cfg, dominators }
    }
}
