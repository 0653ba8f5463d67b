//! The host's services, driven by programs that speak the device libraries' protocols.

use serde_json::json;

use super::{assemble, finish, try_start};
use crate::engine::machine::Machine;
use crate::runtime::events::Status;
use crate::runtime::host::output::Stream;

/// A kernel that finds one hidden argument in s[2:3].
fn start(hidden: &str, formats: &str, code: &str, lanes: u32) -> Machine {
    let source = format!(
        "k: s_load_dwordx2 s[2:3], s[0:1], 0 / s_waitcnt 0 / {code} / s_endpgm
        .rodata / .p2align 6 / .amdhsa_kernel k / .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_next_free_vgpr 32 / .amdhsa_next_free_sgpr 32 / .end_amdhsa_kernel
        .amdgpu_metadata\namdhsa.printf: [{formats}]\namdhsa.kernels:
- {{.name: k, .symbol: k.kd, .args: [{{.offset: 0, .size: 8, .value_kind: hidden_{hidden}}}]}}\n.end_amdgpu_metadata"
    );
    try_start(&assemble("gfx900", &source), json!({"workgroup": [lanes]}), None).unwrap()
}

fn texts(machine: &Machine) -> Vec<(u8, Stream, &str)> {
    machine.output().calls().iter().map(|it| (it.lane, it.stream, &*it.text)).collect()
}

/// Each lane sends `%d!` and its own number to stderr in packet 1, and finds the answer in v20.
fn hostcall(service: u32) -> Machine {
    let code = format!(
        "s_load_dwordx4 s[4:7], s[2:3], 0 / s_waitcnt 0 / v_mov_b32 v1, 0
        v_mov_b32 v4, exec_lo / v_mov_b32 v5, exec_hi / v_mov_b32 v6, {service} / v_mov_b32 v7, 1
        global_store_dwordx4 v1, v[4:7], s[4:5] offset:32 / global_store_dwordx2 v1, v[2:3], s[4:5] offset:24
        v_lshlrev_b32 v16, 6, v0 / v_add_u32 v16, 4096, v16
        v_mov_b32 v8, 3 << 5 | 3 / v_mov_b32 v10, 1 / v_mov_b32 v12, 0x216425 / v_mul_u32_u24 v14, 9, v0
        global_store_dwordx4 v16, v[8:11], s[6:7] / global_store_dwordx4 v16, v[12:15], s[6:7] offset:16
        global_store_dword v1, v7, s[2:3] offset:32
        global_load_dword v20, v16, s[6:7] / global_load_dword v21, v1, s[4:5] offset:44"
    );
    start("hostcall_buffer", "", &code, 3)
}

#[test]
fn a_hostcall_prints_for_each_lane_and_answers_with_the_length() {
    let before = hostcall(2);
    let machine = finish(before.clone());
    assert_eq!(texts(&machine), [(0, Stream::Stderr, "0!"), (1, Stream::Stderr, "9!"), (2, Stream::Stderr, "18!")]);
    let wave = machine.wave(0).unwrap();
    let lanes = |name: &str| [0, 1, 2].map(|lane| wave.value(name.parse().unwrap(), lane));
    assert_eq!((lanes("v20"), lanes("v21")), ([2, 2, 3], [0; 3]));
    assert_eq!((machine.output().calls()[0].caller.step, machine.events().len()), (19, 0));
    assert_eq!(texts(&before), [], "a snapshot has only what was printed before it");
}

#[test]
fn device_malloc_is_refused_by_name() {
    let machine = finish(hostcall(3));
    assert_eq!(machine.status(), Status::Unsupported);
    assert!(machine.message().unwrap().contains("`malloc`"));

    let machine = finish(start("heap_v1", "", "s_load_dword s4, s[2:3], 0x800", 1));
    assert!(machine.message().unwrap().contains("`malloc`"));
}

#[test]
fn a_refusal_is_forgotten_once_the_wave_is_moved_past_it() {
    let mut machine = finish(hostcall(3));
    let next = machine.wave(0).unwrap().pc + 8;
    machine.set_pc(0, next).unwrap();
    assert_eq!(machine.status(), Status::Running);
    assert_eq!(machine.device.host.refusal, None);
}

const RESERVE_AND_NAME: &str = "v_mov_b32 v1, 0 / v_mov_b32 v2, 12 / global_store_dword v1, v2, s[2:3]
    v_mov_b32 v2, 1 / global_store_dword v1, v2, s[2:3] offset:8";

#[test]
fn a_record_is_printed_once_it_is_whole() {
    let store = |at| format!("v_mov_b32 v2, {at} / global_store_dword v1, v2, s[2:3] offset:{at}");
    let code = [RESERVE_AND_NAME, &store(16), &store(16), &store(12)].join(" / ");
    let mut machine = start("printf_buffer", r#"'1:2:4:4:%d\72%x\n'"#, &code, 1);
    machine.run(12, &[], None);
    assert_eq!(texts(&machine), []);
    machine.run(1, &[], None);
    assert_eq!(texts(&machine), [(0, Stream::Stdout, "12:10\n")]);
}

#[test]
fn a_record_with_padding_is_printed_when_its_wave_ends_or_traps() {
    for end in ["s_endpgm", "s_trap 2"] {
        let code =
            format!("{RESERVE_AND_NAME} / v_mov_b32 v2, 0x6968 / global_store_dword v1, v2, s[2:3] offset:12 / {end}");
        assert_eq!(texts(&finish(start("printf_buffer", "'1:1:8:<%s>'", &code, 1))), [(0, Stream::Stdout, "<hi>")]);
    }
}

/// Links store state hashes, so covering the services would need a new [`crate::RUN_VERSION`].
#[test]
fn the_services_are_no_part_of_the_state_hash() {
    let mut machine = start("hostcall_buffer", "", "s_nop 0", 1);
    let hash = machine.state_hash();
    machine.device.memory.write(crate::state::address::HOSTCALL_HEADERS, &[1; 64]);
    assert_eq!(machine.state_hash(), hash);
}
