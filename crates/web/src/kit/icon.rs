//! Line icons on a grid of 16.

use leptos::prelude::*;

#[derive(Clone, Copy)]
pub enum Icon {
    Restart,
    RunBack,
    StepBack,
    Step,
    StepOver,
    StepOut,
    StepBackInto,
    StepBackOut,
    RunToRow,
    Run,
    Pause,
    Up,
    Down,
    MoveUp,
    MoveDown,
    Grow,
    Split,
    Close,
    Save,
    Help,
    Undo,
    Redo,
}

impl Icon {
    fn path(self) -> &'static str {
        match self {
            Self::Restart => "M3 8a5 5 0 1 0 1.6-3.7M4.3 1.6v3h3",
            Self::RunBack => "M12 3v10L4 8z",
            Self::StepBack => "M13.5 9a5.6 5.6 0 0 0-10.6-2M2.5 3.5v3.8h3.8M8 11.2a.9.9 0 1 0 .01 0",
            Self::Step => "M8 1.5v7.5M4.8 6 8 9.2 11.2 6M8 12.2a.9.9 0 1 0 .01 0",
            Self::StepOver => "M2.5 9a5.6 5.6 0 0 1 10.6-2M13.5 3.5v3.8H9.7M8 11.2a.9.9 0 1 0 .01 0",
            Self::StepOut => "M8 9.5V2M4.8 5 8 1.8 11.2 5M8 12.2a.9.9 0 1 0 .01 0",
            Self::StepBackInto => "M14 2.5H9.5A3.5 3.5 0 0 0 6 6v3M3 6.2l3 3 3-3M6 12.2a.9.9 0 1 0 .01 0",
            Self::StepBackOut => "M11 9.5V8a3.5 3.5 0 0 0-3.5-3.5H3M5.8 1.5l-3 3 3 3M11 12.2a.9.9 0 1 0 .01 0",
            Self::RunToRow => "M1.5 8h8M6.5 4.8 9.7 8l-3.2 3.2M13 3v10",
            Self::Run => "M4 3v10l8-5z",
            Self::Pause => "M5.5 3.5v9M10.5 3.5v9",
            Self::Up => "M4 10l4-4 4 4",
            Self::Down => "M4 6l4 4 4-4",
            Self::MoveUp => "M3 2.5h10M8 13.5V6M5 8.8l3-3 3 3",
            Self::MoveDown => "M3 13.5h10M8 2.5V10M5 7.2l3 3 3-3",
            Self::Grow => "M3 3h10v10H3z",
            Self::Split => "M3 3h10v10H3zM3 8h10",
            Self::Close => "M4 4l8 8M12 4l-8 8",
            Self::Save => "M8 2v8M4.8 7 8 10.2 11.2 7M3 13.5h10",
            Self::Undo => "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
            Self::Redo => "m10.5 3 3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9",
            Self::Help => "M5.5 5.7a2.5 2.5 0 1 1 3.7 2.2C8.4 8.4 8 8.9 8 9.8M8 12.7v.1",
        }
    }

    pub fn view(self) -> impl IntoView {
        view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=self.path() /></svg> }
    }
}

/// A button with only an icon.
#[component]
pub fn IconButton(icon: Icon, #[prop(into)] label: String, #[prop(into)] on_click: Callback<()>) -> impl IntoView {
    view! {
        <button class="quiet square" aria-label=label.clone() title=label on:click=move |_| _ = on_click.try_run(())>
            {icon.view()}
        </button>
    }
}
