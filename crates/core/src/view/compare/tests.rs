//! The Compare mode as the page drives it.

use crate::document::link;
use crate::view::rewrite::tests::kernels;
use crate::view::*;

const STORE: &str = "v_lshlrev_b32 v1, 2, v0\nv_mov_b32 v2, 1.0\nglobal_store_dword v1, v2, s[8:9]\ns_endpgm";
const LAUNCH: &str = r#"{"grid": [4], "workgroup": [4], "buffers": [{"name": "out", "type": "f32", "count": 8}],
    "registers": {"s[8:9]": {"buffer": "out"}}}"#;

fn store() -> Session {
    let mut session = Session::with(STORE, "gfx942", LAUNCH);
    session.document.source.name = "k.s".into();
    session.enter("compare");
    session
}

impl Session {
    fn enter(&mut self, mode: &str) {
        self.send(SetView { key: "mode".into(), value: Some(mode.into()) });
    }

    fn edit(&mut self, old: &str, new: &str) {
        self.send(SetText { text: STORE.replace(old, new).into() });
    }

    /// Nobody has to ask for the run.
    fn report(&mut self) -> RewriteView {
        while self.send(AdvanceRewrite { steps: 500 }) {}
        self.send(GetRewrite)
    }

    fn names(&mut self) -> [String; 2] {
        self.send(GetCompare).sides.unwrap().map(|side| side.name)
    }

    fn link(&mut self) -> (String, Vec<String>) {
        let Link::Url { address, contents } = self.send(GetLink { base: String::new() }) else { panic!("too large") };
        (address, contents)
    }

    /// The words of a row that have this mark, on each side.
    fn marked(&mut self, row: usize, mark: WordMark) -> [String; 2] {
        self.send(GetComparison { rows: row..row + 1 }).rows.remove(0).cells.map(|cell| {
            let ComparisonCell { tokens, marks, .. } = cell.unwrap();
            tokens.into_iter().zip(marks).filter(|it| it.1 == mark).map(|it| it.0.text).collect()
        })
    }
}

#[test]
fn an_edit_is_compared_with_the_source_as_it_was_opened_even_after_a_reload() {
    let mut session = store();
    assert_eq!(session.send(GetCompare).sides, None);
    session.edit("1.0", "4.0");
    session.send(SetText { text: STORE.replace("1.0", "2.0").replace("v2", "v5").into() });
    let mut session = Session::of_file(session.send(Save).bytes);
    assert_eq!(session.names(), ["k.s, as it was opened", "k.s"]);
    assert_eq!([WordMark::Changed, WordMark::SetAside].map(|it| session.marked(1, it)), [["1.0", "2.0"], ["v2", "v5"]]);
    let view = session.report();
    assert!(view.summary.starts_with("1 change. Set aside: 1 instruction"), "{}", view.summary);
    // From 1.0 to 2.0 lies one whole binade of 2^23 values.
    let told =
        "`out`: 4 of 8 f32 elements differ by at most 8,388,608 ULP. The largest error is 1.0, in out[0]: 1.0 → 2.0.";
    assert_eq!(view.verdict.unwrap().difference[0].text, told);
    session.send(SetExactDiff { is_exact: true });
    assert_eq!(session.marked(2, WordMark::Changed), ["v2", "v5"]);
}

#[test]
fn a_link_holds_the_source_as_it_was_opened_only_if_that_is_on_screen() {
    let mut session = store();
    session.edit("1.0", "2.0");
    let (address, contents) = session.link();
    assert!(contents.iter().any(|line| line.starts_with("second program k.s, as it was opened")), "{contents:?}");
    assert_eq!(Session::of_file(address).names(), session.names());
    session.enter("explore");
    assert_eq!(link::read(&session.link().0).unwrap().inputs().count(), 1);
}

#[test]
fn a_drop_takes_the_place_of_after_and_keeps_the_baseline_and_the_launch() {
    let mut session = store();
    let drop = |session: &mut Session, name: &str, text: &str| {
        session.try_send(OpenAfter { name: name.into(), bytes: text.into() }).ok()
    };
    assert_eq!((drop(&mut session, "a.s", STORE), session.names()), (Some(false), ["k.s", "a.s"].map(String::from)));
    session.send(KeepVersion { version: Version::Present });
    assert_eq!(drop(&mut session, "b.s", &STORE.replace("v2", "v3")), Some(true));
    assert_eq!(drop(&mut session, "c.s", "v_mov_b32 v1,\ns_endpgm"), None);
    assert_eq!(session.names(), ["k.s, baseline", "b.s"]);
    assert!(session.report().verdict.unwrap().is_equal);

    session.send(SwapSides);
    assert_eq!(session.names(), ["b.s", "k.s, baseline"]);
    session.send(OpenOther);
    assert_eq!(
        (session.send(GetText).bytes, session.names()),
        (STORE.into(), ["b.s", "k.s, baseline"].map(String::from))
    );
    (0..3).for_each(|_| _ = session.send(Travel::Undo));
    assert_eq!(session.names(), ["k.s, baseline", "k.s"]);
}

#[test]
fn the_previous_work_and_the_last_edit_are_offered() {
    let mut session = store();
    session.send(OpenFile { name: "new.s".into(), bytes: STORE.replace("1.0", "2.0").into() });
    session.edit("1.0", "4.0");
    session.edit("1.0", "0.5");
    session.enter("compare");
    for (version, value) in
        [(Version::PreviousWork, "1.0"), (Version::AsOpened, "2.0"), (Version::BeforeLastEdit, "4.0")]
    {
        session.send(KeepVersion { version });
        assert_eq!(session.marked(1, WordMark::Changed), [value, "0.5"]);
    }
}

#[test]
fn a_baseline_stays_as_it_was_when_an_included_file_changes() {
    let mut session = store();
    let supply = |session: &mut Session, text: &str| {
        session.send(OpenFiles { files: vec![("n.inc".into(), text.len())], bytes: text.into() });
    };
    session.send(SetText { text: format!(".include \"n.inc\"\n{STORE}").into() });
    supply(&mut session, "s_nop 1");
    session.send(KeepVersion { version: Version::Present });
    supply(&mut session, "s_nop 2");
    assert_eq!(session.report().changes, 1);
}

#[test]
fn one_ulp_reads_as_rounding_and_passes_only_with_a_tolerance() {
    let mut session = store();
    session.edit("1.0", "0x3f800001");
    let verdict = session.report().verdict.unwrap();
    assert!(verdict.headline.starts_with("Nearly equal: both complete, and their results differ by at most 1 ULP"));
    assert_eq!((verdict.is_equal, verdict.allowance.as_deref()), (false, Some("1 ULP")));
    assert!(session.try_send(SetTolerance { text: "a little".into() }).is_err());
    for (text, passes) in [("1 ulp", true), ("atol=1e-7", false), ("rtol=2e-7", true), ("", false)] {
        session.send(SetTolerance { text: text.into() });
        assert_eq!(session.report().verdict.unwrap().is_equal, passes, "{text}");
    }
}

#[test]
fn no_tolerance_passes_a_nan_or_an_integer_and_only_exact_minds_a_sign_of_zero() {
    let passes = |[old, new]: [&str; 2], ty: &str, tolerance: &str| {
        let mut session = Session::with(&STORE.replace("1.0", old), "gfx942", &LAUNCH.replace("f32", ty));
        session.compare_with(&STORE.replace("1.0", new));
        session.send(SetTolerance { text: tolerance.into() });
        session.report().verdict.unwrap().is_equal
    };
    assert!(!passes(["0x7f7fffff", "0x7f800000"], "f32", "9 ulp rtol=9") && !passes(["1", "2"], "u32", "9 ulp atol=9"));
    assert!(!passes(["0", "0x80000000"], "f32", "") && passes(["0", "0x80000000"], "f32", "1 ulp"));
}

#[test]
fn the_first_difference_is_one_beyond_the_tolerance() {
    let mut session = store();
    session.edit("v_mov_b32 v2, 1.0", "v_add_u32 v2, 1.0, v0");
    session.send(SetTolerance { text: "2 ulp".into() });
    let told = session.report().verdict.unwrap().difference;
    assert!(told[0].text.contains("3 of 8 f32 elements differ by at most 3 ULP, 1 of them beyond"), "{}", told[0].text);
    assert_eq!(told[1].text, "The first difference is in out[3], wave 0, lane 3.");
}

#[test]
fn two_targets_run_with_one_launch_and_their_counts_stand_side_by_side() {
    let mut session = store();
    let other = format!("s_nop 0\n{}", STORE.replace("dword", "b32"));
    session.compare_with(&format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n{other}"));
    let view = session.report();
    assert!(view.verdict.unwrap().is_equal);
    let runs = view.figures.iter().find(|figure| figure.label == "instructions").unwrap();
    assert_eq!((&runs.values, &*runs.change), (&["4", "5"].map(String::from), "+25%"));
}

#[test]
fn two_kernels_of_one_file_are_compared_with_each_other() {
    let store = |name| format!("v_mov_b32 v1, 0; v_mov_b32 {name}, 7; global_store_b32 v1, {name}, s[2:3]");
    let mut session = Session::of_file(kernels(&[("plain", &store("v4")), ("tuned", &store("v5"))]));
    session.enter("compare");
    session.send(KeepVersion { version: Version::Present });
    session.send(PickOtherEntry { name: "tuned".into() });
    assert_eq!(session.send(GetCompare).sides.unwrap().map(|side| side.kernel.unwrap()), ["tuned", "plain"]);
    let view = session.report();
    assert!(view.summary.starts_with("0 changes. Set aside: 2") && view.verdict.unwrap().is_equal, "{}", view.summary);
}

#[test]
fn passes_and_a_second_program_leave_each_other_alone() {
    let mut session = store();
    session.compare_with(&STORE.replace("1.0", "2.0"));
    session.enter("rewrite");
    session.send(PickPass { id: "assert:line 3, v0 < 64".into(), is_picked: true });
    assert!(session.verified().is_equal);
    session.enter("compare");
    assert!(!session.report().verdict.unwrap().is_equal);
}

#[test]
fn a_verdict_quotes_its_line_of_source() {
    let text = format!(".file 0 \"/src\" \"k.c\" source \"int x;\\nout[i] = 1;\"\n.loc 0 2\n{STORE}");
    let mut session = Session::with(&text, "gfx942", LAUNCH);
    session.compare_with(&text.replace("1.0", "2.0").replace("= 1;", "= 2;"));
    let quotes: Vec<_> = session.report().verdict.unwrap().difference.into_iter().filter_map(|it| it.quote).collect();
    assert_eq!(quotes, ["out[i] = 1;", "out[i] = 2;"]);
}
