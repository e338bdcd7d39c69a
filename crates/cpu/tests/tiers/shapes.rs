//! Kernels that aim at one rule of the vectoriser each, over ranges of whole and of partial vectors.

use oxcl_ir::NdRange;

use crate::{CONFIGS, build, case, run};

fn agree(statements: &str) {
    let offset = NdRange { offset: [5, 0, 0], ..NdRange::new(&[150], &[40]) };
    for (range, largest_buffer) in [(NdRange::new(&[256], &[64]), 0), (offset, 0), (offset, u64::MAX)] {
        let case = case(statements, range);
        let module = case.compile().unwrap();
        let expected = case.interpret(&module).unwrap();
        // The first tier and the widest vectors take every range, and the narrower ones the first.
        for (name, config) in &CONFIGS[..if range == offset { 2 } else { 3 }] {
            let results = run(&build(module.clone(), *config).unwrap(), &case.range, &case.arguments, largest_buffer);
            oxcl_random::compare(name, &results.unwrap(), &expected).unwrap();
        }
    }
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
