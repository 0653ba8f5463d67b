//! One instruction: its sentence, operands, matrices, bits and spellings.

use leptos::prelude::*;
use wavestep_core::view::{
    EncodingField, GetInstruction, GetSpellings, InstructionView, OperandValue, OperandValues, Spelling, Subject,
};

use super::matrices::matrices;
use crate::app::{App, Setting};
use crate::kit::{BitField, Bits, Select, VirtualNode, code, keyed_children, numbered, prose};
use crate::panels::profile::cost_section;

/// Shows nothing while there is no subject.
pub fn explanation(subject: Signal<Option<Subject>>) -> AnyView {
    let app = App::get();
    let (lane, block) = (app.setting("instruction.lane", ""), app.setting("instruction.block", "0"));
    let answer = app.try_watch(move || {
        Some(GetInstruction { subject: subject.get()?, lane: lane.parsed(), block: block.parsed().unwrap_or(0) })
    });
    let reply = Memo::new(move |_| answer.read().as_ref().map(|answer| answer.reply.clone()));
    let refusal = move || Some(reply.read().as_ref()?.as_ref().err()?.message.clone());
    let shown = Memo::new(move |_| reply.get().and_then(Result::ok).unwrap_or_default());
    let tokens = move || vec![((), shown.read().tokens.clone())];
    let text = keyed_children(tokens, |tokens| VirtualNode::new("p").children(code(tokens, None)));
    let is_hidden = move || shown.read().words.is_empty();
    view! {
        {move || refusal().map(|why| view! { <p class="empty">{why}</p> })}
        <div class="scroll padded explanation" role="region" aria-label="Explanation" tabindex="0" hidden=is_hidden>
            <div node_ref=text class="mono subject" />
            <p>{move || prose(&shown.read().sentence)}</p>
            <p class="dim">{move || shown.read().fidelity.as_deref().map(prose)}</p>
            {move || shown.read().flaw.clone().map(|flaw| view! { <p class="flaw">"Irregular: " {flaw}</p> })}
            {operands(Memo::new(move |_| shown.read().values.clone()), lane)}
            {matrices(shown, block)}
            {cost_section(subject)}
            {encoding(shown)}
            {spellings(subject)}
        </div>
    }
    .into_any()
}

fn operands(values: Memo<Option<OperandValues>>, lane: Setting) -> AnyView {
    let lane_count = Memo::new(move |_| values.read().as_ref().map_or(0, |values| values.lane_count as usize));
    let shown_lane = Signal::derive(move || values.read().as_ref().map_or(0, |values| values.lane).to_string());
    let is_inactive = move || values.read().as_ref().is_some_and(|it| it.lane_count > 0 && !it.is_lane_active);
    view! {
        <section hidden=move || values.read().as_ref().is_none_or(|values| values.operands.is_empty())>
            <div class="row">
                <h3>"Operands"</h3>
                <span class="dim">{move || values.read().as_ref().map(|values| values.moment.clone())}</span>
                <span class="spacer" />
                <span class="flaw" hidden=move || !is_inactive()>"inactive"</span>
                <span hidden=move || lane_count.get() == 0>
                    <Select
                        label="Lane" options=Signal::derive(move || numbered("lane", lane_count.get()))
                        value=shown_lane on_change=lane.setter()
                    />
                </span>
            </div>
            {move || values.get().map(operand_table)}
        </section>
    }
    .into_any()
}

fn operand_table(OperandValues { operands, has_after, .. }: OperandValues) -> AnyView {
    let row = |OperandValue { name, reads, writes, before, after }| {
        let used = match (reads, writes) {
            (true, true) => "both",
            (false, true) => "written",
            _ => "read",
        };
        let is_changed = after.as_ref().is_some_and(|after| *after != before);
        view! {
            <tr>
                <th scope="row" class="mono t-register">{name}</th>
                <td class="dim">{used}</td>
                <td class="mono">{before}</td>
                <td class="mono" hidden=!has_after><span class:changed=is_changed>{after}</span></td>
            </tr>
        }
    };
    view! {
        <table class="data" aria-label="Operands">
            <thead>
                <tr>
                    <th>"Register"</th> <th>"Use"</th> <th>{if has_after { "Before" } else { "Now" }}</th>
                    <th hidden=!has_after>"After"</th>
                </tr>
            </thead>
            <tbody>{operands.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn encoding(shown: Memo<InstructionView>) -> AnyView {
    let bits = |EncodingField { name, low, width, value }| Bits { name, low, width, value };
    let fields = Memo::new(move |_| shown.read().fields.iter().cloned().map(bits).collect::<Vec<_>>());
    let words = Memo::new(move |_| shown.read().words.clone());
    view! {
        <section>
            <div class="row"><h3>"Encoding"</h3> <span class="dim">{move || shown.read().encoding.clone()}</span></div>
            <BitField label="Encoding" words fields />
        </section>
    }
    .into_any()
}

fn spellings(subject: Signal<Option<Subject>>) -> AnyView {
    let answer = App::get().try_watch(move || Some(GetSpellings { subject: subject.get()? }));
    let row = |Spelling { targets, text, words, is_example }| {
        let targets = match &targets[..] {
            [first, _, .., last] => format!("{first} to {last}"),
            few => few.join(", "),
        };
        let remark = if text.is_empty() {
            "no such instruction"
        } else if is_example {
            "takes other operands:"
        } else {
            ""
        };
        view! {
            <tr>
                <th scope="row">{targets}</th>
                <td>
                    <span class="dim">{remark}</span> " " <span class="mono">{text}</span> " "
                    <span class="mono dim words">{words}</span>
                </td>
            </tr>
        }
    };
    let rows = move || answer.read().as_ref().and_then(|answer| answer.reply.clone().ok()).unwrap_or_default();
    view! {
        <section>
            <h3>"On each target"</h3>
            <table class="data spellings" aria-label="On each target">
                <tbody>{move || rows().into_iter().map(row).collect_view()}</tbody>
            </table>
        </section>
    }
    .into_any()
}
