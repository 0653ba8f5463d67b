//! The Rewrite mode as the page drives it.

use crate::view::*;

const COUNT: &str = ".set vItem, 3
.set LIMIT, 90
.macro index
  v_lshl_add_u32 v[vItem], s2, 6, v0
  v_lshlrev_b32 v1, 2, v[vItem]
.endm
index
global_store_dword v1, v[vItem], s[8:9] ; out
s_endpgm";
const LAUNCH: &str = r#"{"grid": [128], "workgroup": [64], "buffers": [{"name": "out", "type": "u32", "count": 128}],
    "registers": {"s[8:9]": {"buffer": "out"}}}"#;

fn count() -> Session {
    Session::with(COUNT, "gfx942", LAUNCH)
}

/// Kernels that run `lines` with an address in s[2:3], and are marked as code for B0.
pub fn kernels(kernels: &[(&str, &str)]) -> String {
    let code = |(name, lines): &(&str, &str)| {
        format!(
            ".text\n.globl {name}\n.p2align 8\n.type {name},@function\n{name}:\ns_load_b64 s[2:3], s[0:1], 0\n\
             s_wait_kmcnt 0\n{}\ns_endpgm\n.size {name}, .-{name}\n.fill 40, 4, 0xbf9f0000\n.rodata\n.p2align 6\n\
             .amdhsa_kernel {name}\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.amdhsa_kernarg_size 8\n\
             .amdhsa_user_sgpr_kernarg_segment_ptr 1\n.end_amdhsa_kernel\n",
            lines.replace(';', "\n")
        )
    };
    let described = |(name, _): &(&str, &str)| {
        serde_json::json!({".name": name, ".symbol": format!("{name}.kd"), ".vgpr_count": 8, ".sgpr_count": 8,
            ".max_flat_workgroup_size": 32, ".kernarg_segment_size": 8, ".kernarg_segment_align": 8,
            ".group_segment_fixed_size": 0, ".private_segment_fixed_size": 0, ".wavefront_size": 32,
            ".gfx1250_revision": "B0", ".args": [{".offset": 0, ".size": 8, ".value_kind": "global_buffer"}]})
    };
    let metadata =
        serde_json::json!({"amdhsa.version": [1, 2], "amdhsa.kernels": Vec::from_iter(kernels.iter().map(described))});
    let code: String = kernels.iter().map(code).collect();
    format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx1250\"\n{code}.amdgpu_metadata\n{metadata}\n.end_amdgpu_metadata\n")
}

impl Session {
    pub(in crate::view) fn of_file(bytes: impl Into<Vec<u8>>) -> Self {
        let mut session = Self::default();
        session.send(OpenFile { name: "k".into(), bytes: bytes.into() });
        session
    }

    fn assert_that(&mut self, place: &str, condition: &str) -> Option<AssertionError> {
        self.send(AddAssertion { place: place.into(), condition: condition.into(), crash: "trap".into() })
    }

    fn pick(&mut self, id: &str, is_picked: bool) {
        self.send(PickPass { id: id.into(), is_picked });
    }

    fn assertions(&mut self) -> Vec<String> {
        self.send(GetRewrite).passes.into_iter().filter_map(|pass| pass.assertion).collect()
    }

    pub(in crate::view) fn compare_with(&mut self, text: &str) {
        self.send(SetView { key: "mode".into(), value: Some("compare".into()) });
        self.send(OpenAfter { name: "other".into(), bytes: text.into() });
    }

    pub(in crate::view) fn verified(&mut self) -> VerdictView {
        while self.send(AdvanceRewrite { steps: 500 }) {}
        self.send(Verify);
        while self.send(AdvanceRewrite { steps: 500 }) {}
        self.send(GetRewrite).verdict.unwrap()
    }

    fn exported(&mut self, kind: &str) -> String {
        String::from_utf8_lossy(&self.send(Export { kind: kind.into() }).bytes).into()
    }
}

#[test]
fn a_failed_assertion_is_named_with_a_lane_that_failed() {
    for condition in ["v3 < 90", "vItem < LIMIT", "v[vItem] < LIMIT + 0"] {
        let mut session = count();
        assert_eq!([session.assert_that("line 8", "v0 < 64"), session.assert_that("line 8", condition)], [None, None]);
        let verdict = session.verified();
        assert_eq!(verdict.headline, format!("{condition} failed at line 8, wave 1, lane 26."));
        assert_eq!(verdict.difference[0].text, "There v3 is 90 (0x0000005a).");
        let pair = session.send(GetPair { lane: None }).unwrap();
        assert_eq!((pair.lane, &*pair.values[0].name, &*pair.values[0].values[0]), (26, "v3", "0x0000005a"));
    }
}

#[test]
fn a_mistyped_assertion_is_an_error_at_its_field_and_is_not_kept() {
    let mut session = count();
    for condition in ["v3 <", "v3 = 4", "vNone < 4", "v3 < NONE", "4 < v3", "v999 == 0", "v3 < 1; s_endpgm", ""] {
        let error = session.assert_that("line 8", condition);
        assert!(matches!(error, Some(AssertionError::Condition(_))), "{condition}: {error:?}");
    }
    for place in ["line 2", "0002", "nowhere", "line 7 instruction 3", ""] {
        assert!(matches!(session.assert_that(place, "v3 < 4"), Some(AssertionError::Place(_))), "{place}");
    }
    assert_eq!((session.send(GetRewrite).is_ready, session.document.passes), (true, None));
}

#[test]
fn an_offset_of_the_listing_is_stored_as_a_line_or_by_its_symbol() {
    let mut session = count();
    for place in ["0008", "0x8", "offset 0008", "000C"] {
        assert_eq!(session.assert_that(place, "v0 < 64"), None);
    }
    assert_eq!(session.assertions(), ["line 7 instruction 2, v0 < 64, trap", "line 8, v0 < 64, trap"]);

    let placed = ".set .Laddress.rodata, 0x600\n.set .Laddress.text, 0x1600\n";
    let object = Session::of_file(kernels(&[("k", "v_nop")]) + placed).send(Export { kind: "co".into() }).bytes;
    let mut session = Session::of_file(object);
    let rows = session.send(GetComparison { rows: 0..9 }).rows;
    let address = &rows[3].cells[0].as_ref().unwrap().address;
    assert_eq!(address, "160C");
    assert_eq!(session.assert_that(address, "v0 < 64"), None);
    session.pick("assert:0xc, v1 == 0", true);
    assert_eq!(session.assertions(), ["k+0xc, v0 < 64, trap", "0xc, v1 == 0"]);
    assert_eq!(session.send(GetRewrite).changes, 1);
}

#[test]
fn assertions_outlast_none_and_defaults() {
    let mut session = Session::of_file(kernels(&[("k", "s_clause 0")]));
    session.assert_that("k", "v0 < 32");
    for (passes, sites) in [(Some(vec![]), "1 site"), (None, "2 sites")] {
        session.send(SetPasses { passes: passes.clone() });
        let view = session.send(GetRewrite);
        assert_eq!((view.is_default, view.summary.starts_with(sites)), (passes.is_none(), true), "{}", view.summary);
        assert_eq!(session.assertions(), ["line 7, v0 < 32, trap"]);
    }
}

#[test]
fn an_assertion_follows_its_instruction_or_says_that_it_is_gone() {
    let mut session = count();
    session
        .send(SetPasses { passes: Some(vec!["assert:0xc, vItem < 128".into(), "assert:line 9, v0 < LIMIT".into()]) });
    let longer = COUNT.replace("index\nglobal", "index\ns_nop 0\nglobal");
    session.send(SetText { text: longer.clone().into() });
    assert_eq!(session.assertions(), ["line 9, vItem < 128", "line 10, v0 < LIMIT"]);

    session.send(SetText { text: longer.replace("global_", "; ").replace(".set LIMIT", ".set MOST").into() });
    let view = session.send(GetRewrite);
    let problems: Vec<_> = view.passes.iter().filter_map(|pass| pass.problem.as_deref()).collect();
    let gone = "Its instruction is gone: `global_store_dword v1, v[vItem], s[8:9]`.";
    assert_eq!(
        (view.is_ready, &problems[..]),
        (true, &["Left out: `LIMIT` is no register, number or `.set` name.", gone][..])
    );
    session.pick(&view.passes[1].id, false);
    session.send(SetText { text: longer.into() });
    assert_eq!(session.assertions(), ["line 10, v0 < LIMIT"]);
}

#[test]
fn the_download_is_marked_a0_just_when_no_erratum_is_left() {
    let mut session = Session::of_file(kernels(&[("k", "ds_load_addtid_b32 v1")]));
    let is_a0 =
        |session: &mut Session| Session::of_file(session.send(DownloadRewritten).bytes).exported("s").contains("A0");
    let order = |session: &mut Session| Vec::from_iter(session.send(GetRewrite).passes.into_iter().map(|it| it.id));
    let usual = order(&mut session);
    session.pick("addtid", false);
    assert!(!is_a0(&mut session));
    session.pick("addtid", true);
    assert_eq!((is_a0(&mut session), order(&mut session)), (true, usual));
    session.send(MovePass { id: "addtid".into(), down: true });
    session.pick("clause", false);
    assert!(is_a0(&mut session));
}

#[test]
fn a_kernel_has_one_size_in_both_modes() {
    let text = kernels(&[("k", "v_nop")]);
    let mut session = Session::of_file(text.clone());
    assert_eq!(session.send(GetKernel)[0].value, "20 bytes");
    session.compare_with(&text.replace("v_nop", "v_nop\nv_nop"));
    assert!(session.send(GetRewrite).summary.ends_with("Code: 20 → 24 bytes."));
}

#[test]
fn export_saves_what_is_on_screen() {
    let text = "v_mov_b32 v1, 0\nds_read_b32 v2, v1 ; mine\nv_mov_b32 v3, v2\n";
    let mut session = Session::with(text, "gfx900", "{}");
    session.pick("insert-waits", true);
    assert_eq!(session.verified().headline, "Equal: both complete, with the same registers and LDS.");
    assert_eq!(session.exported("s"), text);
    session.send(SetView { key: "mode".into(), value: Some("rewrite".into()) });
    assert_eq!(session.exported("s"), text.replace("mine", "mine\ns_waitcnt lgkmcnt(0)"));
    session.assert_that("line 1", "v0 < 64");
    while session.send(AdvanceRewrite { steps: 500 }) {}
    assert!(session.exported("lst").contains("s_trap 2") && session.exported("s").contains("s_trap 2"));
    assert_eq!(session.send(Export { kind: "co".into() }), session.send(DownloadRewritten));
}

#[test]
fn every_kernel_is_verified_unless_one_is_chosen() {
    let store = |value| format!("v_mov_b32 v1, 0; v_mov_b32 v2, {value}; global_store_b32 v1, v2, s[2:3]");
    let program = |value| kernels(&[("first", &store(1)), ("second", &store(value))]);
    let mut session = Session::of_file(program(2));
    assert!(session.verified().headline.contains("in all 2 kernels, with the same bytes in 2 buffers"));
    session.compare_with(&program(3));
    assert!(session.verified().headline.starts_with("Different in kernel `second`"));
    session.compare_with(&program(2).replace("second", "third"));
    assert!(session.verified().headline.contains("After cannot start: it has no kernel of this name"));
    session.send(PickEntry { name: "first".into(), target: None });
    assert!(session.verified().is_equal);
}

#[test]
fn variables_are_compared_by_name_and_constants_are_a_change() {
    let text = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, r@rel32@lo+4\ns_addc_u32 s5, s5, r@rel32@hi+12\nv_mov_b32 v1, 4
        v_mov_b32 v2, 41\nglobal_store_dword v1, v2, s[4:5]\ns_endpgm\n.data\nr: .zero 8\n.rodata\nt: .long 7, 8";
    let mut session = Session::with(text, "gfx942", "{}");
    let mut against = |other: String| {
        session.compare_with(&other);
        (session.verified(), session.send(GetRewrite))
    };
    let moved = text.replace("r: ", "pad: .zero 16\nr: ");
    assert_eq!(against(moved.clone()).0.headline, "Equal: both complete, with the same bytes in 1 variable.");
    let (verdict, _) = against(moved.replace("41", "42"));
    assert_eq!(verdict.difference[1].text, "The first difference is in r[1], wave 0, lane 0.");
    let (verdict, view) = against(text.replace("7, 8", "7, 9"));
    assert_eq!((verdict.is_equal, &*view.warnings[0].text), (false, "Changed: the constant at t+0x4"));
}

#[test]
fn an_assertion_on_hex_keeps_its_instruction_as_assembly() {
    let mut session = Session::with("0x7e020280, 0x7e040281, 0xbf810000", "gfx942", "{}");
    assert_eq!(session.assert_that("0004", "v1 == 0"), None);
    session.send(EditAsAssembly);
    let line = session.exported("s").lines().position(|line| line.contains("v2, 1")).unwrap() + 1;
    assert_eq!(session.assertions(), [format!("line {line}, v1 == 0, trap")]);
}
