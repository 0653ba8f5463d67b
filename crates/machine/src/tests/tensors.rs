//! Tensor copies and barriers in LDS. `tests/conformance/tensors.py` has the settled cases, and these are the edges.

use serde_json::{Value, json};
use wavestep_code::isa::layout::tensor::fields::*;
use wavestep_code::isa::layout::tensor::{TensorDescriptor, TensorPreset};

use super::valu::Random;
use super::{MEMORY, Recorder, check_table, dwords, finish, start};
use crate::{AccessKind, Cause, EventKind, Location, Machine, Space, Status};

const LOAD: &str = "tensor_load_to_lds s[8:11], s[12:19], s[20:23], s[24:27]";
const STORE: &str = "tensor_store_from_lds s[8:11], s[12:19], s[20:23], s[24:27]";
const LDS_BYTES: u64 = 320 << 10;

/// 2 × 2 dwords at the start of `m`, which has 4 rows of 4, with these fields changed.
fn descriptor(changes: &[(Field, u64)]) -> TensorDescriptor {
    let usual = [(GLOBAL_ADDR, MEMORY), (TILE_DIM0, 2), (TILE_DIM1, 2), (TENSOR_DIM0, 4), (TENSOR_DIM1, 4)];
    let fields = usual.iter().chain(&[(TENSOR_DIM0_STRIDE, 4)]).chain(changes);
    let preset = TensorDescriptor::preset(TensorPreset::Tile).with_all_groups();
    fields.fold(preset, |built, &(field, value)| built.with(field, value).unwrap())
}

/// Element N of `m` holds N + 100, and the first dwords of LDS hold 7.
fn ready(source: &str, words: &[u32]) -> Machine {
    let registers: Value = words.iter().zip(8..).map(|(word, number)| (format!("s{number}"), json!(word))).collect();
    let buffer = json!({"name": "m", "values": (100..116).collect::<Vec<_>>(), "address": MEMORY});
    let mut machine = start("gfx1250", source, json!({"buffers": [buffer], "registers": registers}));
    machine.write(Location::Lds { wave: 0, offset: 0 }, &[7, 0, 0, 0].repeat(16)).unwrap();
    machine
}

fn copy(source: &str, changes: &[(Field, u64)]) -> Machine {
    finish(ready(source, descriptor(changes).words()))
}

fn lds(machine: &Machine, offset: u64, count: usize) -> Vec<u32> {
    let bytes = machine.read(Location::Lds { wave: 0, offset: offset as u32 }, 4 * count).unwrap();
    bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
}

#[test]
fn the_record_pairs_each_read_with_its_write_and_ends_with_the_arrival() {
    let changes = [(TILE_DIM1, 1), (TENSOR_DIM0, 1), (ATOMIC_BARRIER_ENABLE, 1), (ATOMIC_BARRIER_ADDRESS, 2)];
    let mut recorder = Recorder::default();
    ready(LOAD, descriptor(&changes).words()).run(1, &[], Some(&mut recorder));
    let accesses = recorder.0[0].memory.accesses().iter();
    assert_eq!(
        accesses.map(|it| (it.kind, it.space, it.address, it.value)).collect::<Vec<_>>(),
        [
            (AccessKind::Read, Space::Global, MEMORY, 100),
            (AccessKind::Write, Space::Lds, 0, 100),
            (AccessKind::Write, Space::Lds, 4, 0),
            (AccessKind::Atomic, Space::Lds, 16, 7 << 32 | 6),
        ]
    );
    assert_eq!(recorder.0[0].tensor, Some(descriptor(&changes)));
}

#[test]
fn a_copy_runs_with_no_lane_active() {
    assert_eq!(lds(&copy(&format!("s_mov_b32 exec_lo, 0 / {LOAD}"), &[]), 0, 5), [100, 101, 104, 105, 7]);
}

#[test]
fn each_turn_moves_the_corner_towards_the_tensors_end() {
    let turns = [(ITERATE_ENABLE, 1), (ITERATE_COUNT, 1), (GLOBAL_ADDR_INCREMENT, 15), (LDS_ADDR_INCREMENT, 4)];
    assert_eq!(lds(&copy(LOAD, &turns), 0, 8), [100, 101, 104, 105, 115, 0, 0, 0]);
}

#[test]
fn a_bad_address_faults_once_after_the_rest_is_copied() {
    let machine = copy(LOAD, &[(GLOBAL_ADDR, MEMORY + 60), (ATOMIC_BARRIER_ENABLE, 1), (ATOMIC_BARRIER_ADDRESS, 2)]);
    assert_eq!(lds(&machine, 0, 5), [115, 0, 0, 0, 6]);
    assert_eq!(machine.events()[0].kind, EventKind::Trap(Cause::MemoryViolation { address: MEMORY + 64, lane: None }));
}

#[test]
fn a_tile_past_the_end_of_lds_is_cut_and_reported() {
    let at_the_end = [(LDS_ADDR, LDS_BYTES - 12)];
    let loaded = copy(LOAD, &at_the_end);
    assert_eq!(lds(&loaded, LDS_BYTES - 12, 3), [100, 101, 104]);
    assert_eq!(loaded.lds_overrun().map(|it| (it.lane, it.address.into())), Some((None, LDS_BYTES)));
    let stored = copy(&format!("{LOAD} / {STORE}"), &at_the_end);
    assert_eq!(dwords(&stored, "m")[..7], [100, 101, 102, 103, 104, 0, 106]);
    // Triton widens a store's rows over their padding, which the last row need not have.
    assert_eq!(copy(STORE, &[(LDS_ADDR, LDS_BYTES - 12), (TENSOR_DIM0, 1)]).lds_overrun(), None);
}

#[test]
fn a_copy_far_larger_than_lds_stops_the_run_and_changes_nothing() {
    let machine = copy(STORE, &[(TILE_DIM0, 0xffff), (TILE_DIM1, 0xffff)]);
    assert_eq!((machine.status(), dwords(&machine, "m")[0]), (Status::Unsupported, 100));
    assert!(machine.message().unwrap().contains("a tensor copy of more than 1 MiB"));
}

#[test]
fn any_descriptor_gives_one_result_on_every_path() {
    let mut random = Random(20);
    for case in 0..200 {
        let mut wild = descriptor(&[(LDS_ADDR, LDS_BYTES - 256)]);
        for field in wild.fields().collect::<Vec<_>>().into_iter().filter(|&field| field != LDS_ADDR) {
            let value = match random.next() % 16 {
                0 => field.max(),
                1..4 => (random.next() % 6) & field.max(),
                _ => continue,
            };
            wild = wild.with(field, value).unwrap();
        }
        // Those that are merely large would only take time.
        if wild
            .tile(true)
            .is_some_and(|tile| (4096..=1 << 20).contains(&tile.bytes().min(1 << 20).saturating_mul(tile.turns)))
        {
            continue;
        }
        let status = finish(ready([LOAD, STORE][case % 2], wild.words())).status();
        assert!(matches!(status, Status::Completed | Status::Halted | Status::Unsupported), "{wild:?}");
        wild.warnings();
    }
}

#[test]
fn arrivals_count_down_and_start_the_next_phase() {
    check_table(
        "
        ds_atomic_barrier_arrive_rtn_b64 v[4:5], v1, v[2:3] | exec_lo=1 v1=8 v2=2 lds@8=0x40000005 lds@12=9
            | lds@8=0x40000003 v4=0x40000005 v5=9
        # The phase wraps from 0 to 7, and the excess of a count is lost.
        ds_atomic_barrier_arrive_rtn_b64 v[4:5], v1, v[2:3] | exec_lo=1 v1=8 v2=4 lds@8=1 lds@12=0x50009
            | lds@8=0xe0000009 lds@12=0x50009
        ds_atomic_async_barrier_arrive_b64 v1 offset:8 | exec_lo=7 v1=0 lds@8=0x20000001 lds@12=4 | lds@8=3
        global_atomic_ordered_add_b64 v[4:5], v1, v[2:3], s[4:5] th:TH_ATOMIC_RETURN
            | exec_lo=1 s4=0x1000 v2=0xfff v3=5 m@0=0xfff m@4=1 | m@0=0 m@4=6 v4=0xfff v5=1
        ",
    );
}
