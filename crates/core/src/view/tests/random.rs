//! Random requests in random order. The page has a test like this one, which reaches far fewer states in its time.

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::debugger::tests::seeded;
use crate::document::{Document, saved};

const PROGRAMS: [&str; 4] = [
    EXCHANGE,
    "uint32_t first[] = {0xbf800000, 0xbf810000};\nuint32_t second[] = {0x7e000281, 0xbf920002};",
    ".macro m\ns_nop 1\nds_read_b32 v1, v0\n.endm\ns_call_b64 s[4:5], f\nm\nv_mov_b32 v2, v1\ns_endpgm\nf: s_setpc_b64 s[4:5]",
    "",
];
const LINES: [&str; 6] = ["s_nop 0", "v_mov_b32 v1, 9", "// note", "/", "s_trap 2", "é"];
const LAUNCHES: [&str; 3] = [r#"{"grid": [128], "max_instructions": 500}"#, r#"{"entry": "second"}"#, "{"];

fn edit_lines(session: &mut Session, edit: impl FnOnce(&mut Vec<&str>)) -> Result<(), Failure> {
    let text = String::from_utf8(session.send(GetText).bytes).unwrap();
    let mut lines: Vec<_> = text.split('\n').collect();
    edit(&mut lines);
    session.try_send(SetText { text: lines.join("\n").into() })
}

fn act(session: &mut Session, kind: usize, [one, two]: [Index; 2]) -> Result<(), Failure> {
    use RunCommand::*;
    let register = Location::named(one.index(2) as u64, "v1", Some(two.index(4) as u32));
    let memory = Location::Global { address: 0x7000_0000_0000 + 4 * one.index(4) as u64, size: 4 };
    let location = *two.get(&[register, memory]);
    let seek = Seek(two.index(60) as u64);
    let commands = [Step, StepOver, StepAll, StepAllOver, StepBack, StepAllBack, seek, WhoWrote(location), Restart];
    match kind {
        0 => session.try_send(OpenFile { name: String::new(), bytes: (*one.get(&PROGRAMS)).into() }),
        1 => edit_lines(session, |lines| lines.insert(one.index(lines.len()), LINES[two.index(LINES.len())])),
        2 => edit_lines(session, |lines| _ = lines.remove(one.index(lines.len()))),
        3 => session.try_send(SetTarget { target: one.get(&[Some("gfx900"), Some("gfx942"), None]).map(Into::into) }),
        4 => session.try_send(PickEntry { name: (*one.get(&["first", "second"])).into(), target: None }),
        5 => session.try_send(EditAsAssembly),
        6 => session.try_send(ReplaceLaunch { json: Some((*one.get(&LAUNCHES)).into()) }),
        7 => session.try_send(SetHandler { change: HandlerChange::Text((*one.get(&LINES)).into()) }),
        8 => session.try_send(ToggleBreakpoint { row: one.index(30) }),
        9 => session.try_send(SetWatchpoint { location, is_watched: one.index(3) > 0 }),
        10 | 11 => session.try_send(SetValue { location, format: NumberFormat::U32, text: one.index(9).to_string() }),
        12 => session.try_send(InjectTrap { cause: (*one.get(&["host", "debug", "memory"])).into() }),
        13 => session.try_send(Check { steps: 500 }).and_then(|_| session.try_send(Fix { pc: None })).map(drop),
        14 => session.try_send(FollowWave { wave: one.index(4) as u64 }),
        _ => session.try_send(Go { command: one.get(&commands).clone() }).map(drop),
    }
}

/// An edit may have made a call endless.
fn rest(session: &mut Session) -> Document {
    (0..8).for_each(|_| _ = session.send(Advance { steps: 1 << 12 }));
    session.send(Pause);
    saved::read(&session.send(Save).bytes.into()).unwrap()
}

fn views(session: &mut Session) -> impl PartialEq + std::fmt::Debug + use<> {
    let Status { step, wave, pc_row, pc_line, warning, .. } = session.send(GetStatus);
    let rows = session.send(GetListing { rows: 0..40 }).rows.into_iter().map(|row| (row.tokens, row.has_breakpoint));
    let others = (session.send(GetSource).target, session.send(GetLaunch), session.send(GetHandler));
    (step, wave, pc_row, pc_line, warning, session.send(GetStops), rows.collect::<Vec<_>>(), others)
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn every_change_can_be_undone_and_every_state_reopened(acts in prop::collection::vec((0..22_usize, any::<[Index; 2]>()), 30)) {
        let mut session = exchange();
        for (kind, numbers) in acts {
            let (before, steps) = (rest(&mut session), session.history.len());
            let outcome = act(&mut session, kind, numbers);
            let (after, shown) = (rest(&mut session), views(&mut session));
            prop_assert!(outcome.is_ok() || after == before, "{outcome:?} has changed something");
            if session.history.len() > steps {
                session.send(Travel::Undo);
                prop_assert_eq!(rest(&mut session), before);
                session.send(Travel::Redo);
                prop_assert_eq!((rest(&mut session), &views(&mut session)), (after.clone(), &shown));
            } else {
                prop_assert_eq!(&after.run.edits, &before.run.edits);
                prop_assert_eq!(Document { run: before.run.clone(), ..after.clone() }, before);
            }
            let mut copy = Session::default();
            copy.send(OpenFile { name: String::new(), bytes: session.send(Save).bytes });
            prop_assert_eq!((rest(&mut copy), views(&mut copy)), (after, shown));
        }
    }
}
