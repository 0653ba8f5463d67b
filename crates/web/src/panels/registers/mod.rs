//! Registers: the followed wave's masks, scalars, and vectors by lane.

mod grid;
mod lanes;
mod scalars;
mod types;

use leptos::prelude::*;
use wavestep_core::view::{GetRegisters, Location, RegisterName, RegistersView};

use self::grid::Grid;
use self::lanes::Lanes;
use self::scalars::{Mask, Scalars};
use self::types::{Formats, first_register};
use super::selection::{Selected, SelectionStrip};
use crate::app::{Answer, App, Setting};
use crate::kit::{Checkbox, Select, VirtualNode, prose};

/// The `id` of the field that edits the selected value.
const VALUE_FIELD: &str = "register-value";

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

    /// A pair goes by its first register, so that the selection outlasts a change of type.
    fn selected(self) -> (String, Option<u32>) {
        let selection = self.selection.get();
        let (name, lane) = selection.split_once(' ').unwrap_or((&selection, ""));
        (first_register(name), lane.parse().ok())
    }

    fn selected_value(self) -> Option<Selected> {
        let (name, lane) = self.selected();
        self.with(|request, view| {
            let Some(lane) = lane else {
                let mut scalars = view.specials.iter().chain(&view.scalars);
                let scalar = scalars.find(|scalar| first_register(&scalar.register.name) == name)?;
                return Some(Selected {
                    location: scalar.register.location,
                    label: scalar.register.name.clone(),
                    value: scalar.value.clone(),
                    format: scalar.register.ty.format(),
                    code: scalar.code.clone(),
                    is_watched: scalar.register.is_watched,
                });
            };
            let vector = view.vectors.iter().find(|vector| vector.register.name == name)?;
            let name = match vector.register.location {
                Some(Location::Register { registers, .. }) => registers.to_string(),
                _ => name,
            };
            Some(Selected {
                location: vector.register.location.map(|register| register.in_lane(lane)),
                label: format!("{name} lane {lane}"),
                value: vector.values.get(lane.checked_sub(request.lanes.start)? as usize)?.clone(),
                format: vector.register.ty.format(),
                code: None,
                is_watched: vector.watched.unbounded_shr(lane) & 1 == 1,
            })
        })
    }
}

pub fn panel() -> AnyView {
    let app = App::get();
    let (formats, wrap) = (Formats::new(app), app.setting("registers.wrap", "false"));
    let lanes = Lanes::new(wrap.flag());
    let answer = app.try_watch(move || {
        let (format, choices) = formats.chosen();
        Some(GetRegisters { format, choices, rows: lanes.scroller.rows.get(), lanes: lanes.on_screen.get() })
    });
    let registers = Registers { answer, selection: app.setting("registers.selected", "") };
    let absent = Memo::new(move |_| match &answer.read().as_ref()?.reply {
        Ok(view) => view.absent.clone(),
        Err(_) => Some("There are no registers until there is a program that can run.".into()),
    });
    let has_wave = move || absent.read().is_none();
    let is_dump = Memo::new(move |_| registers.with(|_, view| Some(view.is_dump)) == Some(true));
    let wave = move || {
        registers.with(|_, view| Some(if view.is_dump { "dump".into() } else { format!("wave {}", view.wave) }))
    };
    let selected_name = Memo::new(move |_| registers.selected().0);
    let has_type = Memo::new(move |_| {
        let is_special = |name: &str| first_register(name) == *selected_name.read();
        registers.with(|_, view| Some(view.specials.iter().any(|it| is_special(&it.register.name)))) == Some(false)
    });
    let type_menu = move || {
        view! {
            <Select
                label="Type of this register" options=types::options() attr:hidden=move || !has_type.get()
                value=Signal::derive(move || formats.of(&selected_name.read()))
                on_change=move |label: String| formats.choose(&selected_name.get_untracked(), &label)
            />
        }
    };
    view! {
        <div class="toolbar register-tools">
            <div class="wave" hidden=move || !has_wave()>
                <b>{wave}</b>
                <span class="dim">{move || registers.with(|_, view| view.state.clone())}</span>
            </div>
            <div class="masks" hidden=move || !has_wave()>
                <Mask name="exec" registers lanes bits=|view| view.exec />
                <Mask name="vcc" registers lanes bits=|view| view.vcc />
            </div>
            <Checkbox label="All lanes" checked=lanes.shows_all on_change=wrap.flag_setter() />
            <Select
                label="Register format" options=types::options() value=formats.common.signal()
                on_change=formats.common.setter()
            />
        </div>
        {move || absent.get().map(|reason| view! { <p class="empty"><span>{prose(&reason)}</span></p> })}
        <div class="fill registers" hidden=move || !has_wave()>
            <div class="scalar-files">
                <Scalars label="Special registers" registers list=|view| &view.specials class:specials=true />
                <Scalars label="Scalar registers" registers list=|view| &view.scalars class:numbered=true />
            </div>
            <Grid registers lanes />
            <SelectionStrip
                label="Selected register" field=VALUE_FIELD selected=Memo::new(move |_| registers.selected_value())
                extra=type_menu is_fixed=is_dump
            />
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
