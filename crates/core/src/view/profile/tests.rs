//! The profile as the page gets it.

use crate::view::*;

/// Lanes read LDS 128 bytes apart in row 1, and memory 64 bytes apart in row 3.
const SOURCE: &str = "v_lshlrev_b32 v1, 7, v0\nds_read_b32 v2, v1\nv_lshlrev_b32 v1, 6, v0\n\
                      global_load_dword v3, v1, s[8:9]\ns_waitcnt 0\ns_endpgm";
const LAUNCH: &str =
    r#"{"buffers": [{"name": "x", "type": "f32", "count": 1024}], "registers": {"s[8:9]": {"buffer": "x"}}}"#;

impl Session {
    fn profile(&mut self) -> ProfileView {
        while self.send(Check { steps: 1 << 16 }).busy {}
        self.send(GetProfile)
    }

    fn access(&mut self, subject: Subject) -> AccessView {
        self.send(GetCost { subject, wants_access: true }).access.unwrap()
    }
}

#[test]
fn the_profile_comes_unasked_and_follows_an_edit_of_the_text() {
    let mut session = Session::with(SOURCE, "gfx942", LAUNCH);
    assert_eq!(session.send(GetProfile).scope, "");
    let view = session.profile();
    assert_eq!(view.scope, "Counted over this launch's 6 instructions.");
    assert_eq!(view.advice.iter().map(|it| &*it.place.label).collect::<Vec<_>>(), ["line 2", "line 4"]);

    session.send(SetText { text: format!("; The same code.\n{SOURCE}").into() });
    assert_eq!(session.profile().advice[0].place.label, "line 3");
    session.send(SetText { text: SOURCE.replace("7, v0", "2, v0").replace("6, v0", "2, v0").into() });
    assert_eq!(session.profile().advice, []);
}

#[test]
fn a_long_run_says_how_far_it_was_counted() {
    let mut session = Session::with("again: s_branch again", "gfx942", "{}");
    session.send(Check { steps: 99 });
    session.send(CheckToEnd { goes_on: false });
    let view = session.profile();
    assert_eq!((view.state, &*view.scope), (CheckState::Stopped, "Counted over the first 100 instructions only."));
}

#[test]
fn the_listing_marks_waste_and_has_bars_for_the_chosen_count() {
    let mut session = Session::with(SOURCE, "gfx942", LAUNCH);
    session.profile();
    let bars = |session: &mut Session| {
        let rows = session.send(GetListing { rows: 0..6 }).rows;
        rows.into_iter().filter_map(|row| row.heat.map(|heat| (row.row, heat.text, heat.bar))).collect::<Vec<_>>()
    };
    assert_eq!(bars(&mut session), [(1, "62".into(), 100)]);
    session.send(SetView { key: HEAT_COLUMN.into(), value: Some("used".into()) });
    assert_eq!(bars(&mut session), [(3, "6%".into(), 7)]);
    let marks = session.send(GetListing { rows: 0..6 }).rows.into_iter().filter_map(|row| Some(row.waste?.title));
    assert_eq!(marks.collect::<Vec<_>>(), ["32-way", "6% used"]);
}

#[test]
fn lanes_are_drawn_onto_banks_and_lines() {
    let mut session = Session::with(SOURCE, "gfx942", LAUNCH);
    session.profile();
    let worst = session.access(Subject::Next);
    assert_eq!(
        worst.summary,
        "Its worst run, by wave 0 at step 1, takes 64 cycles of the banks, 62 of them for conflicts."
    );
    let Picture::Banks { banks: 32, groups } = worst.picture else { panic!() };
    assert_eq!(
        groups.iter().map(|it| &*it.title).collect::<Vec<_>>(),
        ["Lanes 0–31: 32 cycles", "Lanes 32–63: 32 cycles"]
    );
    let marks: Vec<_> = groups[1].marks.iter().map(|(cycle, mark)| (*cycle, mark.first, &*mark.label)).collect();
    assert_eq!(marks, [(0, 0, "32"), (1, 0, "33"), (2, 0, "34"), (3, 0, "35"), (4, 0, "+28")]);

    session.go(RunCommand::RunToRow(3));
    let next = session.access(Subject::Next);
    assert_eq!(next.summary, "Wave 0's next run moves 256 bytes in 32 cache lines, where 2 could hold them.");
    let Picture::Lines { lines, left_out: 20, .. } = next.picture else { panic!() };
    let marks: Vec<_> = lines[1].marks.iter().map(|mark| (mark.first, mark.width, &*mark.label)).collect();
    assert_eq!((&*lines[1].used, marks), ("6%", vec![(0, 4, "2"), (64, 4, "3")]));
}
