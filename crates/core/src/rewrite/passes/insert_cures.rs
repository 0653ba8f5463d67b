//! The passes that apply the cures of the checks: those that a run found, and those that the code alone shows.

use crate::analysis::checks::{Cure, Kind};
use crate::analysis::paths::{missing_spacers, missing_waits};
use crate::rewrite::{Body, Outcome, Pass, Rule, Scope, Site};

pub static WAITS: Pass = Pass {
    name: "insert-waits",
    reason: "A register or LDS must not be used until the load that fills it has been waited for.",
    scope: Scope::Findings,
    rule: Rule::Insert(|site, body| {
        let cures = site.subject.cures[0].get_or_init(|| missing_waits(&site.subject.flow));
        insert(site, body, Kind::MissingWait, cures.get(&site.index))
    }),
};

pub static NOPS: Pass = Pass {
    name: "insert-nops",
    reason: "The hardware does not keep some pairs of instructions apart by itself.",
    scope: Scope::Findings,
    rule: Rule::Insert(|site, body| {
        let family = site.instruction.isa().family();
        let cures = site.subject.cures[1].get_or_init(|| missing_spacers(&site.subject.flow, family));
        insert(site, body, Kind::WaitStates, cures.get(&site.index))
    }),
};

fn insert(site: &Site<'_>, body: &mut Body<'_>, kind: Kind, on_some_path: Option<&Cure>) -> Outcome {
    let found = site.findings().filter(|finding| finding.kind == kind).map(|finding| &finding.cure);
    let cure = found.chain(on_some_path).cloned().reduce(Cure::and);
    let lines = cure.map(|cure| cure.lines(site.instruction.isa().family()));
    lines.into_iter().flatten().try_for_each(|line| body.emit(line))
}

#[cfg(test)]
mod tests {
    use crate::analysis::Finding;
    use crate::analysis::checks::tests::{assemble, launch, run};
    use crate::object::Program;
    use crate::rewrite::{Rewritten, Selection, rewrite};

    /// Two waves swap values through LDS, three times. Each `wait` is needed.
    const EXCHANGE: &str = "
        s_load_dword s10, s[8:9], 0
        v_lshlrev_b32 v2, 2, v0
        v_xor_b32 v3, 256, v2
        v_mov_b32 v8, v0
        wait km 0
        s_add_u32 s10, s10, 3
    again:
        global_load_dword v4, v2, s[8:9]
        global_load_dword v5, v2, s[8:9] offset:512
        wait load 1
        v_xor_b32 v8, v8, v4
        wait load 0
        v_xor_b32 v8, v8, v5
        ds_write_b32 v2, v8
        wait ds 0
        barrier
        ds_read_b32 v6, v3
        ds_read_b32 v7, v3
        wait ds 1
        v_xor_b32 v8, v8, v6
        wait ds 0
        barrier
        v_xor_b32 v8, v8, v7
        s_sub_u32 s10, s10, 1
        s_cmp_lg_u32 s10, 0
        s_cbranch_scc1 again
        global_store_dword v2, v8, s[8:9]
        s_endpgm";

    fn spelled(line: &str, is_gfx12: bool) -> String {
        match (line.split_whitespace().collect::<Vec<_>>().as_slice(), is_gfx12) {
            (["wait", counter, count], true) => format!("s_wait_{counter}cnt {count}\n"),
            (["wait", "load", count], false) => format!("s_waitcnt vmcnt({count})\n"),
            (["wait", _, count], false) => format!("s_waitcnt lgkmcnt({count})\n"),
            (["barrier"], true) => "s_barrier_signal -1\ns_barrier_wait -1\n".into(),
            (["barrier"], false) => "s_barrier\n".into(),
            _ => format!("{line}\n"),
        }
    }

    fn apply(pass: &str, program: &Program, findings: &[Finding]) -> Rewritten {
        let selection = Selection::new(program.target, Some(&[pass.into()])).unwrap();
        rewrite(program, &selection, findings).unwrap()
    }

    #[test]
    fn deleting_any_one_wait_is_found_and_mended() {
        let launch = launch(128, "");
        for target in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200", "gfx1250"] {
            let without = |deleted: Option<usize>| {
                let lines = EXCHANGE.lines().enumerate().filter(|(index, _)| Some(*index) != deleted);
                assemble(target, &lines.map(|(_, line)| spelled(line, target.starts_with("gfx12"))).collect::<String>())
            };
            assert_eq!(run(&without(None), &launch), [], "{target}");
            assert!(apply("insert-waits", &without(None), &[]).patches.is_empty(), "{target}");
            for (index, line) in EXCHANGE.lines().enumerate().filter(|(_, line)| line.contains("wait")) {
                let wrong = without(Some(index));
                let findings = run(&wrong, &launch);
                assert!(!findings.is_empty(), "{target} without {line}");
                assert_eq!(run(&apply("insert-waits", &wrong, &findings).program, &launch), [], "{target}: {line}");
            }
        }
    }

    #[test]
    fn the_passes_mend_paths_that_no_run_took_and_then_have_nothing_to_do() {
        let source = "
            s_cmp_eq_u32 0, 0
            v_mov_b32 v2, 0
            s_cbranch_scc1 join
            ds_read_b32 v3, v1
            s_nop 7
        join:
            v_mov_b32_dpp v3, v2 row_shr:1 row_mask:0xf bank_mask:0xf
            s_endpgm";
        for pass in ["insert-waits", "insert-nops"] {
            let once = apply(pass, &assemble("gfx803", source), &[]);
            assert_eq!(once.patches.len(), 1, "{pass}");
            assert!(apply(pass, &once.program, &[]).patches.is_empty(), "{pass}");
        }
    }

    #[test]
    fn nops_mend_what_the_stepping_of_the_run_needs() {
        let source = "v_wmma_i32_16x16x64_iu8 v[8:15], v[16:23], v[24:31], 0\nv_mov_b32 v3, v8\ns_endpgm";
        let (program, on_a0) = (assemble("gfx1250", source), launch(32, r#""stepping": "a0","#));
        let for_b0 = apply("insert-nops", &program, &[]).program;
        assert_eq!((run(&for_b0, &launch(32, "")).len(), run(&for_b0, &on_a0).len()), (0, 1));
        assert_eq!(run(&apply("insert-nops", &program, &run(&program, &on_a0)).program, &on_a0), []);
    }
}
