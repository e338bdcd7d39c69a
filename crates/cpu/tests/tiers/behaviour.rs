//! What the interpreter cannot judge: undefined cases, limits, and the change of tiers.

use oxcl_cpu::{Arg, Config, Isa, Launch, Tier};
use oxcl_ir::NdRange;

use crate::{CONFIGS, build, case, run, with_launch};

const AUTOMATIC: Config = Config { tier: None, ..CONFIGS[0].1 };
const OPTIMISED: Config = Config { tier: Some(Tier::Optimised), ..AUTOMATIC };

fn words(statements: &str, range: NdRange, config: Config) -> Vec<u32> {
    let case = case(statements, range);
    let results = run(&build(case.compile().unwrap(), config).unwrap(), &case.range, &case.arguments, 0).unwrap();
    results.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn explanation(statements: &str) -> String {
    let case = case(statements, NdRange::new(&[256], &[64]));
    let kernel = build(case.compile().unwrap(), OPTIMISED).unwrap();
    run(&kernel, &case.range, &case.arguments, 0).unwrap();
    kernel.explain(&|_| None)
}

#[test]
fn undefined_arithmetic_and_approximations_give_the_same_bits_in_both_tiers() {
    let statements = "int a = i & 1 ? INT_MIN : in[i], b = i % 3 - 1; float f = as_float(in[i]), g = fabs(f);
         if (isnan(f)) f = g = 0;
         vstore8((uint8)(a / b, (uint)a % b, (long)a * a % b, (int)f, (uint)f, (ulong)f, as_uint(rsqrt(g)),
                         as_uint(exp(log(g) * 0.5f) + 3 * sin(fmin(g, 1e30f)))), i, out);";
    for (_, config) in &CONFIGS[1..] {
        let [first, second] = [Some(Tier::First), config.tier]
            .map(|tier| words(statements, NdRange::new(&[256], &[64]), Config { tier, ..*config }));
        assert!(first == second, "{:?}", first.iter().zip(&second).position(|(a, b)| a != b));
    }
}

#[test]
fn large_private_arrays_survive_a_barrier() {
    let statements = "uint a[100000]; for (int j = 0; j < 100000; j++) a[j] = i + j;
         barrier(CLK_LOCAL_MEM_FENCE); out[i] = a[99999 - n];";
    for (_, config) in CONFIGS {
        assert!(words(statements, NdRange::new(&[32], &[16]), config)[..32].iter().copied().eq(99962..99994));
    }
}

#[test]
fn many_conditional_barriers_compile() {
    let step = |k: u32| format!("if (n > {k}) {{ x += {k}; barrier(CLK_LOCAL_MEM_FENCE); }}\n");
    let statements = format!("uint x = i; {} out[i] = x;", (0..120).map(step).collect::<String>());
    for (_, config) in &CONFIGS[..2] {
        assert_eq!(words(&statements, NdRange::new(&[32], &[32]), *config)[31], 31 + (0..37).sum::<u32>());
    }
}

#[test]
fn a_lock_is_taken_by_one_work_item_at_a_time() {
    let statements = "while (atomic_cmpxchg(out, 0, 1)) {} ((volatile global uint *)out)[1] += 1; atomic_xchg(out, 0);";
    for (_, config) in CONFIGS {
        assert_eq!(words(statements, NdRange::new(&[256], &[64]), config)[..2], [0, 256]);
    }
}

#[test]
#[allow(unsafe_code)]
fn idle_lanes_and_gaps_touch_no_memory() {
    const PAGE: usize = 4096;
    let mut pages = memmap2::MmapMut::map_anon(2 * PAGE).unwrap();
    // SAFETY: the second page is ours, and nothing here reads it.
    assert_eq!(unsafe { libc::mprotect(pages[PAGE..].as_mut_ptr().cast(), PAGE, libc::PROT_NONE) }, 0);
    // With 37 work-items, the last word before the page is the last one that the kernel may touch.
    let start = pages[PAGE - 4 * 145..].as_mut_ptr();
    let source = case(
        "if (i < n) out[4 * i] = in[4 * i] + in[108 + i] * 0 + in[i * i < 0 ? 999 : i] * 0 + 1;",
        NdRange::new(&[1], &[1]),
    );
    for (_, config) in CONFIGS {
        let args = &[Arg::Pointer(start), Arg::Pointer(start), Arg::Value(&37_u32.to_le_bytes())];
        let launch = Launch {
            dims: 1,
            offset: [0; 3],
            global: [256, 1, 1],
            local: None,
            args,
            largest_buffer: 0,
            default_queue: 0,
        };
        // SAFETY: the kernel stays within the first page.
        unsafe { build(source.compile().unwrap(), config).unwrap().run(&launch) }.unwrap();
    }
    assert_eq!(pages[PAGE - 4], 3);
}

#[test]
fn a_hot_kernel_moves_up_with_the_same_results() {
    let statements = "float x = i; for (int j = 0; j < 3000; j++) x = x * 0.99f + rsqrt(x + 1); out[i] = as_uint(x);";
    let case = case(statements, NdRange::new(&[4096], &[64]));
    let kernel = build(case.compile().unwrap(), AUTOMATIC).unwrap();
    let before = run(&kernel, &case.range, &case.arguments, 0);
    // This waits for the code, if it was asked for.
    assert!(kernel.explain(&|_| None).contains("work-items wide"));
    assert!(run(&kernel, &case.range, &case.arguments, 0) == before);
    let text = kernel.explain(&|_| None);
    assert!(text.contains("first tier: ") && !text.contains("optimising tier: 0 "), "{text}");
}

#[test]
fn a_timed_launch_waits_for_the_optimising_tier_once_the_kernel_is_hot() {
    let case = case("if (i < n) out[i] = get_local_id(0);", NdRange::new(&[256], &[64]));
    let kernel = build(case.compile().unwrap(), AUTOMATIC).unwrap();
    let time = |range: NdRange| {
        let prepare = |launch: &Launch<'_>| {
            kernel.prepare_for_timing(launch);
            Ok(())
        };
        with_launch(&range, &case.arguments, 0, prepare).unwrap();
        run(&kernel, &range, &case.arguments, 0).unwrap();
        kernel.explain(&|_| None).rsplit(" ran in ").next().unwrap().to_owned()
    };
    assert!(time(NdRange::new(&[256], &[64])).contains("first tier: "));
    time(NdRange::new(&[1 << 20], &[64]));
    let text = time(NdRange::new(&[256], &[32]));
    assert!(text.contains("optimising tier: 8 ") && !text.contains("first tier"), "{text}");
}

#[test]
fn a_long_chain_of_arithmetic_gets_several_registers_for_each_value() {
    let rounds = "x = (x ^ x >> 7) * 9 + n;".repeat(80);
    let text = explanation(&format!("uint x = in[i]; {rounds} out[i] = x;"));
    let width = if Isa::detect() == Isa::Avx512 { 64 } else { 32 };
    assert!(text.contains(&format!(" {width} work-items wide")), "{text}");
}

#[test]
fn many_chains_of_arithmetic_are_not_widened_into_spills() {
    let rounds = "x = x * y + x; y = y * x + y;".repeat(20);
    let text = explanation(&format!(
        "uint8 x = vload8(i, in), y = i; {rounds} out[i] = as_uint(dot(as_float4(y.lo), as_float4(y.hi)));"
    ));
    let width = if Isa::detect() == Isa::Avx512 { 16 } else { 8 };
    assert!(text.contains(&format!(" {width} work-items wide")), "{text}");
}

#[test]
fn a_loop_that_waits_on_divisions_is_widened_even_into_spills() {
    let text = explanation(
        "double x = in[i], y = in[i + 1], u = 0, v = 1;
         for (int j = 0; j < n; j++) { double r = 1 / sqrt(x * x + y * y); u -= r * x; v -= r * y; x += u; y += v; }
         out[i] = x + y;",
    );
    let width = if Isa::detect() == Isa::Avx512 { 32 } else { 16 };
    assert!(text.contains(&format!(" {width} work-items wide")), "{text}");
}

#[test]
fn only_reads_that_are_far_apart_count_as_a_flood() {
    let width_of = |step: u32| {
        let reads: String = (0..9).map(|index| format!(" + in[i + {}]", index * step)).collect();
        let text = explanation(&format!("out[i] = get_local_id(0) {reads};"));
        text.split(" work-items wide").next().unwrap().rsplit(' ').next().unwrap().parse::<u32>().unwrap()
    };
    let natural = Isa::detect().vector_bytes() / 4;
    assert_eq!([1, 256].map(width_of), [2 * natural, natural]);
}

#[test]
fn a_group_may_wait_for_an_earlier_one() {
    let statements = "volatile global uint *done = out + get_group_id(0);
         if (get_local_id(0) == 0) { while (i && !atomic_or(done - 1, 0)) {} atomic_xchg(done, 1); }";
    for (_, config) in CONFIGS {
        assert_eq!(words(statements, NdRange::new(&[4096], &[16]), config)[..256], [1; 256]);
    }
}

#[test]
fn a_guarded_contiguous_access_is_no_gather() {
    let text = explanation("uint u = get_global_id(0); if (i < n) out[i] = in[u + n] + in[2 * i + 1];");
    assert!(text.contains("work-items wide") && !text.contains("gather") && !text.contains("scatter"), "{text}");
    assert!(explanation("out[i] = in[in[i] & 255] * 3 / n;").contains(": gather\n"));
}

#[test]
fn a_kernel_that_only_chases_pointers_stays_scalar() {
    let text =
        explanation("uint at = i; for (uint j = in[i] & 7; j > 0; j--) at = in[in[at] & 255] & 255; out[i] = at;");
    assert!(text.contains("scalar, because gathers"), "{text}");
}

#[test]
fn recursion_and_missing_functions_are_refused() {
    let refusal =
        |statements: &str| build(case(statements, NdRange::new(&[1], &[1])).compile().unwrap(), AUTOMATIC).err();
    assert!(
        refusal("int f(int); *out = f(n); } int f(int x) { return x ? f(x / 2) : 1;").unwrap().contains("recursion")
    );
    assert_eq!(refusal("int f(int); *out = f(n);").unwrap(), "'f' is called, but never defined");
}
