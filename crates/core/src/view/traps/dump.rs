//! What pasted registers say of a trap.

use super::state::{PARKED_AT, State, fact, trap_text};
use crate::isa::Family;
use crate::view::TrapsView;
use crate::view::registers::dump::Dump;

const PASTE_HINT: &str =
    "Paste values such as `ttmp0: 0x1010 ttmp1: 0x00027f00 trapsts: 0x100`, or a whole register dump.";

const OTHER_HANDLER: &str = "The ttmps disagree with the rest of the dump, so the target is wrong or another handler \
    wrote them. Their fields below may mean something else.";

/// The debug agent's names for trap ids. It calls any other id `TRAP`.
const TRAP_REASONS: [(&str, u8); 3] = [("BREAKPOINT", 1), ("ASSERT_TRAP", 2), ("DEBUG_TRAP", 3)];

/// Why the debug agent says that its first wave stopped, as in `(stopped, reason: ASSERT_TRAP)`.
fn stated_reasons(text: &str) -> Vec<&str> {
    let wave = text.find("(stopped, reason: ").and_then(|at| text[at..].split_once(": "));
    let reasons = wave.and_then(|(_, rest)| rest.split_once(')')).map_or("", |(reasons, _)| reasons);
    reasons
        .split('|')
        .filter(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_uppercase() || it == b'_'))
        .collect()
}

fn trap_id(reason: &str) -> Option<u8> {
    TRAP_REASONS.iter().find(|it| it.0 == reason).map(|it| it.1)
}

/// The agent knows the handler that ran, and its PC is the kernel's even if the wave is parked.
fn is_contradicted(state: &State, dump: Dump<'_>, reasons: &[&str]) -> bool {
    let (stop, stated_id) = (state.stop(), reasons.iter().find_map(|it| trap_id(it)).unwrap_or(0));
    let has_other_id = stop.trap_id != 0 && stop.trap_id != stated_id && !reasons.contains(&"TRAP");
    let has_other_pc = stop.parked_pc.zip(dump.value("pc")).is_some_and(|(parked, pc)| parked.abs_diff(pc) > 4);
    !reasons.is_empty() && (has_other_id || has_other_pc)
}

/// `text` is what the registers were read from.
pub fn view(dump: Dump<'_>, text: &str, title: String, family: Family, layout: Option<&str>) -> TrapsView {
    let value = |name: &str| dump.value(name).map(|value| value as u32);
    let (mut state, reasons) = (State::new(family, layout, value), stated_reasons(text));
    let mut view = state.view(title);
    if is_contradicted(&state, dump, &reasons) {
        view.explanation = Some(OTHER_HANDLER.into());
        state.ttmps.fill(None);
    }
    let (stop, mut causes) = (state.stop(), state.causes());
    if causes.is_empty() {
        let cause = |it: &&str| trap_id(it).map_or_else(|| it.to_lowercase().replace('_', " "), trap_text);
        causes.extend(reasons.iter().map(cause));
    }
    let causes = causes.join(" and ");
    let saved_pc = state.ttmps[0].and(state.ttmps[1]).map(|_| stop.saved_pc).filter(|&pc| pc != 0);
    let (kernel_pc, parked_at) = (stop.parked_pc.or(saved_pc), stop.parked_pc.and(saved_pc));
    let addresses = [("Saved PC", kernel_pc), (PARKED_AT, parked_at), ("Wave's PC", dump.value("pc"))];
    view.facts.extend((!causes.is_empty()).then(|| fact("Cause", causes.clone())));
    view.facts.extend(addresses.into_iter().filter_map(|(label, pc)| Some(fact(label, format!("{:#x}", pc?)))));
    let ending = match (stop.parked_pc, saved_pc) {
        (Some(pc), _) => format!(": the handler stopped the wave at {pc:#x} and parked it"),
        (_, Some(pc)) if stop.stopped => format!(": the handler stopped the wave at {pc:#x}"),
        (_, Some(pc)) => format!(", with the PC saved as {pc:#x}"),
        _ if stop.stopped => ": the handler stopped the wave".into(),
        _ => String::new(),
    };
    match (causes.is_empty(), stop.stopped) {
        (false, _) => view.story = Some(causes + &ending),
        (true, true) => view.story = Some(format!("an exception that these registers do not name{ending}")),
        _ if view.groups.is_empty() => {
            view.hint = Some(format!("There is no ttmp or status register here. {PASTE_HINT}"))
        }
        _ => view.hint = Some("These values record no trap.".into()),
    }
    view
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::dumped_registers;

    fn view_of(reason: &str, registers: &str) -> TrapsView {
        let text = format!("wave_1: pc=0x7f0000001010 (stopped, reason: {reason})\n{registers}");
        view(Dump(&dumped_registers(&text)), &text, String::new(), Family::Gfx9, None)
    }

    #[test]
    fn ttmps_that_contradict_the_agent_are_not_believed() {
        // An early handler kept an address where later ones record a stop.
        let view = view_of("ASSERT_TRAP", "ttmp6: d4000040 ttmp7: 000000a1 ttmp11: 00000000");
        assert_eq!(view.story.as_deref(), Some("s_trap 2 (abort)"));
        assert!(view.explanation.is_some() && view.facts.iter().all(|fact| fact.label != "Saved PC"));
    }

    #[test]
    fn ttmps_that_agree_with_the_agent_tell_their_story() {
        let view = view_of("ASSERT_TRAP", "ttmp6: 44000000 ttmp7: 00001010 ttmp11: 003f8000");
        let story = "s_trap 2 (abort): the handler stopped the wave at 0x7f0000001010 and parked it";
        assert_eq!((view.story.as_deref(), view.explanation), (Some(story), None));
    }

    #[test]
    fn the_agent_gives_the_cause_that_the_registers_lack() {
        let view = view_of("MEMORY_VIOLATION|ADDRESS_ERROR", "m0: 00000000 mode: 000003c0");
        assert_eq!(view.story.as_deref(), Some("memory violation and address error"));
    }
}
