//! What observers are told.

use std::ops::{ControlFlow, Range};

use serde_json::json;

use super::{Recorder, start};
use crate::{AccessKind, Effects, Observer, Observers, Pause, Piece, Space, Step};

#[test]
fn a_memory_instruction_has_one_record() {
    let source = "v_lshlrev_b32 v1, 3, v0 / global_load_dwordx2 v[2:3], v1, s[8:9] offset:16 / \
        ds_write2_b32 v1, v2, v3 offset0:1 offset1:4 / v_add_u32 v1, 0xfff8, v1 / ds_add_u32 v1, v2";
    let buffer = json!({"name": "x", "count": 64, "init": "iota", "address": 0x1000});
    let launch = json!({"buffers": [buffer], "registers": {"s[8:9]": {"buffer": "x"}, "exec": 0b101}});
    let mut recorder = Recorder::default();
    start("gfx900", source, launch).run(u64::MAX, &[], Some(&mut recorder));
    let [alu, load, store, _, atomic] = [0, 1, 2, 3, 4].map(|step| &recorder.0[step].memory);
    assert!(alu.is_empty() && alu.exec == 0);
    assert_eq!((load.kind, load.exec, load.lanes_in(Space::Global), load.size()), (AccessKind::Read, 0b101, 0b101, 8));
    assert_eq!([load.addresses[0], load.addresses[2]], [0x1010, 0x1020]);
    let values: Vec<_> = load.accesses().iter().map(|it| (it.lane, it.address, it.value)).collect();
    assert_eq!(values, [(Some(0), 0x1010, 4), (Some(2), 0x1020, 8), (Some(0), 0x1014, 5), (Some(2), 0x1024, 9)]);
    assert_eq!((store.kind, store.lanes_in(Space::Lds), store.addresses[2]), (AccessKind::Write, 0b101, 16));
    assert_eq!(store.pieces, [Piece { at: 4, size: 4 }, Piece { at: 16, size: 4 }]);
    assert_eq!((load.writes().count(), store.writes().count()), (0, 4));
    // Lane 2 is past the 64 KiB of LDS.
    assert_eq!(
        (atomic.kind, atomic.exec, atomic.dropped, atomic.accesses().len()),
        (AccessKind::Atomic, 0b101, 0b100, 1)
    );
}

/// Counts all instructions, and watches one wave, after whose first it pauses the run.
struct Counter {
    wave: u64,
    stepped: u64,
    passed: u64,
}

impl Observer for Counter {
    fn watches_wave(&self, id: u64) -> bool {
        id == self.wave
    }

    fn passed(&mut self, code: Range<u64>, times: u64) {
        self.passed += (code.end - code.start) / 4 * times;
    }

    fn after(&mut self, step: &Step<'_>, _: &Effects) -> ControlFlow<()> {
        self.stepped += 1;
        if step.wave.id == self.wave && step.index.is_multiple_of(3) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

#[test]
fn several_observers_watch_one_run_and_any_can_pause_it() {
    let mut machine =
        start("gfx900", "s_mov_b32 s0, 0 / s_nop 0 / s_endpgm", json!({"grid": [256], "workgroup": [64]}));
    let [mut first, mut second] = [1, 2].map(|wave| Counter { wave, stepped: 0, passed: 0 });
    let mut both = Observers(vec![&mut first, &mut second]);
    let pauses = [(); 3].map(|()| machine.run(u64::MAX, &[], Some(&mut both)));
    assert_eq!(pauses, [Pause::Observer { wave: 1 }, Pause::Observer { wave: 2 }, Pause::Finished]);
    assert_eq!([first, second].map(|it| (it.stepped, it.passed)), [(6, 6); 2]);
}
