//! Scalar, global, flat, scratch and LDS instructions. Memory starts with byte N holding N: see `check_table`.

use serde_json::json;

use super::{check_table, register, run, run_wave64};
use crate::observe::inspect::Location;
use crate::runtime::events::{EventKind, Status};
use crate::state::trap::Cause;

#[test]
fn scalar_memory() {
    check_table(
        "
        s_load_dwordx2 s[4:5], s[8:9], s10          | s8=0x1000 s10=6 | s[4:5]=0x0b0a0908_07060504
        s_load_dwordx16 s[16:31], s[8:9], 0         | s8=0x1000 | s16=0x03020100 s31=0x3f3e3d3c
        [gfx700] s_load_dword s4, s[8:9], 1         | s8=0x1000 | s4=0x07060504
        [gfx900 gfx1200] s_load_dword s4, s[8:9], s10 offset:-4 | s8=0x1000 s10=8 | s4=0x07060504
        # Each part of the address loses its low bits by itself.
        s_load_dword s4, s[8:9], s10                | s8=0x1003 s10=7 | s4=0x07060504
        [gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1150 gfx1200 gfx1250]
            s_load_dword s4, s[8:9], s10 offset:2 | s8=0x1002 s10=2 | s4=0x03020100
        [gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1150 gfx1200 gfx1250]
            s_load_dword s4, s[8:9], s10 offset:-1 | s8=0x1000 s10=11 | s4=0x07060504
        s_load_u16 s4, s[8:9], s10 offset:3         | s8=0x1001 s10=1 | s4=0x0302
        s_load_u8 s4, s[8:9], s10 offset:3          | s8=0x1001 s10=1 | s4=5
        s_store_dword s4, s[8:9], s10               | s8=0x1002 s10=2 s4=9 | m@0=9 m@4=0x07060504
        [gfx900 gfx1200] s_buffer_load_dword s4, s[8:11], s12 offset:2 | s8=0x1003 s10=64 s12=6 | s4=0x07060504
        s_load_b96 s[4:6], s[8:9], 0                | s8=0x1000 s7=1 | s6=0x0b0a0908 s7=1
        s_load_i8 s4, s[8:9], 0x81                  | s8=0x1000 | s4=0xffffff81
        s_load_u16 s4, s[8:9], 0x82                 | s8=0x1000 | s4=0x8382
        [gfx1250] s_load_b64 s[4:5], s[8:9], s10 offset:0 scale_offset | s8=0x1000 s10=2 | s4=0x13121110
        s_store_dwordx2 s[4:5], s[8:9], 8           | s8=0x1000 s4=1 s5=2 | m@8=1 m@12=2
        s_scratch_load_dword s4, s[8:9], s10        | s8=0x1000 s10=1 | s4=0x43424140
        s_atomic_add s4, s[8:9], 0 glc              | s8=0x1000 s4=1 | s4=0x03020100 m@0=0x03020101
        s_atomic_swap_x2 s[4:5], s[8:9], 0          | s8=0x1000 s4=1 s5=2 | s4=1 m@0=1 m@4=2
        s_atomic_cmpswap s[4:5], s[8:9], 0 glc      | s8=0x1000 s4=9 s5=0x03020100 | s4=0x03020100 m@0=9
        ",
    );
}

#[test]
fn global_and_flat() {
    check_table(
        "
        flat_load_dword v1, v[2:3]                  | v2*4=0x1000 | v1.0=0x03020100 v1.31=0x7f7e7d7c
        flat_load_dwordx3 v[2:4], v[2:3]            | v2=0x1001 | v2=0x04030201 v4=0x0c0b0a09
        flat_load_dwordx4 v[4:7], v[2:3]            | v2*8=0x1000 v4=7 exec=2 | v4.0=7 v4.1=0x0b0a0908 v7.1=0x17161514
        flat_load_sbyte v1, v[2:3]                  | v2=0x1080 | v1=0xffffff80
        flat_load_ushort v1, v[2:3]                 | v2=0x1080 | v1=0x8180
        flat_store_short v[2:3], v1                 | v2=0x1001 v1=0x1234abcd | m@0=0x03abcd00
        flat_store_dwordx2 v[2:3], v[4:5]           | v2*8=0x1000 v4*1=0 v5=9 | m@8=1 m@12=9
        # Of lanes that store to one address, the highest wins.
        flat_store_dword v[2:3], v1                 | v2=0x1000 v1*1=0 exec=7 | m@0=2
        global_load_dword v1, v2, s[8:9] offset:-4  | s8=0x1000 v2=8 | v1=0x07060504
        [gfx1250] global_load_b32 v1, v2, s[8:9]    | s8=0x1008 v2=-4 | v1=0x07060504
        [gfx1250] global_load_b64 v[4:5], v2, s[8:9] scale_offset | s8=0x1000 v2=2 | v4=0x13121110
        [gfx900 gfx1100] global_load_short_d16_hi v1, v[2:3], off | v2=0x1002 v1=0x11112222 | v1=0x03022222
        [gfx900 gfx1200] global_load_sbyte_d16 v1, v[2:3], off    | v2=0x1080 v1=0x11112222 | v1=0x1111ff80
        [gfx942] global_load_short_d16_hi v1, v[2:3], off         | v2=0x1002 v1=0x11112222 | v1=0x03020000
        global_store_byte_d16_hi v[2:3], v1, off    | v2=0x1000 v1=0x11223344 | m@0=0x03020122
        global_load_dword_addtid v1, s[8:9] offset:4 | s8=0x1000 | v1.1=0x0b0a0908
        global_load_block v[32:63], v[2:3], off     | v2=0x1000 m0=5 v33=7 | v32=0x03020100 v33=7 v34=0x0b0a0908
        global_store_block v[2:3], v[32:63], off    | v2=0x1000 m0=2 v32=1 v33=7 | m@0=0x03020100 m@4=7
        [gfx90a] global_load_dword a1, v[2:3], off  | v2=0x1000 | a1=0x03020100
        [gfx1250] s_set_vgpr_msb 0x41 / global_load_b32 v1, v[2:3], off | v258=0x1000 | v257=0x03020100
        # The apertures.
        flat_load_dword v1, v[2:3]                  | v2*4=0 v3=0x20000000 m0=-1 | v1.1=0x07060504
        flat_load_dword v1, v[2:3]
            | v2=4 v3=0x20000000 v2.1=0x1008 v3.1=0 m0=-1 | v1.0=0x07060504 v1.1=0x0b0a0908
        [gfx803 gfx942] flat_store_dword v[2:3], v0 / flat_load_dword v1, v[2:3] | v2=8 v3=0x10000000 | v1.0=0 v1.5=5
        [gfx1250] scratch_store_b32 off, v0, off offset:8 / flat_load_b32 v1, v[2:3] | v2=8 v3=0x10300000 | v1.0=3
        ",
    );
}

#[test]
fn scratch_is_private_to_each_lane() {
    check_table(
        "
        scratch_store_dword off, v0, s8 offset:4 / scratch_load_dword v1, v2, off | s8=8 v2=12 | v1.0=0 v1.7=7
        scratch_store_dwordx2 v2, v[4:5], off / scratch_load_dword v1, v2, off offset:2
            | v2*4=0 v4=0x11223344 v5=0x55667788 | v1.9=0x77881122
        [gfx942 gfx1100] scratch_store_dword v2, v0, s8 / scratch_load_ubyte v1, off, off offset:12 | v2=4 s8=8 | v1.3=3
        ",
    );
    let machine = run("gfx1100", "scratch_store_b32 off, v0, off offset:8", json!({}));
    assert_eq!(machine.read(Location::Scratch { wave: 0, lane: 5, offset: 6 }, 4), Some(vec![0, 0, 5, 0]));
    assert_eq!(machine.scratch_place(machine.scratch_address(0, 5, 9).unwrap()), Some((5, 9)));
}

#[test]
fn lds() {
    check_table(
        "
        ds_read_b32 v1, v2 offset:8                 | v2=-4 | v1=0x07060504
        ds_read_b128 v[4:7], v2                     | v2*16=0 | v4.1=0x13121110 v7.1=0x1f1e1d1c
        ds_read_i16 v1, v2                          | v2=0x80 | v1=0xffff8180
        ds_read2_b32 v[2:3], v2 offset0:1 offset1:3 | v2=4 | v2=0x0b0a0908 v3=0x13121110
        ds_read2st64_b64 v[4:7], v2 offset1:1       | v2=8 lds@520=5 | v4=0x0b0a0908 v6=5
        # With equal offsets there is one access, with the first data.
        ds_write2_b32 v2, v4, v5 offset0:1 offset1:1 | v4=1 v5=2 | lds@0=0x03020100 lds@4=1
        ds_write2st64_b64 v2, v[4:5], v[6:7] offset0:1 offset1:1 | v4=1 v5=2 v6=3 v7=4 | lds@512=1 lds@516=2
        ds_wrxchg2_rtn_b32 v[6:7], v2, v4, v5       | exec=1 v4=1 v5=2 | lds@0=1 v6=0x03020100 v7=0x03020100
        ds_write2_b64 v2, v[4:5], v[6:7] offset0:2  | v4=1 v5=2 v6=3 v7=4 | lds@0=3 lds@4=4 lds@16=1 lds@20=2
        ds_write_b8 v2, v1 offset:1                 | v1=0x1ff | lds@0=0x0302ff00
        # Out of range, a load gives 0 and a store is dropped.
        ds_write_b32 v2, v2 / ds_read_b32 v1, v2    | v1=5 v2=0x100000 | v1=0
        [gfx803] ds_read_b32 v1, v2                 | v2*4=0 m0=8 | v1.1=0x07060504 v1.2=0
        ds_read_addtid_b32 v1 offset:4              | m0=8 | v1.1=0x13121110
        ds_write_addtid_b32 v0                      | m0=8 | lds@12=1
        ds_append v1 offset:4                       | m0=4 exec=7 lds@8=10 | v1=10 lds@8=13
        ds_consume v1                               | m0=8 exec=7 lds@8=10 | v1=10 lds@8=7
        # M0 has the address of `lds_direct`, and from bit 16 its type.
        [gfx900] v_mov_b32 v1, src_lds_direct       | m0=0x20004 | v1.9=0x07060504
        [gfx900] v_mov_b32 v1, src_lds_direct       | m0=0x10082 | v1=0x8382
        [gfx900] v_mov_b32 v1, src_lds_direct       | m0=0x40082 | v1=0xffffff82
        ds_add_src2_u32 v2 offset:2                 | exec=1 lds@0=1 lds@8=2 | lds@0=3
        ds_write_src2_b32 v2 offset:0x8000          | exec=1 v2=0xfffe0008 | lds@8=0x07060504
        ",
    );
}

/// AMD's ABI for gfx7 and gfx8 has a kernel set M0 if it "may access LDS via DS or flat operations".
#[test]
fn a_flat_fault_within_lds_names_m0() {
    for (offset, names_m0) in [(8, true), (0x10000, false)] {
        let source = format!("v_mov_b32 v2, {offset} / v_mov_b32 v3, 0x20000000 / flat_load_dword v1, v[2:3]");
        let message = run("gfx803", &source, json!({})).message().unwrap();
        assert_eq!(message.contains("M0 is a further limit"), names_m0, "{message}");
    }
}

#[test]
fn the_first_stepping_cuts_m0_in_addtid() {
    let source = "v_mov_b32 v1, 7 / s_mov_b32 m0, 0x10000 / ds_store_addtid_b32 v1";
    for (stepping, offset) in [("b0", 0x10000), ("a0", 0)] {
        let machine = run("gfx1250", source, json!({"stepping": stepping}));
        let written = |offset| machine.read(Location::Lds { wave: 0, offset }, 1) == Some(vec![7]);
        assert!(written(offset) && !written(0x10000 - offset), "{stepping}");
    }
}

#[test]
fn atomics() {
    check_table(
        "
        # Lanes take effect in order.
        ds_add_rtn_u32 v1, v2, v3                   | lds@0=10 v3=2 exec=7 | v1.0=10 v1.2=14 lds@0=16
        ds_sub_u64 v2, v[4:5]                       | exec=1 lds@0=0 lds@4=1 v4=1 | lds@0=-1 lds@4=0
        ds_rsub_u32 v2, v3                          | exec=1 lds@0=1 v3=5 | lds@0=4
        ds_inc_u32 v2, v3                           | exec=7 lds@0=1 v3=2 | lds@0=1
        ds_dec_u32 v2, v3                           | exec=3 lds@0=1 v3=5 | lds@0=5
        ds_min_i32 v2, v3 / ds_min_u32 v2, v3 offset:4 | lds@0=1 lds@4=1 v3=-1 | lds@0=-1 lds@4=1
        ds_max_i64 v2, v[4:5] / ds_max_u64 v2, v[4:5] offset:8 | v5=-1 | lds@4=0x07060504 lds@12=-1
        ds_and_b32 v2, v3 / ds_or_b32 v2, v4        | lds@0=12 v3=10 v4=1 | lds@0=9
        ds_xor_b32 v2, v3                           | exec=1 lds@0=12 v3=10 | lds@0=6
        ds_mskor_b32 v2, v3, v4                     | lds@0=0xff v3=0xf v4=0x102 | lds@0=0x1f2
        ds_wrap_rtn_b32 v1, v2, v3, v4              | exec=3 lds@0=5 v3=4 v4=10 | v1.1=1 lds@0=11
        ds_wrxchg_rtn_b32 v1, v2, v3                | exec=1 v3=9 | v1=0x03020100 lds@0=9
        ds_wrxchg2_rtn_b32 v[4:5], v2, v4, v5 offset1:2 | exec=1 v4=8 v5=9 | v5=0x0b0a0908 lds@0=8 lds@8=9
        [gfx900] ds_cmpst_b32 v2, v3, v4            | lds@0=5 v3=5 v4=6 | lds@0=6
        ds_cmpstore_b32 v2, v3, v4                  | lds@0=5 v3=6 v4=5 | lds@0=6
        [gfx900] ds_cmpst_f32 v2, v3, v4            | lds@0=0x80000000 v4=6.0f | lds@0=6.0f
        ds_condxchg32_rtn_b64 v[4:5], v2, v[6:7]    | exec=1 v6=1 v7=0x80000002 | lds@0=0x03020100 lds@4=2
        ds_add_f32 v2, v3                           | exec=3 lds@0=1.0f v3=0.25f | lds@0=1.5f
        ds_min_f32 v2, v3                           | lds@0=0x7fc00000 v3=2.0f | lds@0=2.0f
        ds_max_f64 v2, v[4:5]                       | lds@0=0 lds@4=0xbff00000 v5=0xc0000000 | lds@4=0xbff00000
        ds_pk_add_f16 v2, v3                        | exec=1 lds@0=0x3c004000 v3=0x3c003c00 | lds@0=0x40004200
        ds_pk_add_bf16 v2, v3                       | exec=1 lds@0=0x3f804000 v3=0x3f803f80 | lds@0=0x40004040
        ds_cond_sub_u32 v2, v3                      | lds@0=7 v3=3 | lds@0=1
        ds_sub_clamp_u32 v2, v3                     | lds@0=7 v3=3 | lds@0=0
        [gfx700 gfx803 gfx900 gfx908 gfx90a gfx1010 gfx1030 gfx1100 gfx1150]
            flat_atomic_cmpswap v1, v[2:3], v[4:5] glc | v2=0x1000 m@0=5 v4=6 v5=5 exec=3 | v1.0=5 v1.1=6 m@0=6
        flat_atomic_cmpswap_x2 v[2:3], v[4:7]       | v2=0x1000 v4=1 v6=0x03020100 v7=0 | m@0=0x03020100
        flat_atomic_fcmpswap v[2:3], v[4:5]         | v2=0x1000 m@0=0x80000000 v4=6.0f | m@0=6.0f
        flat_atomic_smin v[2:3], v4                 | v2=0x1000 v4=-1 | m@0=-1
        global_atomic_add_f64 v[2:3], v[4:5], off
            | v2=0x1000 exec=1 m@0=0 m@4=0x3ff00000 v5=0x3ff00000 | m@4=0x40000000
        [gfx1200 gfx1250]
            global_atomic_add_u32 v1, v[2:3], v4, off th:TH_ATOMIC_RETURN | v2=0x1000 m@0=1 v4=1 | v1.31=32
        ",
    );
}

#[test]
fn copies_between_memory_and_lds() {
    check_table(
        "
        global_load_lds_dword v[2:3], off offset:4
            | v2=0x1010 m0=64 | lds@64=0x43424140 lds@68=0x17161514 lds@72=0x17161514
        global_load_lds_sbyte v[2:3], off              | v2*1=0x1080 | lds@4=0xffffff81
        global_load_lds_dwordx3 v[2:3], off
            | v2=0x1040 | lds@8=0x4b4a4948 lds@12=0x0f0e0d0c lds@16=0x43424140
        [gfx900] global_load_dword v[2:3], off lds     | v2=0x1040 | lds@4=0x43424140
        global_load_async_to_lds_b64 v1, v[2:3], off offset:8 | v1=32 v2=0x1000 | lds@40=0x0b0a0908 lds@44=0x0f0e0d0c
        global_store_async_from_lds_b8 v[2:3], v1, off | v1=0x55 v2=0x1001 | m@0=0x03025500
        ",
    );
}

#[test]
fn exchanges_between_lanes() {
    check_table(
        "
        ds_swizzle_b32 v1, v0 offset:swizzle(QUAD_PERM,3,2,1,0) | | v1.4=7 v1.7=4
        ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,16)     | exec=0x20003 v1=9 | v1.0=0 v1.1=17 v1.2=9
        [gfx900] ds_swizzle_b32 v1, v0 offset:swizzle(BROADCAST,32,1) | | v1.5=1 v1.40=33
        # The manual's examples count lanes from 1.
        [gfx900] ds_swizzle_b32 v1, v0 offset:0xe000      | | v1.1=0x10 v1.2=8 v1.3=0x18
        [gfx900] ds_swizzle_b32 v1, v0 offset:0xe010      | | v1.1=8 v1.2=4 v1.17=0x18
        [gfx900] ds_swizzle_b32 v1, v0 offset:0xc020      | | v1.0=1 v1.31=0
        [gfx900] ds_swizzle_b32 v1, v0 offset:0xc420      | | v1.0=31 v1.1=0
        ds_bpermute_b32 v1, v2, v0 offset:4               | v2*8=0 exec=0xf | v1.1=3 v1.2=0
        ds_bpermute_fi_b32 v1, v2, v0                     | v2=20 exec=1 | v1=5
        ds_permute_b32 v1, v2, v0                         | v2=8 v1=9 exec=0xf | v1.0=0 v1.2=3 v1.4=9
        ",
    );
}

/// With lanes that load one after the other, these read a row-major tile that is 16 elements wide, or 8 for
/// `tr16_b128`.
#[test]
fn transposing_loads() {
    check_table(
        "
        ds_read_b64_tr_b16 v[4:5], v2
            | v2*8=0 | v[4:5].0=0x6160_4140_2120_0100 v[4:5].5=0x6b6a_4b4a_2b2a_0b0a
        ds_read_b64_tr_b8 v[4:5], v2                | v2*8=0 | v[4:5].9=0x79695949_39291909 v4.16=0xb0a09080
        ds_read_b64_tr_b4 v[4:5], v2                | v2*8=0 | v[4:5].1=0x77665544_33221100
        ds_load_tr16_b128 v[4:7], v2                | v2*16=0 | v[4:5].1=0x3332_2322_1312_0302 v4.8=0x91908180
        global_load_tr_b64 v[4:5], v[2:3], off      | v2*8=0x1000 | v[4:5].1=0x59514941_19110901 v4.9=0x39312921
        ",
    );
}

#[test]
fn gfx950_transposes_6_bit_elements_within_each_16_lanes() {
    // Every element of a lane's row is the lane's number.
    let rows: Vec<u128> = (0..64).map(|lane| (0..16).map(|index| lane << (6 * index)).sum()).collect();
    let dword = |part: u32| rows.iter().map(|row| (row >> (32 * part)) as u32).collect::<Vec<_>>();
    let source = "v_lshlrev_b32 v1, 4, v0 / ds_write_b96 v1, v[4:6] / ds_read_b96_tr_b6 v[8:10], v1";
    let machine = run("gfx950", source, json!({"registers": {"v4": dword(0), "v5": dword(1), "v6": dword(2)}}));
    for lane in 0..64 {
        let column: u128 =
            (0..3).map(|it| u128::from(register(&machine, 0, &format!("v{}.{lane}", 8 + it))) << (32 * it)).sum();
        assert!((0..16).all(|index| column >> (6 * index) & 63 == lane / 16 * 16 + index), "lane {lane}: {column:#x}");
    }
}

#[test]
fn on_wave64_the_upper_lanes_get_the_later_half_of_each_column() {
    let source = "v_lshlrev_b32 v1, 4, v0 / global_load_tr_b128 v[4:5], v1, s[8:9]";
    let buffer = json!({"name": "x", "type": "u16", "count": 256, "init": "iota"});
    let machine = run_wave64("gfx1200", source, json!({"buffers": [buffer], "registers": {"s[8:9]": {"buffer": "x"}}}));
    assert_eq!(register(&machine, 0, "v[4:5].1"), 0x0019_0011_0009_0001);
    assert_eq!(register(&machine, 0, "v[4:5].33"), 0x0039_0031_0029_0021);
}

#[test]
fn a_bad_address_changes_nothing_and_names_its_lane_and_buffer() {
    let launch = json!({
        "buffers": [{"name": "x", "count": 17}],
        "registers": {"s[8:9]": {"buffer": "x"}},
        "trap": {"handler": "none"},
    });
    let machine = run("gfx1100", "v_lshlrev_b32 v1, 2, v0 / global_store_b32 v1, v0, s[8:9]", launch);
    let address = register(&machine, 0, "s[8:9]") + 68;
    assert_eq!(machine.events()[0].kind, EventKind::Trap(Cause::MemoryViolation { address, lane: Some(17) }));
    assert_eq!((machine.status(), machine.buffer("x").unwrap()), (Status::Faulted, vec![0; 68]));
    assert_eq!(
        machine.message().unwrap(),
        "Wave 0, lane 17: `global_store_b32 v1, v0, s[8:9]` at offset 0x4 has the bad address 0x700000000044: that is \
         the first byte past the end of buffer `x` (68 bytes at 0x700000000000)."
    );
}

#[test]
fn a_scalar_load_may_overrun_within_its_cache_line() {
    let launch = json!({"buffers": [{"name": "x", "type": "u8", "values": [1, 2, 3]}], "args": [{"buffer": "x"}]});
    let load = |offset| {
        run(
            "gfx900",
            &format!("s_load_dwordx2 s[4:5], s[0:1], 0 / s_load_dwordx4 s[8:11], s[4:5], {offset}"),
            launch.clone(),
        )
    };
    assert_eq!(register(&load(0), 0, "s[8:9]"), 0x030201);
    assert_eq!(load(4).status(), Status::Halted);
}
