//! The session as the page uses it: every request travels as a message.

mod dispatches;
mod frames;
mod keeping;
mod panels;
mod random;
mod slices;
mod stops;

use crate::debugger::tests::{EXCHANGE, EXCHANGE_LAUNCH, EXCHANGE_STEPS};
use crate::view::*;

impl Session {
    pub(super) fn try_send<R: Handle>(&mut self, request: R) -> Result<R::Reply, Failure> {
        let mut reply = self.answer(Message::request(request));
        while reply.is_unfinished() {
            reply = self.answer(reply);
        }
        reply.into_reply::<R>()
    }

    #[track_caller]
    pub(super) fn send<R: Handle>(&mut self, request: R) -> R::Reply {
        self.try_send(request).unwrap()
    }

    pub(super) fn with(text: &str, target: &str, launch: &str) -> Self {
        let (mut session, target, launch) = (Self::default(), Some(target.into()), Some(launch.into()));
        session.send(OpenExample { text: text.into(), target, launch, ..OpenExample::default() });
        session
    }

    pub(super) fn settle(&mut self) -> Status {
        while self.send(Advance { steps: 50 }).busy {}
        self.send(GetStatus)
    }

    pub(super) fn go(&mut self, command: RunCommand) -> Status {
        self.send(Go { command });
        self.settle()
    }

    fn registers(&mut self, format: NumberFormat) -> RegistersView {
        self.send(GetRegisters { format: Some(format), choices: Vec::new(), rows: 0..300, lanes: 0..64 })
    }

    /// As the Memory panel hands it out.
    pub(super) fn location(&mut self, region: &str, format: NumberFormat, cell: u64) -> Location {
        self.send(GetMemory { region: region.into(), format, cells: cell..cell + 1 }).cells[0].location
    }

    fn cells(&mut self, region: &str, cells: std::ops::Range<u64>) -> Vec<Cell> {
        self.send(GetMemory { region: region.into(), format: NumberFormat::U32, cells }).cells
    }
}

impl Location {
    pub(super) fn named(wave: u64, name: &str, lane: Option<u32>) -> Self {
        Self::Register { wave, registers: name.parse().unwrap(), lane: lane.map(|lane| lane as u8) }
    }
}

fn exchange() -> Session {
    Session::with(EXCHANGE, "gfx900", EXCHANGE_LAUNCH)
}

fn text(row: &ListingRow) -> String {
    row.tokens.iter().map(|token| &*token.text).collect()
}

#[test]
fn with_no_program_every_view_is_empty_and_says_what_to_do() {
    let mut session = Session::default();
    assert!(session.send(GetStatus).message.unwrap().contains("paste"));
    assert_eq!(session.send(GetSource).error, None);
    assert_eq!(session.send(GetText).bytes, b"");
    assert_eq!(session.send(GetListing { rows: 0..9 }).total, 0);
    assert_eq!(session.send(GetWaves { workgroups: 0..9 }).wave_count, 0);
    assert!(session.registers(NumberFormat::Hex).absent.is_some());
    assert!(session.try_send(Go { command: RunCommand::Step }).is_err());
}

#[test]
fn the_listing_has_labels_arrows_lines_and_counts() {
    let mut session = exchange();
    assert_eq!(session.go(RunCommand::Run).step, EXCHANGE_STEPS);
    let view = session.send(GetListing { rows: 5..17 });
    let (label, branch) = (&view.rows[0], &view.rows[11]);
    assert_eq!((text(label), label.kind), ("again:".into(), ListingRowKind::Label));
    assert_eq!((text(branch), branch.line, branch.count), ("s_cbranch_scc1 again".into(), Some(17), 12));
    assert_eq!(view.arrows, [Arrow { from: 16, to: 6, column: 0 }]);
    assert_eq!(session.send(FindLine { line: 6 }), Some(6));
}

#[test]
fn the_listing_marks_an_instruction_with_odd_bits() {
    let mut session = Session::with(".long 0xf4840000, 0xf8000000\ns_endpgm", "gfx1100", "{}");
    let row = session.send(GetListing { rows: 0..1 }).rows.remove(0);
    assert_eq!(
        (text(&row), row.kind, row.note.as_deref()),
        ("s_dcache_inv".into(), ListingRowKind::Instruction, Some("odd bits"))
    );
}

#[test]
fn search_counts_its_matches_and_wraps_around() {
    let mut session = Session::with(EXCHANGE, "gfx900", r#"{"trap": {"handler": "none"}}"#);
    let mut find = |from, backward| session.send(FindInListing { text: " S_Barrier".into(), from, backward }).unwrap();
    assert_eq!(find(10, false), Found { row: 13, ordinal: 2, matches: 2 });
    assert_eq!([find(14, false).row, find(12, true).row, find(0, true).row], [9, 9, 13]);
}

#[test]
fn a_search_finds_the_same_however_far_it_was_prepared() {
    let code = ".rept 1500\ns_nop 0\ns_nop 1\ns_nop 2\n.endr";
    for slices in 0..4 {
        let mut session = Session::with(code, "gfx900", r#"{"trap": {"handler": "none"}}"#);
        let more: Vec<_> = (0..slices).map(|_| session.send(PrepareSearch)).collect();
        assert_eq!(more, [true, true, false][..slices]);
        let found = session.send(FindInListing { text: "bf800002".into(), from: 4000, backward: false });
        assert_eq!(found, Some(Found { row: 4001, ordinal: 1334, matches: 1500 }));
    }
}

#[test]
fn errors_are_placed_as_an_editor_counts_and_the_good_lines_stay_listed() {
    let mut session = Session::with("s_nop 0\n/* 𝑥 */ s_branch nowhere\ns_endpgm", "gfx900", "{}");
    let diagnostic = &session.send(GetSource).diagnostics[0];
    assert_eq!((diagnostic.line, diagnostic.column, diagnostic.end_column), (2, 19, 26));
    assert_eq!(text(&session.send(GetListing { rows: 0..1 }).rows[0]), "s_nop 0");
    assert!(!session.send(GetStatus).can_run);
}

#[test]
fn a_paste_of_several_arrays_opens_the_first_with_a_guessed_target() {
    let mut session = Session::default();
    let text = "uint32_t first[] = {0xbf800000, 0xbf810000};\nuint32_t second[] = {0x7e000281, 0xbf810000};";
    session.send(SetText { text: text.into() });
    let source = session.send(GetSource);
    assert_eq!((source.entry.unwrap().name, source.entry_count, source.target_is_guess), ("first".into(), 2, true));
    let found = session.send(GetEntries { filter: "SEC".into(), rows: 0..9 }).entries.remove(0);
    session.send(PickEntry { name: found.name, target: found.target });
    session.send(SetTarget { target: Some("gfx803".into()) });
    session.send(EditAsAssembly);
    assert!(String::from_utf8(session.send(GetText).bytes).unwrap().contains("v_mov_b32_e32 v0, 1"));
    assert_eq!(session.send(Export { kind: "bin".into() }).bytes, [0x81, 0x02, 0x00, 0x7e, 0, 0, 0x81, 0xbf]);
}

#[test]
fn registers_mark_the_next_operands_and_the_last_write() {
    let mut session = exchange();
    session.go(RunCommand::Seek(2));
    let view = session.registers(NumberFormat::U32);
    let names: Vec<_> = view.vectors.iter().map(|row| &*row.register.name).collect();
    assert_eq!(names[..3], ["v0", "v1", "v2"]);
    assert_eq!((&*view.vectors[1].values[5], view.vectors[1].just_written), ("20", u64::MAX));
    assert!(view.vectors[2].register.next_writes && view.vectors[1].register.next_reads);
    let pointer = view.scalars.iter().find(|scalar| scalar.register.name == "s[8:9]").unwrap();
    assert_eq!(pointer.pointer.as_deref(), Some("out[0]"));
    assert_eq!(session.send(GetHover { register: "v3".into() }).unwrap().lines, ["lanes 0–63: 0x0 (0)"]);
}

#[test]
fn the_last_result_is_the_row_to_keep_in_view() {
    let mut session = Session::with("v_mov_b32 v200, 1\nv_add_u32 v9, s7, v4\ns_endpgm", "gfx900", "{}");
    session.go(RunCommand::Step);
    let view = session.registers(NumberFormat::U32);
    assert_eq!((view.active_row, view.vector_count), (Some(200), 201));
}

#[test]
fn the_timeline_reaches_to_the_end_that_the_checks_have_seen() {
    let mut session = Session::with("s_nop 0\ns_nop 0\ns_trap 2", "gfx900", r#"{"trap": {"handler": "none"}}"#);
    assert!(!session.go(RunCommand::Step).end_is_known);
    while session.send(Check { steps: 100 }).busy {}
    let foreseen = session.send(GetStatus);
    assert_eq!((foreseen.step, foreseen.end_is_known, session.send(GetTimeline)[0].step), (1, true, 2));
    assert_eq!(session.go(RunCommand::Run).step, foreseen.furthest);
}

#[test]
fn a_run_of_many_waves_knows_how_far_it_is() {
    let mut session = Session::with("s_nop 0\ns_endpgm", "gfx900", r#"{"grid": [1280000], "workgroup": [64]}"#);
    let started = session.send(Go { command: RunCommand::Run });
    let halfway = session.send(Advance { steps: 20_000 - started.step });
    assert!((0.45..0.55).contains(&halfway.fraction.unwrap()), "{halfway:?}");
}

#[test]
fn an_earlier_answer_can_be_followed_by_another_input() {
    let code = "v_mov_b32 v1, 1\nv_mov_b32 v2, 2\nv_add_u32 v3, v1, v2\ns_endpgm";
    let mut session = Session::with(code, "gfx900", "{}");
    session.go(RunCommand::Seek(3));
    let ask = |session: &mut Session, name: &str| {
        session.go(RunCommand::WhoWrote(Location::named(0, name, Some(0))));
        session.send(GetTrace).iter().map(|stage| (stage.step, stage.is_current)).collect::<Vec<_>>()
    };
    assert_eq!(ask(&mut session, "v3"), [(2, true)]);
    assert_eq!(ask(&mut session, "v1"), [(2, false), (0, true)]);
    session.go(RunCommand::Seek(2));
    assert_eq!(ask(&mut session, "v2"), [(2, false), (1, true)]);
    assert_eq!(ask(&mut session, "v1"), [(0, true)], "v1 is no input of the move, so this is a new question");
}

#[test]
fn a_launch_gets_its_files_by_their_names_alone() {
    let launch = r#"{"buffers": [{"name": "x", "type": "u8", "file": "data/x.bin"}]}"#;
    let mut session = Session::with("s_endpgm", "gfx900", launch);
    assert!(session.try_send(AttachFile { name: "y.bin".into(), bytes: vec![0] }).is_err());
    session.send(AttachFile { name: "x.bin".into(), bytes: vec![1, 2, 3] });
    assert_eq!(session.send(DownloadRegion { region: "x".into() }).bytes, [1, 2, 3]);
    assert_eq!(session.send(Export { kind: "json".into() }).bytes, launch.as_bytes());
}

#[test]
fn an_edit_changes_the_result_and_is_marked_on_the_timeline() {
    let mut session = exchange();
    session.go(RunCommand::Seek(4));
    let register = |name: &str, lane| Location::named(0, name, lane);
    session.send(SetValue { location: register("v3", Some(1)), format: NumberFormat::U32, text: "1000".into() });
    session.send(SetValue { location: register("s8", None), format: NumberFormat::Hex, text: "out + 4".into() });
    session.go(RunCommand::Run);
    // Lane 1's partner is 65, whose rounds give 68, 67 and 66.
    assert_eq!(session.cells("out", 2..3)[0].value, "1201");
    assert_eq!(session.send(GetTimeline)[0].label, "You set v3 in lane 1 to 0x3e8");
}

#[test]
fn the_pc_is_edited_by_its_name() {
    let mut session = Session::with("s_trap 2\ns_endpgm", "gfx900", "{}");
    let pc = session.registers(NumberFormat::Hex).specials.remove(0);
    let text = format!("{:x}", u64::from_str_radix(&pc.value, 16).unwrap() + 4);
    session.send(SetSpecial { name: pc.register.name, text });
    assert_eq!(session.go(RunCommand::Run).state, "completed");
}

#[test]
fn a_value_in_a_buffer_is_followed_back_through_first_inputs() {
    let mut session = exchange();
    session.go(RunCommand::Run);
    let mut location = session.location("out", NumberFormat::U32, 5);
    let mut story = Vec::new();
    for input in [0, 1, 0, 0, 0] {
        session.go(RunCommand::WhoWrote(location));
        let mut origin = session.send(GetTrace).pop().unwrap().origin;
        story.push(origin.summary.split(", step").next().unwrap().to_owned());
        location = origin.inputs.remove(input).location;
    }
    let expected = [
        "out[5] was written by lane 5 of wave 0 at line 20",
        "v3 in lane 5 was written by lane 5 of wave 0 at line 13",
        "v5 in lane 5 was written by lane 5 of wave 0 at line 11",
        "LDS + 0x114 was written by lane 5 of wave 1 at line 8",
        "v4 in lane 5 was written by lane 5 of wave 1 at line 7",
    ];
    assert_eq!(story, expected);
}

#[test]
fn memory_marks_the_followed_waves_last_access() {
    let mut session = exchange();
    session.go(RunCommand::Run);
    session.send(FollowWave { wave: 1 });
    let touched: Vec<_> = session.cells("out", 63..65).iter().map(|cell| cell.touch).collect();
    assert_eq!(touched, [None, Some(Touch::Written)]);
    assert_eq!(session.send(GetRegions)[0].last_access, Some(256));
    let map =
        session.send(GetHeatMap { region: "out".into(), format: NumberFormat::U32, width: 16, zoom: Zoom::default() });
    assert_eq!((&*map.low, &*map.high, map.levels[64], map.levels[63]), ("6", "387", Some(0), Some(255)));
}

#[test]
fn a_wrong_launch_is_kept_until_it_is_mended() {
    let mut session = exchange();
    let mut form = session.send(GetLaunch).form.unwrap();
    form.buffers[0].count = "lots".into();
    session.send(SetLaunchForm { form: form.clone() });
    let launch = session.send(GetLaunch);
    assert!(launch.error.unwrap().contains("`count`"));
    assert_eq!(launch.form, Some(form));
    session.send(UploadBuffer { buffer: "out".into(), file_name: "in.bin".into(), bytes: vec![7; 1024] });
    assert_eq!(session.send(DownloadRegion { region: "out".into() }).bytes, [7; 1024]);
}

#[test]
fn a_link_and_a_saved_file_restore_the_step_the_stops_and_the_view() {
    let mut session = exchange();
    session.send(ToggleBreakpoint { row: 10 });
    session.send(SetView { key: "tab".into(), value: Some("memory".into()) });
    session.send(FollowWave { wave: 2 });
    session.go(RunCommand::Step);
    let status = session.go(RunCommand::Run);
    let Link::Url { address: link, .. } = session.send(GetLink { base: "https://example.org/#old".into() }) else {
        panic!("no link")
    };
    let (mut from_link, mut from_file) = (Session::default(), Session::default());
    from_link.send(OpenLink { link });
    from_file.send(OpenFile { name: "".into(), bytes: session.send(Save).bytes });
    for mut copy in [from_link, from_file] {
        let arrived = copy.settle();
        assert_eq!((arrived.step, arrived.wave, arrived.warning), (status.step, status.wave, None));
        assert_eq!(copy.send(GetView)["tab"], "memory");
        assert_eq!(copy.registers(NumberFormat::Hex), session.registers(NumberFormat::Hex));
        assert_eq!(copy.send(GetStops), session.send(GetStops));
    }
}

#[test]
fn a_damaged_link_loses_no_work() {
    let mut session = exchange();
    let error = session.try_send(OpenLink { link: "#ws=AAAA".into() }).unwrap_err();
    assert!(error.message.contains("damaged"));
    assert_eq!(session.send(GetText).bytes, EXCHANGE.as_bytes());
}

#[test]
fn a_fault_leads_into_the_handler_and_names_its_line() {
    let mut session =
        Session::with("v_mov_b32 v1, 0\nv_mov_b32 v0, 0\nglobal_store_dword v[0:1], v0, off", "gfx900", "{}");
    assert_eq!(session.go(RunCommand::Run).state, "halted");
    let event = session.send(GetEvents { rows: 0..1 }).events.remove(0);
    assert!(event.text.contains("line 3"), "{}", event.text);
    session.go(RunCommand::Seek(event.step));
    let row = session.go(RunCommand::Step).pc_row.unwrap();
    assert!(row > 3 && session.send(GetListing { rows: 3..4 }).rows[0].kind == ListingRowKind::Heading);
    assert_eq!(session.send(GetWaves { workgroups: 0..1 }).workgroups[0].waves[0].state, WaveStateView::InHandler);
}

#[test]
fn a_new_comment_keeps_the_run_and_a_new_instruction_restarts_it() {
    let mut session = exchange();
    let line = session.go(RunCommand::Seek(5)).pc_line.unwrap();
    session.send(SetText { text: format!("; a remark\n{EXCHANGE}").into() });
    let status = session.settle();
    assert_eq!((status.step, status.pc_line), (5, Some(line + 1)));
    session.send(SetText { text: format!("s_nop 0\n{EXCHANGE}").into() });
    assert_eq!(session.settle().step, 0);
}

#[test]
fn the_peak_is_that_of_the_chosen_kernel_and_what_it_calls() {
    let code = "
        .type first,@function
        first: s_call_b64 s[30:31], called
        s_endpgm
        .type other,@function
        other: v_add3_u32 v0, v1, v2, v3
        s_endpgm
        .type called,@function
        called: ds_write_b32 v0, v1
        s_endpgm";
    let view = Session::with(code, "gfx900", r#"{"entry": "first"}"#).send(GetListing { rows: 0..20 });
    let peak = view.peak.unwrap();
    assert_eq!(peak.vgprs, 2);
    assert!(!text(&view.rows[peak.row]).starts_with("v_add3"));
}

#[test]
fn a_jump_by_arithmetic_has_its_arrow() {
    let mut session = Session::with("s_add_pc_i64 4\ns_nop 0\ns_endpgm", "gfx1250", r#"{"trap": {"handler": "none"}}"#);
    assert_eq!(session.send(GetListing { rows: 0..3 }).arrows, [Arrow { from: 0, to: 2, column: 0 }]);
}

#[test]
fn a_hovered_value_is_read_as_a_float_where_that_is_likely() {
    for (bits, reading) in
        [("0x7fc00000", "nan"), ("0xff800000", "-inf"), ("0xffffffff", "-1"), ("0x80000000", "-0.0 or -2147483648")]
    {
        let mut session = Session::with(&format!("s_mov_b32 s4, {bits}\ns_endpgm"), "gfx900", "{}");
        session.go(RunCommand::Step);
        let shown = session.send(GetHover { register: "s4".into() }).unwrap().lines[0].to_lowercase();
        assert_eq!(shown, format!("{bits} ({reading})"));
    }
}

#[test]
fn an_upload_of_half_an_element_is_refused_and_the_run_stays() {
    let mut session = exchange();
    session.go(RunCommand::Seek(5));
    let upload = UploadBuffer { buffer: "out".into(), file_name: "a.bin".into(), bytes: vec![0; 7] };
    assert!(session.try_send(upload).unwrap_err().message.contains("7 bytes"));
    assert_eq!(session.settle().step, 5);
}
