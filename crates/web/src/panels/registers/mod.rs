//! Registers: the followed wave's masks, scalars, and vectors by lane.

mod grid;
mod scalars;

use leptos::prelude::*;
use wavestep_core::view::{GetRegisters, NumberFormat, RegisterName, RegistersView};

use self::grid::{Grid, Lanes};
use self::scalars::{Mask, Scalars};
use super::inspector::{Inspected, Inspector};
use crate::app::{Answer, App, Setting};
use crate::kit::{Checkbox, Select, VirtualNode, choices, prose};

/// What the parts of the panel share.
#[derive(Clone, Copy)]
struct Registers {
    answer: ReadSignal<Option<Answer<GetRegisters>>>,
    /// "s4", or "v2 17" for a lane.
    selection: Setting,
}

impl Registers {
    fn with<T>(self, read: impl FnOnce(&GetRegisters, &RegistersView) -> Option<T>) -> Option<T> {
        self.answer.with(|answer| read(&answer.as_ref()?.request, answer.as_ref()?.reply.as_ref().ok()?))
    }

    fn selected(self) -> (String, Option<u32>) {
        let selection = self.selection.get();
        selection.split_once(' ').map_or((selection.clone(), None), |(name, lane)| (name.into(), lane.parse().ok()))
    }

    fn inspected(self) -> Option<Inspected> {
        let (name, lane) = self.selected();
        self.with(|request, view| {
            let Some(lane) = lane else {
                let scalar = view.specials.iter().chain(&view.scalars).find(|scalar| scalar.register.name == name)?;
                let is_hex = view.specials.contains(scalar) || scalar.pointer.is_some();
                let format = if is_hex { NumberFormat::Hex64 } else { request.format };
                let (value, pointer) = (scalar.value.clone(), scalar.pointer.clone());
                return Some(Inspected {
                    location: scalar.register.location,
                    label: name,
                    value,
                    format,
                    pointer,
                    is_watched: scalar.register.is_watched,
                });
            };
            let vector = view.vectors.iter().find(|vector| vector.register.name == name)?;
            let at = lane.checked_sub(request.lanes.start)? as usize;
            Some(Inspected {
                location: vector.register.location.map(|register| register.in_lane(lane)),
                label: format!("{name} lane {lane}"),
                value: vector.values.get(at)?.clone(),
                format: request.format,
                pointer: vector.pointers.get(at).cloned().flatten(),
                is_watched: vector.watched.unbounded_shr(lane) & 1 == 1,
            })
        })
    }
}

pub fn panel() -> AnyView {
    let app = App::get();
    let (format, wrap) = (app.setting("registers.format", "hex"), app.setting("registers.wrap", "false"));
    let lanes = Lanes::new(wrap.flag());
    let answer = app.try_watch(move || {
        let format = NumberFormat::from_label(&format.get()).unwrap_or_default();
        Some(GetRegisters { format, rows: lanes.scroller.rows.get(), lanes: lanes.on_screen.get() })
    });
    let registers = Registers { answer, selection: app.setting("registers.selected", "") };
    let absent = Memo::new(move |_| match &answer.read().as_ref()?.reply {
        Ok(view) => view.absent.clone(),
        Err(_) => Some("There are no registers until there is a program that can run.".into()),
    });
    let is_dump = move || registers.with(|_, view| Some(view.is_dump)) == Some(true);
    let has_wave = move || absent.read().is_none();
    let wave = move || {
        registers.with(|_, view| Some(if view.is_dump { "crash dump".into() } else { format!("wave {}", view.wave) }))
    };
    view! {
        <div class="toolbar">
            <b hidden=move || !has_wave()>{wave}</b>
            <span class="dim">{move || registers.with(|_, view| view.state.clone())}</span>
            <span class="spacer" />
            <Checkbox label="Wrap lanes" checked=lanes.wraps on_change=wrap.flag_setter() />
            <Select
                label="Register format" options=choices(NumberFormat::FOR_REGISTERS.map(NumberFormat::label)) value=format.signal()
                on_change=format.setter()
            />
        </div>
        {move || absent.get().map(|reason| view! { <p class="empty"><span>{prose(&reason)}</span></p> })}
        <div class="fill registers" hidden=move || !has_wave()>
            <div class="masks">
                <Mask name="exec" registers lanes bits=|view| view.exec />
                <Mask name="vcc" registers lanes bits=|view| view.vcc />
            </div>
            <Scalars label="Special registers" registers list=|view| &view.specials class:specials=true />
            <Scalars label="Scalar registers" registers list=|view| &view.scalars class:numbered=true />
            <Grid registers lanes />
            <Inspector inspected=Memo::new(move |_| registers.inspected()) attr:hidden=is_dump />
        </div>
    }
    .into_any()
}

/// A register's name, with what the next instruction does to it.
fn name(register: &RegisterName) -> impl Iterator<Item = VirtualNode> {
    let (mark, meaning) = match (register.next_reads, register.next_writes) {
        (true, true) => ("rw", "the next instruction reads and writes it"),
        (true, false) => ("r", "the next instruction reads it"),
        (false, true) => ("w", "the next instruction writes it"),
        (false, false) => ("", ""),
    };
    let name = VirtualNode::span(if register.is_watched { "register watched" } else { "register" })
        .text(register.name.clone());
    let alias = register.alias.clone().map(|alias| VirtualNode::span("alias").attr("title", alias.clone()).text(alias));
    [name].into_iter().chain(alias).chain([VirtualNode::span("use").attr("data-use", mark).attr("title", meaning)])
}
