//! Several dispatches on one device.

use serde_json::{Value, json};

use super::{assemble, dwords, finish, register};
use crate::{DispatchRequest, EventKind, Inputs, Launch, Machine, Pause, Status};

/// `fill` is a wave32 kernel that stores `id + argument` at `x[id]`. `double` is a wave64 one that stores twice `x[id]`
/// at `y[id]`, and keeps its dispatch id and its packet's grid size in s[6:7] and s12.
const KERNELS: &str = "
    fill:
        s_load_dwordx2 s[4:5], s[0:1], 0 / s_load_dword s6, s[0:1], 8 / s_waitcnt lgkmcnt(0)
        v_lshl_add_u32 v0, s2, 5, v0 / v_add_nc_u32 v1, s6, v0 / v_lshlrev_b32 v0, 2, v0
        global_store_dword v0, v1, s[4:5] / s_endpgm
    .p2align 8
    double:
        s_mov_b64 s[6:7], s[4:5] / s_load_dword s12, s[0:1], 12 / s_load_dwordx4 s[8:11], s[2:3], 0
        v_lshlrev_b32 v0, 2, v0 / global_load_dword v1, v0, s[8:9] / v_add_nc_u32 v1, v1, v1
        global_store_dword v0, v1, s[10:11] / s_endpgm
    .rodata
    .amdhsa_kernel fill
        .amdhsa_next_free_vgpr 2 / .amdhsa_next_free_sgpr 8 / .amdhsa_wavefront_size32 1
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .end_amdhsa_kernel
    .amdhsa_kernel double
        .amdhsa_next_free_vgpr 2 / .amdhsa_next_free_sgpr 16 / .amdhsa_wavefront_size32 1
        .amdhsa_user_sgpr_dispatch_ptr 1 / .amdhsa_user_sgpr_kernarg_segment_ptr 1 / .amdhsa_user_sgpr_dispatch_id 1
    .end_amdhsa_kernel";

fn queue(dispatches: &[Value]) -> Result<Machine, String> {
    let mut program = assemble("gfx1030", KERNELS);
    // One source file has one wave size.
    let double = program.kernels.iter_mut().find(|kernel| kernel.name == "double").unwrap();
    double.descriptor.set(wavestep_code::object::descriptor::WAVEFRONT_SIZE32, 0);
    let read = |value: &Value| serde_json::from_value::<Launch>(value.clone()).unwrap();
    let buffers = json!([{"name": "x", "count": 64}, {"name": "y", "count": 64}]);
    let (device, launches): (_, Vec<_>) = (read(&json!({"buffers": buffers})), dispatches.iter().map(read).collect());
    let entry =
        |launch: &Launch| program.kernels.iter().find(|it| launch.entry.as_ref() == Some(&it.name)).unwrap().entry;
    let requests: Vec<_> = launches.iter().map(|launch| DispatchRequest::of(launch, entry(launch))).collect();
    let inputs = Inputs { keep_ended_bytes: usize::MAX, ..Inputs::at(0) };
    Machine::with_queue(&program, &device, &requests, inputs).map_err(|error| error.0)
}

fn fill(items: u32, added: u32) -> Value {
    json!({"entry": "fill", "grid": [items], "workgroup": [32], "args": [{"buffer": "x"}, {"u32": added}]})
}

fn double(from: &str, to: &str) -> Value {
    json!({"entry": "double", "grid": [64], "workgroup": [64], "args": [{"buffer": from}, {"buffer": to}]})
}

#[test]
fn a_dispatch_sees_the_memory_of_those_before_it() {
    let machine = finish(queue(&[fill(64, 100), double("x", "y"), double("y", "x")]).unwrap());
    assert_eq!((machine.status(), machine.dispatch().index(), machine.instructions()), (Status::Completed, 2, 32));
    assert_eq!(dwords(&machine, "y"), (100..164).map(|it| 2 * it).collect::<Vec<_>>());
    assert_eq!(dwords(&machine, "x"), (100..164).map(|it| 4 * it).collect::<Vec<_>>());
    // Each numbers its waves from 0, and has its own id and packet.
    assert_eq!([machine.wave_count(), register(&machine, 0, "s[6:7]"), register(&machine, 0, "s12")], [1, 2, 64]);
    assert_eq!([0, 15, 16, 23, 24].map(|step| machine.dispatch_of_step(step)), [0, 0, 1, 1, 2]);
}

#[test]
fn a_queue_runs_the_same_however_it_is_sliced() {
    let start = queue(&[fill(64, 1), double("x", "y"), fill(32, 7)]).unwrap();
    let whole = finish(start.clone());
    for slice in [1, 5, 16] {
        let mut machine = start.clone();
        while machine.run(slice, &[], None) == Pause::Budget {}
        assert_eq!(machine.state_hash(), whole.state_hash());
    }
    let mut stepped = start.clone();
    while let Some(wave) = stepped.next_wave() {
        stepped.step_wave(wave, None);
    }
    assert_eq!(stepped.state_hash(), whole.state_hash());
    assert_eq!((start.dispatch().index(), dwords(&start, "y")), (0, vec![0; 64]));
}

#[test]
fn a_dispatch_that_does_not_complete_ends_the_run() {
    let machine = finish(queue(&[fill(32, 1), fill(96, 2), double("x", "y")]).unwrap());
    assert_eq!((machine.status(), machine.dispatch().index()), (Status::Halted, 1));
    let fault = machine.events().iter().find(|event| matches!(event.kind, EventKind::Trap(_))).unwrap();
    assert_eq!((machine.dispatch_of_step(fault.index), fault.wave), (1, 2));
    assert_eq!(dwords(&machine, "y"), [0; 64]);
}

#[test]
fn all_dispatches_are_checked_before_the_first_starts() {
    let error = queue(&[fill(32, 1), double("x", "z")]).unwrap_err();
    assert!(error.starts_with("dispatch 1: `args[1]`: no buffer is named `z`"), "{error}");
    assert!(queue(&[]).unwrap_err().contains("has 0 dispatches"));
}
