//! "Fix" and "Fix all": the fixes that the checks found, put into the source or else left to a pass.

use std::collections::BTreeMap;

use crate::analysis::Finding;
use crate::analysis::checks;
use crate::api::rewriting::with_source;
use crate::api::{CodeAddress, CodePart};
use crate::rewrite::Choice as PassChoice;
use crate::sliced::at_once;
use crate::view::*;

impl Handle for Fix {
    fn handle(self, session: &mut Session) -> Result<Fixed, Failure> {
        let is_wanted = |it: &&Finding| self.pc.is_none_or(|pc| pc == it.pc) && !it.fix_lines().is_empty();
        let (mut fixes, mut passes) = (BTreeMap::<u64, Vec<checks::Fix>>::new(), Vec::new());
        for finding in session.check.findings.iter().filter(is_wanted) {
            if let CodeAddress { part: CodePart::Program, address } = CodeAddress::of_pc(finding.pc) {
                fixes.entry(address).or_default().push(finding.fix.clone());
                passes.extend(PassChoice::curing(finding.kind).map(|pass| pass.to_string()));
            }
        }
        let &first = fixes.keys().next().ok_or_else(|| Failure::new("There is no missing wait or nop to fix here."))?;
        let Some(edited) = at_once(with_source(session.code()?, async |source| Some(source?.with_fixes(&fixes))))
        else {
            passes.into_iter().try_for_each(|id| session.ask(PickPass { id, is_picked: true }))?;
            return Ok(Fixed::ByPasses);
        };
        let edited = edited.map_err(|reason| format!("The source is as it was, since {reason}."))?;
        let line = edited.addresses(first).and_then(|[_, own]| edited.program.line_at(own)).unwrap_or(1);
        session.ask(SetText { text: edited.text.into() })?;
        session.text_revision += 1;
        Ok(Fixed::InText { line })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOAD: &str = "v_mov_b32 v1, 0\nds_read_b32 v2, v1\n";
    const WAIT: &str = "s_waitcnt lgkmcnt(0)";

    fn checked(text: &str) -> Session {
        let mut session = Session::with(text, "gfx900", r#"{"grid": [128]}"#);
        assert_ne!(problems(&mut session), 0);
        session
    }

    fn problems(session: &mut Session) -> usize {
        while session.send(Check { steps: 50_000 }).busy {}
        session.send(GetProblems).total
    }

    fn text(session: &mut Session) -> String {
        String::from_utf8(session.send(GetText).bytes).unwrap()
    }

    #[track_caller]
    fn fixed(source: &str) -> String {
        let mut session = checked(source);
        session.send(Fix { pc: None });
        assert_eq!(problems(&mut session), 0);
        text(&mut session)
    }

    #[test]
    fn the_wait_gets_a_line_of_its_own_and_all_else_stays() {
        let source = "; é\r\n\tv_mov_b32 v1, 0\r\n\tds_read_b32 v2, v1 // in\r\n\r\n\tv_mov_b32 v3, v2 ; use";
        let mut session = checked(source);
        session.send(ToggleBreakpoint { row: 2 });
        let (revision, launch) = (session.send(GetSource).text_revision, session.document.launch.clone());
        assert_eq!(session.send(Fix { pc: None }), Fixed::InText { line: 6 });
        assert_eq!(text(&mut session), source.replace("\tv_mov_b32 v3", &format!("\t{WAIT}\r\n\tv_mov_b32 v3")));
        let view = session.send(GetSource);
        assert_eq!((view.text_revision > revision, view.target.as_deref()), (true, Some("gfx900")));
        assert_eq!((&session.document.launch, &session.document.passes), (&launch, &None));
        assert_eq!(session.send(GetStops)[0].label, "line 6: v_mov_b32_e32 v3, v2");
        assert_eq!(problems(&mut session), 0);
        assert!(session.try_send(Fix { pc: None }).is_err());
    }

    #[test]
    fn one_problem_is_fixed_alone_and_then_the_other() {
        let mut session = checked(&format!("{LOAD}v_mov_b32 v3, v2\nv_mov_b32 v4, v3 row_mirror\n"));
        let pc = Some(session.check.findings[1].pc);
        session.send(Fix { pc });
        assert_eq!(problems(&mut session), 1);
        session.send(Fix { pc: Some(session.check.findings[0].pc) });
        assert_eq!(problems(&mut session), 0);
        assert_eq!(
            text(&mut session),
            format!("{LOAD}{WAIT}\nv_mov_b32 v3, v2\ns_nop 1\nv_mov_b32 v4, v3 row_mirror\n")
        );
    }

    #[test]
    fn the_wait_goes_below_a_label_on_the_same_line() {
        let source = format!("{LOAD}s_branch a\ns_endpgm\na: /* x: */ v_mov_b32 v3, v2\n");
        let indent = " ".repeat(12);
        assert_eq!(fixed(&source), source.replace(" v_mov_b32 v3", &format!("\n{indent}{WAIT}\n{indent}v_mov_b32 v3")));
    }

    #[test]
    fn a_repeat_gets_one_line_for_all_its_rounds() {
        let source = "v_mov_b32 v1, 0\n.irp n, 2, 3\n ds_read_b32 v\\n, v1\n v_mov_b32 v4, v\\n\n.endr\n";
        assert_eq!(fixed(source), source.replace(" v_mov_b32 v4", &format!(" {WAIT}\n v_mov_b32 v4")));
    }

    #[test]
    fn a_macro_is_edited_only_if_the_wait_belongs_inside_it() {
        let source = format!(".macro copy to\n  v_mov_b32 \\to, v2\n.endm\n{LOAD}copy v3\ncopy v4\n");
        assert_eq!(fixed(&source), source.replace("copy v3", &format!("{WAIT}\ncopy v3")));

        let source = format!(".macro get to\n{LOAD}  v_mov_b32 \\to, v2\n.endm\nget v3\nget v4\n");
        let mut session = checked(&source);
        session.send(ToggleBreakpoint { row: 5 });
        session.send(SetPasses { passes: Some(vec!["assert:line 7 instruction 3, v2 == 0".into()]) });
        session.send(Fix { pc: None });
        assert_eq!(text(&mut session), source.replace("  v_mov", &format!("  {WAIT}\n  v_mov")));
        assert_eq!(session.send(GetStops)[0].label, "line 8: v_mov_b32_e32 v4, v2");
        assert_eq!(session.send(GetRewrite).passes[0].id, "assert:line 8 instruction 4, v2 == 0");
        assert_eq!(problems(&mut session), 0);
    }

    #[test]
    fn text_that_counts_bytes_is_left_alone() {
        let far = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, 16\ns_addc_u32 s5, s5, 0\nv_mov_b32 v3, v2\ns_nop 0\ns_endpgm";
        for tail in ["s_cbranch_execz 1\nv_mov_b32 v3, v2\ns_endpgm", far] {
            let source = format!("{LOAD}{tail}");
            let mut session = checked(&source);
            let refusal = session.try_send(Fix { pc: None }).unwrap_err().message;
            assert!(refusal.contains("line 3 reaches its target by a count of bytes"), "{refusal}");
            assert_eq!(text(&mut session), source);
        }
    }

    #[test]
    fn without_source_each_fix_adds_its_pass() {
        let mut source = checked(&format!("{LOAD}v_mov_b32 v3, v2\nv_mov_b32 v4, v3 row_mirror\ns_endpgm"));
        let mut session = checked(&String::from_utf8(source.send(Export { kind: "hex".into() }).bytes).unwrap());
        session.send(SetPasses { passes: Some(vec!["assert:0x0, v0 < 64".into()]) });
        for index in [0, 1, 0] {
            assert_eq!(session.send(Fix { pc: Some(session.check.findings[index].pc) }), Fixed::ByPasses);
        }
        assert_eq!(session.document.passes.unwrap(), ["assert:0x0, v0 < 64", "insert-waits", "insert-nops"]);
    }
}
