//! Holds the fast paths of the scalar ALU and of memory against the reference. Those of the vector ALU are in `valu`.

use serde_json::json;
use wavestep_code::isa::{WaveSize, scalar};
use wavestep_code::syntax::instruction::text;

use super::valu::{Random, every_isa, fresh_registers, vary};
use super::{isa, run, run_wave64};
use crate::engine::salu::Inline;
use crate::semantics::op::{Op, lower};

#[test]
fn the_scalar_fast_path_agrees_with_the_reference() {
    let mut random = Random(1);
    for isa in every_isa() {
        let samples: Vec<_> = isa
            .samples()
            .filter(|it| it.format().is_scalar_alu() && matches!(lower(isa, it, 0), Op::Scalar(_)))
            .collect();
        let mut tried = 0;
        for sample in samples.iter().flat_map(|sample| [sample; 12]) {
            let instruction = vary(isa, sample, &mut random);
            let Op::Scalar(op) = lower(isa, &instruction, 0) else { continue };
            let Some(inline) = Inline::scalar(&op) else { continue };
            tried += 1;
            let mut plain = fresh_registers(isa);
            for value in &mut plain.scalar[..scalar::COUNT] {
                let any = random.next() as u32;
                *value = random.pick(&[any, any, 0, 1, 31, 32, 0x7fff_ffff, 1 << 31, u32::MAX]);
            }
            plain.scalar[usize::from(scalar::SCC)] &= 1;
            plain.privileged = random.pick(&[false, true]);
            let mut fast = plain.clone();
            assert!(inline.run(&mut fast));
            op.execute(&mut plain);
            assert_eq!((fast.scalar, fast.mode), (plain.scalar, plain.mode), "{}", text(&instruction));
        }
        assert!(tried > 100);
    }
}

/// The registers are few, so that the two instructions often share some.
#[test]
fn a_sum_in_two_instructions_agrees_with_the_reference() {
    let mut random = Random(1);
    for _ in 0..300 {
        let mut half = |mnemonic: &str| {
            let (result, flags) = (random.pick(&["v1", "v2", "v3"]), random.pick(&["vcc_lo", "vcc_lo", "s4", "null"]));
            let first = random.pick(&["v1", "v2", "v3", "s4", "s5", "-1", "0"]);
            format!("{mnemonic} {result}, {flags}, {first}, {}", random.pick(&["v1", "v2", "v3"]))
        };
        let (low, high) = (half("v_add_co_u32"), half("v_add_co_ci_u32_e64"));
        let (carries, first) = (random.pick(&["vcc_lo", "vcc_lo", "s4"]), random.pick(&["s_nop 0", "s_branch second"]));
        let source = format!("{first} / {low} / s_nop 0 / second: {high}, {carries} / {low} / {high}, {carries}");
        let mut registers =
            json!({"exec_lo": random.pick(&[u32::MAX, u32::MAX, 0xf0f1]), "s4": 0x8765_4321u32, "s5": -2});
        for name in ["v1", "v2", "v3"] {
            let mut lane = || [random.next() as u32, 0, 1, u32::MAX][random.next() as usize % 4];
            registers[name] = json!([(); 32].map(|()| lane()));
        }
        run("gfx1100", &source, json!({"registers": registers}));
    }
}

/// A store and a load of each size, as gfx9 and gfx10 spell them and as gfx11 does, and the data registers.
type Size = ([&'static str; 2], [&'static str; 2], &'static str);

const SIZES: [Size; 8] = [
    (["byte", "ubyte"], ["b8", "u8"], "v4"),
    (["short", "sshort"], ["b16", "i16"], "v4"),
    (["short_d16_hi", "short_d16_hi"], ["d16_hi_b16", "d16_hi_b16"], "v4"),
    (["dword", "dword"], ["b32", "b32"], "v4"),
    (["dword", "dword"], ["b32", "b32"], "v2"),
    (["dwordx2", "dwordx2"], ["b64", "b64"], "v[4:5]"),
    (["dwordx3", "dwordx3"], ["b96", "b96"], "v[4:6]"),
    (["dwordx4", "dwordx4"], ["b128", "b128"], "v[4:7]"),
];

fn store_and_load(has_new_names: bool, sizes: &[Size], random: &mut Random) -> String {
    let (old, new, data) = random.pick(sizes);
    let ([store, load], [write, write2, read, read2]) = match has_new_names {
        true => (new, ["store", "store_2addr", "load", "load_2addr"]),
        false => (old, ["write", "write2", "read", "read2"]),
    };
    match random.next() % 12 {
        0 => format!("global_store_{store} v2, {data}, s[8:9] offset:4 / global_load_{load} {data}, v2, s[8:9]"),
        1 => format!("global_store_{store} v[2:3], {data}, off / global_load_{load} {data}, v[2:3], off offset:-4"),
        2 => format!("scratch_store_{store} v2, {data}, off offset:4 / scratch_load_{load} {data}, v2, off"),
        3 | 4 => format!("flat_store_{store} v[2:3], {data} offset:4 / flat_load_{load} {data}, v[2:3]"),
        5..8 => format!(
            "buffer_store_{store} {data}, v2, s[8:11], s12 offen / buffer_load_{load} {data}, v2, s[8:11], s13 offen"
        ),
        8 => format!("ds_{write}_b32 v2, v4 offset:8 / ds_{read}_b32 v2, v2"),
        9 => format!("ds_{write}_b128 v2, v[4:7] / ds_{read}_b128 v[2:5], v2 offset:16"),
        10 => format!("ds_{write2}_b32 v2, v4, v5 offset1:40 / ds_{read2}_b32 v[4:5], v2 offset0:41 offset1:1"),
        _ => format!("ds_{write2}_b64 v2, v[4:5], v[6:7] offset1:1 / ds_{read}_b96 v[4:6], v2 offset:4"),
    }
}

/// `run` compares the registers, the memory and the records.
#[test]
fn whole_wave_loads_and_stores_agree_with_the_reference() {
    let mut random = Random(1);
    for target in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200", "gfx1250"].repeat(280) {
        let has_new_names = isa(target).family().generation() >= 11;
        let is_wave64 = target != "gfx1250" && random.pick(&[false, true]) || isa(target).wave() == WaveSize::Wave64;
        let first: u32 = random.pick(&[0, 0, 1, 8, 3900, 16_300, 29_900, 39_900, 4u32.wrapping_neg()]);
        // Every other run of lanes lies further on by the gap.
        let (step, run_lanes) = (random.pick(&[0, 1, 2, 4, 4, 4, 4, 8, 16, 16, 600]), random.pick(&[4, 8, 16, 16]));
        // One case in three is of the kind that the handlers take: single dwords, one after the other.
        let is_regular = random.pick(&[true, false, false]);
        let (step, run_lanes) = if is_regular { (4, 16) } else { (step, run_lanes) };
        let (gap, upper_half) = (random.pick(&[0, 0, 0, 2, 64, 16_384, 1 << 31]), random.pick(&[32 * step, 256]));
        let lanes = |value: &dyn Fn(u32) -> u32| (0..if is_wave64 { 64 } else { 32 }).map(value).collect::<Vec<_>>();
        let offset = |lane| first.wrapping_add(lane % 32 * step + lane / run_lanes % 2 * gap + lane / 32 * upper_half);
        // The upper half of a flat address: LDS, scratch, or the buffer.
        let high = random.pick(&[0x2000_0000, 0x1000_0000, 0x7000, 0x7000]);
        let registers = json!({
            "exec": format!("{:#x}", random.pick(&[u64::MAX, u64::MAX, u64::MAX, 0xf0f0_1234_8000_0001, 0xfff, 2, 0])),
            "s[8:9]": {"buffer": "x"}, "s10": if target == "gfx1250" { 30_000 >> 7 } else { 30_000 },
            "s11": if target == "gfx1250" { 0 } else { 0x3102_0000 }, "s12": 4,
            "v1": lanes(&offset), "v3": high,
            "v4": lanes(&|lane| lane * 0x0101_0305), "v5": lanes(&|lane| !lane), "v7": 7,
        });
        // A page is the wave's own, and a scalar load knows its region, only from the second time on.
        let source = format!(
            "again: / v_not_b32 v4, v4 / v_mov_b32 v2, v1 / {} s[16:19], s[8:9], s0 / {} / \
             s_add_u32 s0, s0, 4 / s_cmp_lt_u32 s0, 12 / s_cbranch_scc1 again",
            if has_new_names { "s_load_b128" } else { "s_load_dwordx4" },
            store_and_load(has_new_names, if is_regular { &SIZES[3..5] } else { &SIZES }, &mut random)
        );
        let launch = json!({"buffers": [{"name": "x", "count": 10_000, "init": "random"}], "registers": registers, "trap": {"handler": "none"}});
        if is_wave64 {
            run_wave64(target, &source, launch)
        } else {
            run(target, &source, launch)
        };
    }
}
