//! The passes that prepare a kernel for the CPU driver's vectoriser, in their order.

use oxcl_base::Arena;

use super::{
    checked, clean_up,
    hoist::hoist_invariants,
    inline::inline_calls,
    number::number_values,
    reducible::make_reducible,
    spaces::infer_address_spaces,
    split::{split_slots, split_small_arrays},
    unroll::unroll_loops,
};
use crate::{Body, Effect, FuncId, FunctionFlags, Module, Op};

/// What inlining may bring a kernel and its callees to, in instructions, and what unrolling may add to one body.
const INLINING_BUDGET: usize = 300_000;
const UNROLLING_BUDGET: usize = 100_000;
/// A function that is no larger than this is always inlined.
const SMALL: usize = 64;
/// Each round unrolls one level of loops, and frees one level of pointers that were kept in slots.
const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Inlining, and what removes the memory traffic that calls needed.
    Quick,
    Full,
}

/// An optimised copy of a kernel's body, with reducible flow and the same results, bit for bit.
///
/// Calls remain of `noinline` functions and, in a huge kernel, of the largest functions that are called from several
/// places. Their bodies are optimised where they are. A function in which work-items meet is always inlined.
pub fn specialize(module: &mut Module, kernel: FuncId, level: Level) -> Body {
    let plan = CallGraph::new(module, kernel).plan();
    let mut body = module.functions[kernel].body.clone().expect("a kernel has a body");
    run_passes(module, kernel, &mut body, &plan, level);
    for callee in plan.keys().filter(|&callee| callee != kernel && plan[callee] == Some(false)) {
        if let Some(mut body) = module.functions[callee].body.take() {
            run_passes(module, callee, &mut body, &plan, level);
            module.functions[callee].body = Some(body);
        }
    }
    body
}

fn run_passes(module: &mut Module, function: FuncId, body: &mut Body, plan: &Plan, level: Level) {
    checked(module, function, body, "inline", |it, body| {
        inline_calls(it, body, |_, callee| plan[callee] == Some(true))
    });
    checked(module, function, body, "clean_up", clean_up);
    let mut run = |name, pass: &mut dyn FnMut(&mut Module, &mut Body) -> bool| {
        let changed = checked(module, function, body, name, pass);
        if changed {
            checked(module, function, body, "clean_up", clean_up);
        }
        changed
    };
    let mut budget = UNROLLING_BUDGET;
    for _ in 0..MAX_ROUNDS {
        let split = run("split", &mut split_slots);
        let unrolled = level == Level::Full && run("unroll", &mut |it, body| unroll_loops(it, body, &mut budget));
        if !split && !unrolled {
            break;
        }
    }
    if level == Level::Full {
        run("split arrays", &mut split_small_arrays);
    }
    run("spaces", &mut infer_address_spaces);
    if level == Level::Full {
        run("number", &mut number_values);
        run("hoist", &mut hoist_invariants);
    }
    checked(module, function, body, "reducible", make_reducible);
}

/// Whether to inline each function that the kernel reaches.
type Plan = Arena<FuncId, Option<bool>>;

#[derive(Clone, Default)]
struct Node {
    size: usize,
    calls: Vec<FuncId>,
    call_sites: usize,
    /// Work-items meet in it, or in what it calls.
    meets: bool,
    no_inline: bool,
}

struct CallGraph {
    nodes: Arena<FuncId, Node>,
    /// What the kernel reaches, callees first.
    order: Vec<FuncId>,
}

impl CallGraph {
    fn new(module: &Module, kernel: FuncId) -> Self {
        let mut nodes: Arena<FuncId, Node> = vec![Node::default(); module.functions.len()].into();
        let (mut order, mut path) = (Vec::new(), vec![(kernel, 0)]);
        nodes[kernel] = Node::new(module, kernel);
        while let Some((caller, next)) = path.last_mut() {
            let Some(&callee) = nodes[*caller].calls.get(*next) else {
                nodes[*caller].meets |= nodes[*caller].calls.iter().any(|&callee| nodes[callee].meets);
                order.push(*caller);
                path.pop();
                continue;
            };
            *next += 1;
            if nodes[callee].call_sites == 0 {
                nodes[callee] = Node::new(module, callee);
                path.push((callee, 0));
            }
            nodes[callee].call_sites += 1;
        }
        Self { nodes, order }
    }

    /// The limit on a callee's size halves until the whole fits.
    fn plan(&self) -> Plan {
        let mut limit = INLINING_BUDGET;
        loop {
            let mut plan: Plan = vec![None; self.nodes.len()].into();
            let mut sizes: Arena<FuncId, usize> = vec![0; self.nodes.len()].into();
            let mut total = 0_usize;
            for &function in &self.order {
                let node = &self.nodes[function];
                let inlined = node.calls.iter().filter(|&&callee| plan[callee] == Some(true));
                sizes[function] = inlined.fold(node.size, |size, &callee| size.saturating_add(sizes[callee]));
                let is_cheap = !node.no_inline && (node.call_sites == 1 || sizes[function] <= limit);
                let inline = node.call_sites > 0 && (node.meets || is_cheap);
                plan[function] = Some(inline);
                total = total.saturating_add(if inline { 0 } else { sizes[function] });
            }
            if total <= INLINING_BUDGET || limit <= SMALL {
                return plan;
            }
            limit = SMALL.max(limit / 2);
        }
    }
}

impl Node {
    fn new(module: &Module, function: FuncId) -> Self {
        let function = &module.functions[function];
        let mut node = Self { no_inline: function.flags.contains(FunctionFlags::NO_INLINE), ..Self::default() };
        let Some(body) = &function.body else { return node };
        for block in body.reverse_postorder() {
            node.size += body.blocks[block].insts.len() + 1;
            for &inst in &body.blocks[block].insts {
                match body.insts[inst].op {
                    Op::Call { callee, .. } => node.calls.push(callee),
                    Op::Intrinsic { op, .. } => node.meets |= op.effect() == Effect::Convergent,
                    _ => {}
                }
            }
        }
        node
    }
}
