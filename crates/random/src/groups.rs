//! Kernels as a vectoriser sees them: uniform, affine and varying values under uniform and divergent flow.
//!
//! They are free of undefined behaviour by construction, and stay so when statements are deleted. Integers are unsigned
//! or small, indices are reduced, barriers stand only where the whole group goes, and shared memory is read across
//! work-items only between two barriers, where nothing writes it.

use std::fmt::Write;

use fastrand::Rng;
use oxcl_ir::{Argument, NdRange};

use crate::Case;

/// The CPU driver's.
const SUB_GROUP_SIZE: u64 = 16;

const PRELUDE: &str = "\
#pragma OPENCL FP_CONTRACT OFF
#define BITS(x) (isnan(x) ? 1u : as_uint(x))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
typedef struct { uint a; uchar b[3]; float2 c; } Item;
uint walk(uint x, uint steps) { while (steps-- && x > 3) { if (x & 1) x = x * 3 + 1; else if (x & 2) return x; else x /= 4; } return x; }
__attribute__((noinline)) uint apart(uint x) { return x & 4 ? x * x : ~x; }
void stir(uint *p, uint x) { if (x & 1) *p += x; }
uint pass(local uint *t, uint lid, uint ls, uint x, uint k) { t[lid] = x; SYNC; x = t[k % ls]; SYNC; return x; }
uint total(local uint *t, uint lid, uint ls, uint x) { t[lid] = x; for (uint s = 64; s; s >>= 1) { SYNC; if (lid < s && lid + s < ls) t[lid] += t[lid + s]; } SYNC; x = t[0]; SYNC; return x; }
kernel void run(global uint *out, global const uint *in, local uint *spare, uint n) {
local uint tile[LOCAL];
const int x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1), gid = y * (int)get_global_size(0) + x;
const uint lid = get_local_id(1) * get_local_size(0) + get_local_id(0), ls = get_local_size(0) * get_local_size(1), group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
uint u0 = n, u1 = 3, v0 = in[gid], v1 = gid, v2 = 7, v3 = n; uchar c0 = lid; short s0 = -1; ulong w0 = get_global_id(0);
float f0 = (in[gid] & 255) - 99.5f, f1 = 0.25f; uint4 q0 = (uint4)(1, gid, n, 4); float3 g0 = (float3)(x, 2, n);
uint p0[LENGTH] = {1, gid}; float p1[3] = {x, 1}; Item p2[2] = {{gid}};
";

/// What each work-item stores at the end, if it gets there.
const FINALS: [&str; 12] = [
    "v0",
    "v1",
    "v2",
    "v3",
    "u0 * 3 + u1",
    "c0 + s0 * 256",
    "w0 ^ w0 >> 32",
    "BITS(f0) + 3 * BITS(f1)",
    "q0.x + 3 * q0.y + 5 * q0.z + 7 * q0.w + BITS(g0.x) + 3 * BITS(g0.y) + 5 * BITS(g0.z)",
    "p0[0] + 3 * p0[1] + 5 * p0[LENGTH - 1] + BITS(p1[0]) + 3 * BITS(p1[2])",
    "p2[0].a + 3 * p2[1].a + p2[0].b[1] + 5 * p2[1].b[2] + BITS(p2[1].c.y)",
    "shared[lid]",
];

/// What surrounds a statement.
#[derive(Clone, Copy)]
struct Nest {
    depth: usize,
    /// All of a group's work-items are here together.
    is_uniform: bool,
    /// `break` and `continue` may be taken here, and only by all work-items at once if this holds `true`.
    leaving: Option<bool>,
    /// No barrier follows.
    may_return: bool,
    /// Between two barriers, where `shared` is read by all and written by none.
    is_reading: bool,
}

struct Generator<'r> {
    random: &'r mut Rng,
    text: String,
    /// The loop counters in scope, with whether the whole group agrees on each.
    counters: Vec<(String, bool)>,
    /// The work-items in all, and the words of `out` that are taken.
    items: u64,
    taken: u64,
    has_collectives: bool,
    has_sub_groups: bool,
}

pub fn generate(random: &mut Rng) -> Case {
    let is_modern = random.bool();
    let width = [1, 3, 7, 8, 16, 16, 17, 24, 32, 32, 40, 64][random.usize(..12)];
    let local = [width, if width <= 17 && random.u8(..3) == 0 { random.u64(2..4) } else { 1 }];
    let groups =
        [random.u64(1..=(96 / (local[0] * local[1])).clamp(1, 3)), if local[1] > 1 { random.u64(1..3) } else { 1 }];
    let mut global = [0, 1].map(|axis| local[axis] * groups[axis]);
    if is_modern && groups[0] > 1 && random.u8(..3) == 0 {
        global[0] -= random.u64(..local[0]);
    }
    let dimensions = if local[1] > 1 { 2 } else { 1 };
    let mut range =
        NdRange { sub_group_size: SUB_GROUP_SIZE, ..NdRange::new(&global[..dimensions], &local[..dimensions]) };
    range.offset[0] = if random.u8(..6) == 0 { random.u64(..50) } else { 0 };

    let (items, room) = (global[0] * global[1], local[0] * local[1]);
    let inputs = 4 * items + 16;
    let mut text = format!("#define ITEMS {items}\n#define LOCAL {room}\n#define INPUTS {inputs}\n");
    _ = write!(text, "#define LENGTH {}\n{PRELUDE}", random.usize(2..12));
    let (has_collectives, has_sub_groups) = (is_modern, is_modern && dimensions == 1);
    let mut generator =
        Generator { random, text, counters: Vec::new(), items, taken: 0, has_collectives, has_sub_groups };
    generator.kernel(room * groups[0] * groups[1]);

    let Generator { text, taken, .. } = generator;
    let word = |_| if random.bool() { random.u32(..) } else { random.u32(..12) }.to_le_bytes();
    let input = Argument::Buffer((0..inputs).flat_map(word).collect());
    let n = Argument::Value(random.u32(..=items as u32 + 2).to_le_bytes().into());
    let arguments = vec![Argument::Buffer(vec![0; 4 * taken as usize]), input, Argument::Local(4 * room), n];
    let flags = vec![if is_modern { "-cl-std=CL2.0" } else { "-cl-std=CL1.2" }];
    Case { source: text, flags, range, arguments, expected: None }
}

/// Expressions. Each has type `uint` unless its name says otherwise.
impl Generator<'_> {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn leaf(&mut self, nest: Nest, uniform: bool) -> String {
        let counters = self.counters.iter().filter(|(_, is_uniform)| *is_uniform || !uniform);
        let counter = self.random.choice(counters.map(|(name, _)| name.clone()).collect::<Vec<_>>());
        let small = self.random.u32(..9);
        match self.random.usize(if uniform { 0..6 } else { 0..16 }) {
            0 | 1 | 6 if let Some(counter) = counter => format!("(uint){counter}"),
            0 | 2 => format!("{small}u"),
            1 => format!("{:#x}u", self.random.u32(..)),
            3..=5 => self.pick(&["u0", "u1", "u0", "n", "group", "ls"]).to_owned(),
            6 | 7 => self.pick(&["(uint)gid", "lid", "(uint)x", "(uint)y", "(uint)get_global_id(0)"]).to_owned(),
            8 => match self.random.usize(..6) {
                0 => format!("in[gid + {small}]"),
                1 => format!("in[gid * {} + {small}]", self.random.u32(2..5)),
                2 => "in[ITEMS - gid]".to_owned(),
                3 => format!("(uint)((global const {} *)in)[gid + {small}]", self.pick(&["char", "uchar", "ushort"])),
                4 => "(gid < n ? in[gid + INPUTS - n] : 5u)".to_owned(),
                _ => "in[(uchar)(gid + 250) % INPUTS]".to_owned(),
            },
            9 if nest.is_reading => format!("shared[(lid + {small}) % ls]"),
            9 => "shared[lid]".to_owned(),
            10 => {
                self.pick(&["(uint)c0", "(uint)s0", "(uint)(w0 >> 17)", "q0.y", "q0.w", "p0[1]", "p2[0].a"]).to_owned()
            }
            _ => self.pick(&["v0", "v1", "v2", "v3"]).to_owned(),
        }
    }

    fn integer(&mut self, nest: Nest, uniform: bool, depth: usize) -> String {
        if depth == 0 || self.random.u8(..4) == 0 {
            return self.leaf(nest, uniform);
        }
        // A varying expression often has a uniform part.
        let part = |this: &mut Self| {
            let uniform = uniform || this.random.u8(..4) == 0;
            this.integer(nest, uniform, depth - 1)
        };
        let (a, b) = (part(self), part(self));
        match self.random.usize(if uniform { 0..12 } else { 0..18 }) {
            0..=5 => format!("({a} {} {b})", self.pick(&["+", "+", "-", "*", "&", "|", "^", "<<", ">>"])),
            6 => format!("({a} {} ({b} | 1))", self.pick(&["/", "%"])),
            7 => format!("(uint)((int){a} {} {})", self.pick(&["/", "%", ">>"]), self.random.u32(1..9)),
            8 => format!("({} ? {a} : {b})", self.condition(nest, uniform, depth - 1)),
            9 => format!("{}({a}, {b})", self.pick(&["min", "max", "rotate", "mul_hi", "add_sat", "abs_diff"])),
            10 => format!("in[{a} % INPUTS]"),
            11 => format!("{}({a})", self.pick(&["clz", "popcount", "apart", "(uint)(char)", "(uint)(ushort)"])),
            12 | 13 => format!("p0[{a} % LENGTH]"),
            14 => format!("(uint)p2[{a} % 2].b[{b} % 3]"),
            15 if nest.is_reading => format!("shared[{a} % ls]"),
            15 => format!("walk({a}, {b} % 6)"),
            _ => format!("(uint)convert_int_sat({})", self.float(nest, depth - 1)),
        }
    }

    fn float(&mut self, nest: Nest, depth: usize) -> String {
        match self.random.usize(if depth > 0 { 0..12 } else { 7..12 }) {
            0..=2 => {
                let operator = self.pick(&["+", "-", "*", "/"]);
                format!("({} {operator} {})", self.float(nest, depth - 1), self.float(nest, depth - 1))
            }
            3 => format!("{}({})", self.pick(&["fabs", "floor", "rint", "-"]), self.float(nest, depth - 1)),
            4 => format!("fma({}, f1, {})", self.float(nest, depth - 1), self.float(nest, depth - 1)),
            5 => format!("p1[{} % 3]", self.integer(nest, false, depth - 1)),
            6 => format!("({} ? f0 : {})", self.condition(nest, false, depth - 1), self.float(nest, depth - 1)),
            7 => format!("(float){}{}", self.pick(&["", "(int)", "(char)"]), self.leaf(nest, false)),
            8 => format!("{}.5f", self.random.u32(..20)),
            _ => self.pick(&["f0", "f1", "f0", "g0.x", "g0.z", "p2[1].c.y"]).to_owned(),
        }
    }

    fn condition(&mut self, nest: Nest, uniform: bool, depth: usize) -> String {
        let relation = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        match self.random.usize(if uniform { 0..6 } else { 0..10 }) {
            0 if depth > 0 => {
                let (a, b) = (self.condition(nest, uniform, depth - 1), self.condition(nest, uniform, depth - 1));
                format!("({a} {} {b})", self.pick(&["&&", "||"]))
            }
            0..=2 => format!("({} & {})", self.integer(nest, uniform, depth), 1 << self.random.u8(..5)),
            3 => format!("({} % 5 {relation} 2)", self.integer(nest, uniform, depth)),
            4 | 5 => format!("({} {relation} {})", self.integer(nest, uniform, depth), self.leaf(nest, uniform)),
            6 | 7 => {
                format!("({} {relation} {})", self.pick(&["gid", "x", "lid"]), self.pick(&["(int)n", "5", "0", "16"]))
            }
            _ => format!("({} {relation} {})", self.float(nest, depth), self.float(nest, 0)),
        }
    }
}

/// Statements.
impl Generator<'_> {
    fn line(&mut self, nest: Nest, line: &str) {
        _ = writeln!(self.text, "{:1$}{line}", "", 2 * (4 - nest.depth));
    }

    /// The start of that many words of `out`, for one statement alone. It suits a vector.
    fn reserve(&mut self, words: u64) -> u64 {
        let start = self.taken;
        self.taken += words.next_multiple_of(4);
        start
    }

    fn kernel(&mut self, shared_words: u64) {
        let mut nest = Nest { depth: 3, is_uniform: true, leaving: None, may_return: false, is_reading: false };
        let shared = match self.random.u8(..4) {
            0 => format!("global uint *shared = out + {} + group * LOCAL", self.reserve(shared_words)),
            _ => "local uint *shared = tile".to_owned(),
        };
        self.line(nest, &format!("{shared}; shared[lid] = lid;"));
        (0..self.random.usize(..6)).for_each(|_| self.statement(nest));
        (nest.is_uniform, nest.may_return) = (false, true);
        (0..self.random.usize(1..4)).for_each(|_| self.statement(nest));
        for value in FINALS {
            let start = self.reserve(self.items);
            self.line(nest, &format!("out[{start} + gid] = {value};"));
        }
        self.text.push_str("}\n");
    }

    fn block(&mut self, nest: Nest) {
        (0..self.random.usize(1..4)).for_each(|_| self.statement(Nest { depth: nest.depth - 1, ..nest }));
    }

    fn statement(&mut self, nest: Nest) {
        let uniform = self.random.u8(..5) < 2;
        let inside = Nest { is_uniform: nest.is_uniform && uniform, ..nest };
        match self.random.usize(if nest.depth > 0 { 0..24 } else { 10..24 }) {
            0..=2 => {
                let condition = self.condition(nest, uniform, 1);
                self.line(nest, &format!("if ({condition}) {{"));
                self.block(inside);
                if self.random.bool() {
                    self.line(nest, "} else {");
                    self.block(inside);
                }
                self.line(nest, "}");
            }
            3..=6 => self.repeat(nest),
            7 => {
                let value = self.integer(nest, uniform, 1);
                self.line(nest, &format!("switch ({value} % 5) {{"));
                for label in ["case 1:", "default:", "case 3: case 4:"] {
                    self.line(nest, &format!("{label} {{"));
                    self.block(inside);
                    let end = self.pick(&["} break;", "} break;", "}"]);
                    self.line(nest, end);
                }
                self.line(nest, "}");
            }
            8 | 9 if nest.is_uniform && !nest.is_reading => {
                self.line(nest, "SYNC; {");
                self.block(Nest { is_reading: true, leaving: None, ..nest });
                self.line(nest, "} SYNC;");
            }
            10 | 11 if let Some(together) = nest.leaving.filter(|&together| nest.is_uniform || !together) => {
                let (condition, jump) =
                    (self.condition(nest, together || uniform, 1), self.pick(&["break", "continue"]));
                // In a switch, `break` leaves only that: the flow stays as uniform as it would have.
                self.line(nest, &format!("if ({condition}) {jump};"));
            }
            12 if nest.may_return => {
                let condition = self.condition(nest, uniform, 1);
                self.line(nest, &format!("if ({condition}) return;"));
            }
            12..=14 if nest.is_uniform => {
                let line = self.together(nest);
                self.line(nest, &line);
            }
            15 | 16 => {
                let line = self.output(nest);
                self.line(nest, &line);
            }
            _ => {
                let line = self.assignment(nest);
                self.line(nest, &line);
            }
        }
    }

    fn repeat(&mut self, nest: Nest) {
        let uniform = self.random.u8(..5) < 3;
        let together = nest.is_uniform && uniform && self.random.u8(..4) > 0;
        let (name, bound) = (format!("k{}", self.counters.len()), self.integer(nest, uniform, 1));
        let rounds = self.random.u32(1..5);
        let head = match self.random.usize(if uniform { 0..5 } else { 2..7 }) {
            0 => format!("for (int {name} = 0; {name} < {rounds}; {name}++) {{"),
            1 => format!("for (uint {name} = {}; {name} > 0; {name} >>= 1) {{", 2 * rounds),
            2 => format!("for (int {name} = {bound} % 5; {name} > 0; {name}--) {{"),
            3 => format!("for (uint {name} = 0; {name} < {bound} % 5; {name}++) {{"),
            4 => format!("for (uint {name} = 0; {name} < 4 && {}; {name}++) {{", self.condition(nest, uniform, 1)),
            5 => format!("for (uint {name} = lid; {name} < 2 * ls + {rounds}; {name} += ls + 1) {{"),
            _ => format!("for (int {name} = gid; {name} < (int)n; {name} += ITEMS / 2 + 1) {{"),
        };
        self.line(nest, &head);
        self.counters.push((name, together));
        self.block(Nest { is_uniform: together, leaving: Some(together), ..nest });
        self.counters.pop();
        self.line(nest, "}");
    }

    /// Something that only a whole group may do.
    fn together(&mut self, nest: Nest) -> String {
        let (target, value) = (self.pick(&["v0", "v1", "v2", "v3"]), self.integer(nest, false, 1));
        let (group, other) =
            (if self.has_sub_groups && self.random.bool() { "sub" } else { "work" }, self.leaf(nest, false));
        match self.random.usize(if self.has_collectives { 0..10 } else { 0..7 }) {
            0..=2 => {
                format!("{} {}= {};", self.pick(&["u0", "u1"]), self.pick(&["", "+", "^"]), self.integer(nest, true, 2))
            }
            3 => "SYNC;".to_owned(),
            4 | 5 => format!("{target} += pass(spare, lid, ls, {value}, {other});"),
            6 => format!("{} ^= total(spare, lid, ls, {value});", self.pick(&["u1", "v2"])),
            7 => format!("{target} += {group}_group_{}({value} & 1) != 0;", self.pick(&["any", "all"])),
            _ => {
                let mode = self.pick(&["reduce", "scan_inclusive", "scan_exclusive"]);
                format!("{target} += {group}_group_{mode}_{}({value});", self.pick(&["add", "min", "max"]))
            }
        }
    }

    fn output(&mut self, nest: Nest) -> String {
        let (value, start) = (self.integer(nest, false, 2), self.reserve(4 * self.items));
        match self.random.usize(..10) {
            0 | 1 => format!("out[{start} + gid] = out[{start} + gid] * 31 + {value};"),
            2 => format!("out[{start} + ITEMS - gid] = {value};"),
            3 => format!("out[{start} + gid * 3 + {} % 3] += {value};", self.leaf(nest, false)),
            4 => format!("((global {} *)(out + {start}))[gid] = {value};", self.pick(&["uchar", "short", "ulong"])),
            5 => format!("((global uint4 *)(out + {start}))[gid] += q0 ^ {value};"),
            6 => format!("vstore3(q0.wzy + {value}, gid, out + {start});"),
            7 => format!("if (lid == {} % ls) out[{start} + group] += {value};", self.random.u8(..40)),
            _ => {
                let (function, uniform) = (self.pick(&["add", "xor", "max", "or"]), self.random.bool());
                format!("atomic_{function}(out + {start} + {} % 4, {value});", self.leaf(nest, uniform))
            }
        }
    }

    fn assignment(&mut self, nest: Nest) -> String {
        let (uniform, operator) = (self.random.u8(..5) == 0, self.pick(&["=", "+=", "^="]));
        let (value, float) = (self.integer(nest, uniform, 3), self.float(nest, 2));
        let uniform = self.random.u8(..3) == 0;
        let index = self.integer(nest, uniform, 1);
        match self.random.usize(..22) {
            0..=2 => format!("p0[{index} % LENGTH] {operator} {value};"),
            3 => format!("p1[{index} % 3] = {float};"),
            4 => format!("p2[{index} % 2].{} {operator} {value};", self.pick(&["a", "b[1]", "b[lid % 3]"])),
            5 => format!("p2[{index} % 2] = (Item){{{value}, {{1, c0}}, (float2)({float})}};"),
            6 => format!("p2[{index} % 2] = p2[{value} % 2];"),
            7 => format!("stir({} ? &v2 : p0 + {index} % LENGTH, {value});", self.condition(nest, false, 0)),
            8 => format!("((uchar *)p0)[{index} % sizeof p0] = {value};"),
            9 => format!("{} {operator} {value};", self.pick(&["c0", "s0", "q0.z"])),
            10 => format!("w0 = w0 * {value} + (int){index};"),
            11 => format!(
                "q0 = {} + {value};",
                self.pick(&["q0.yzwx", "vload4(gid, in + 1)", "q0 * q0", "(q0 > 9u ? q0 : ~q0)"])
            ),
            12 => format!("g0 = g0.zxy * {float} + f1;"),
            13 | 14 => format!("{} = {float};", self.pick(&["f0", "f1", "g0.y"])),
            15 | 16 if !nest.is_reading => format!("shared[lid] {operator} {value};"),
            _ => format!("{} {operator} {value};", self.pick(&["v0", "v1", "v2", "v3"])),
        }
    }
}
