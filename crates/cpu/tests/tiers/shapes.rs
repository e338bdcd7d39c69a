//! Kernels that aim at one rule of the vectoriser each, over ranges of whole and of partial vectors.

use oxcl_cpu::Config;
use oxcl_ir::{Argument, NdRange};
use oxcl_random::Case;

use crate::{CONFIGS, build, case, run};

fn agree_on(statements: &str, range: NdRange, largest_buffer: u64, configs: &[(&str, Config)]) {
    case_agrees(&case(statements, range), largest_buffer, configs);
}

fn case_agrees(case: &Case, largest_buffer: u64, configs: &[(&str, Config)]) {
    let module = case.compile().unwrap();
    let expected = case.interpret(&module).unwrap();
    for (name, config) in configs {
        let results = run(&build(module.clone(), *config).unwrap(), &case.range, &case.arguments, largest_buffer);
        oxcl_random::compare(name, &results.unwrap(), &expected).unwrap();
    }
}

fn agree(statements: &str) {
    let ragged = NdRange { offset: [5, 0, 0], ..NdRange::new(&[150], &[40]) };
    agree_on(statements, NdRange::new(&[256], &[64]), 0, &CONFIGS);
    agree_on(statements, ragged, 0, &CONFIGS[..2]);
    agree_on(statements, ragged, u64::MAX, &CONFIGS[1..2]);
}

#[test]
fn records_with_and_without_gaps() {
    agree(
        "uint4 q = ((global const uint4 *)in)[i]; uint3 t = vload3(i, in); uchar2 c = ((global const uchar2 *)in)[i];
         if (q.x & 1) vstore3(t.zxy + q.yzw, i, out);
         if (i != n) ((global uint4 *)out)[256 + i].yw = (uint2)(c.y, in[7 * i + 2]);
         ((global uint8 *)out)[256 + i] = ((global const uint8 *)in)[i].s76543210 + in[16 * i];",
    );
}

#[test]
fn indices_that_wrap_in_idle_lanes() {
    agree(
        "uint before = i - 3; uchar byte = i + 250;
         if (i >= 3) out[before] = in[before] + in[byte] + in[300 - i] + in[(size_t)before * 2 + n];
         if (in[i] & 2) out[700 - i] = i;",
    );
}

#[test]
fn addresses_that_may_turn_out_consecutive_or_equal() {
    agree(
        "out[i / n * n + i % n] = in[i / n] + in[i * (n - 36)] + in[clamp(i - 2, 0, 99)] + in[i & 15] + in[i >> 4];
         ((global uint2 *)out)[300 + (i ^ (n & 32))] = ((global const uint2 *)in)[i % n];",
    );
}

#[test]
fn gathers_of_whole_records() {
    agree(
        "uint4 q = ((global const uint4 *)in)[in[i] % 500]; uint2 p = ((global const uint2 *)in)[q.x % 500];
         if (q.y & 1) q += ((global const uint4 *)in)[q.y & 1 ? p.x % 500 : 1 << 26];
         if (q.z & 3) ((global uint4 *)out)[i * 7 % 256] = q + p.y;",
    );
}

#[test]
fn more_chains_of_arithmetic_than_registers() {
    let rounds = "x = (x << 7 | x >> 25) * 9 + y; y = (y ^ y >> 3) + x;".repeat(24);
    for ty in ["uint8", "uint16"] {
        agree(&format!("{ty} x = ((global const {ty} *)in)[i], y = i; {rounds} ((global {ty} *)out)[i] = y;"));
    }
}

#[test]
fn chains_that_start_together_meet_at_the_end_or_go_round_a_loop() {
    let rounds = "x = x * y + 3; y = y * x + x;".repeat(12);
    let sum = "uint4 t = y.lo.lo + y.lo.hi + y.hi.lo + y.hi.hi; out[i] = t.x + t.y + t.z + t.w;";
    for ty in ["uint16", "ulong16"] {
        let start = format!("{ty} x = convert_{ty}(vload16(i % 8, in)), y = in[i] * 5;");
        for middle in [
            rounds.clone(),
            format!("for (int j = 0; j < n; j++) {{ {rounds} }}"),
            format!("{rounds} x = x.sfedcba9876543210; out[300 + i] = x.s3; {rounds}"),
        ] {
            agree(&format!("{start} {middle} {{ uint16 z = convert_uint16(y), y = z; {sum} }}"));
        }
    }
}

#[test]
fn masks_that_are_full_in_some_vectors() {
    for ty in ["uchar", "ushort", "uint", "ulong"] {
        agree(&format!(
            "global {ty} *to = (global {ty} *)out; global const {ty} *from = (global const {ty} *)in;
             if (i != n && i < 140) {{
                 to[i] = from[i] + from[400 - i];
                 to[600 - i] = i;
                 vstore3(vload3(i, from).zxy, i, to + 700);
             }}"
        ));
    }
}

#[test]
fn division_by_varying_numbers() {
    agree(
        "uint a = in[i], b = in[i + 1] >> i % 32 | 1; ulong wide = i < 100 ? a >> 1 : (ulong)a << 20;
         vstore8((uint8)(a / b, a % b, (int)a / (int)b, (int)a % -(int)b, (ushort)a / (ushort)b, wide / b, wide % b,
                         ((char2)(a) / (char2)(b & 63)).y), i, out);",
    );
}

#[test]
fn values_that_leave_loops_in_different_trips() {
    agree(
        "uint last = 0, trips = 0;
         for (int j = 0; j < 5; j++) {
             int k = 0;
             for (; k < n; k++) { last = j * 100 + k; if (in[i + k] % 11 == j) break; if (in[i + k] % 97 == 0) goto done; }
             trips += k;
             if (j == n - 34) break;
         }
         done: out[i] = last * 1000 + trips;",
    );
}

#[test]
fn private_arrays_of_mixed_sizes() {
    agree(
        "union { ulong l[4]; uint w[8]; uchar b[32]; } u; uint a[9], b[9], *p = in[i] & 1 ? a : b;
         for (int j = 0; j < n - 29; j++) u.w[j] = a[j] = b[j + 1] = in[i + j];
         u.b[n - 30] = u.b[in[i] % 32]; p[3] = 7;
         out[i] = (u.l[n - 37] >> 30) + u.w[i % 8] + a[3] - b[3] + p[1 + i % 7];",
    );
}

#[test]
fn atomics_on_one_address_and_on_many() {
    agree(
        "if (in[i] & 1) out[100 + atomic_add(out, 2)] = 1;
         atomic_max((global int *)out + 1, in[i]); atomic_xor(out + 2, in[i]); atomic_sub(out + 3, i);
         atomic_add(out + 10 + in[i] % 7, i);",
    );
}

#[test]
fn a_barrier_that_only_looks_divergent() {
    agree(
        "local uint ring[64]; uint me = get_local_id(0), sum = 0; ring[me] = in[i];
         for (uint trip = 0; trip < 3 + me; trip++) {
             sum += trip;
             if (trip < 3) { barrier(CLK_LOCAL_MEM_FENCE); sum += ring[(me + trip) % get_local_size(0)]; }
         }
         out[i] = sum;",
    );
}

#[test]
fn sub_groups_that_go_their_own_ways() {
    agree(
        "uint x = in[i];
         for (uint j = 0; j <= get_sub_group_id(); j++) x = sub_group_scan_inclusive_add(x) ^ sub_group_broadcast(x, 1);
         out[i] = work_group_scan_exclusive_add(x) + as_uint(work_group_reduce_max((float)x));",
    );
}

#[test]
fn narrow_work_groups_keep_their_ids_when_merged() {
    let statements = "out[get_global_linear_id()] = get_local_id(0) + 4 * get_local_id(1) + 16 * get_group_id(0)
         + 4096 * get_group_id(1) + (get_num_groups(0) << 16) + (get_local_size(n - 36) << 24) + (get_local_linear_id() << 28);";
    for local in [[1, 1], [3, 2]] {
        agree_on(statements, NdRange { offset: [7, 2, 0], ..NdRange::new(&[99, 4], &local) }, 0, &CONFIGS[..2]);
    }
}

#[test]
fn bytes_and_columns() {
    agree(
        "global const uchar *bytes = (global const uchar *)in + n;
         ((global uchar *)out)[i * 7 % 256] = bytes[in[i] % 999] + bytes[i * 21] + ((global const short *)in)[in[i] % 999];
         if (in[i] & 8 || i < 64) out[100 + i] = in[i * 13];
         if (in[i] & 4) out[400 + i * 11] += in[i * 12 + 1];",
    );
}

#[test]
fn own_vectors_in_a_kernel_that_stays_scalar() {
    let statements = "uint16 v = vload16(i, in); float4 f = convert_float4(v.lo.odd >> 9);
         for (int j = 0; j < n; j++) { v = rotate(v, v.sfedcba9876543210) + (uint16)(v.hi, j, 1, v.s23, as_uint4(f)); f = fmin(f * 1.5f, f.wzyx + j); }
         vstore16(v / (v >> 9 | 1) + as_uint16(as_ulong8(v) > (ulong8)(1L << 63)), i, out);";
    agree_on(statements, NdRange::new(&[3], &[1]), 0, &CONFIGS);
}

#[test]
fn struct_arguments_that_are_read_or_changed() {
    let source = "typedef struct { int n; uint table[3]; } Pair;
        kernel void run(global uint *out, Pair read, Pair changed) {
            volatile int i = get_global_id(0);
            changed.table[i % 3] += i;
            Pair copy = read;
            for (int j = 0; j < read.n; j++) out[i] += read.table[i % 3] * changed.table[j] + copy.table[j];
        }";
    let mut case = Case { source: source.to_owned(), ..case("", NdRange::new(&[256], &[64])) };
    case.arguments[1..].fill(Argument::Value([3_u32, 10, 200, 3000].map(u32::to_le_bytes).concat()));
    case_agrees(&case, 0, &CONFIGS[..2]);
}

#[test]
fn prefetching_for_a_group_that_does_not_exist_is_harmless() {
    let statements = "int x = get_local_id(0), y = get_global_id(1), group = get_group_id(0);
         out[group * 256 + y * 16 + x] = in[i] + y;
         out[1024 + 1536 / (3 - group) + y * 16 + x] = i;
         out[3072 + (group > 2) * 500000000L + y * 48 + i] = x;";
    agree_on(statements, NdRange::new(&[48, 4], &[16, 2]), 0, &CONFIGS);
    let reads = "int group = get_group_id(0), x = get_local_id(0); uint4 sum = in[1536 / (3 - group) + x];
         for (int j = 0; j < 8; j++) sum += vload4((group > 2) * 500000000L + (group * 8 + j) * 16 + x, in);
         vstore4(sum, i, out);";
    agree_on(reads, NdRange::new(&[48], &[16]), 0, &CONFIGS);
    let flood = "int group = get_group_id(0), x = get_local_id(0); uint sum = 0;
         for (int j = 0; j < 9; j++) sum += in[(group > 2) * 500000000L + (group * 9 + j) * 64 + x];
         out[i] = sum;";
    agree_on(flood, NdRange::new(&[192], &[64]), 0, &CONFIGS);
}

#[test]
fn a_truncated_value_stored_under_a_mask_of_one_lane_keeps_its_width() {
    for (narrow, wide) in [("uchar", "uint"), ("ushort", "uint"), ("uint", "ulong")] {
        let statements = format!(
            "global {narrow} *parts = (global {narrow} *)out;
             {wide} value = ({wide})in[i] * in[i + 1] / (n | 1);
             barrier(CLK_GLOBAL_MEM_FENCE);
             parts[8 * i + 1] = value;
             if (get_local_id(0) == 0) parts[512 + i] = value + 1;"
        );
        agree_on(&statements, NdRange::new(&[16], &[8]), 0, &CONFIGS);
    }
    case_agrees(&Case::groups(318), 0, &CONFIGS);
}
