//! What the user is typing and has not yet handed in. Whatever reads or leaves the work must have that first.

use std::cell::{Cell, RefCell};

use leptos::prelude::*;

/// How typing reaches its owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    /// The user is still at it. The text is to be stored, and not yet acted on.
    Draft,
    New,
    /// It goes on from the last one, and is to be undone with it.
    Continued,
}

/// One for each field or editor.
#[derive(Clone, Copy)]
pub struct TypingState {
    id: u32,
    /// It hears whether this is only a draft.
    report: Callback<bool>,
}

thread_local! {
    static PENDING: RefCell<Option<TypingState>> = const { RefCell::new(None) };
    static IS_DRAFTED: Cell<bool> = const { Cell::new(true) };
}

impl TypingState {
    pub fn new(report: impl Fn(bool) + Send + Sync + 'static) -> Self {
        thread_local!(static COUNT: Cell<u32> = const { Cell::new(0) });
        let state = Self { id: COUNT.replace(COUNT.get().wrapping_add(1)), report: Callback::new(report) };
        on_cleanup(move || state.cancel());
        state
    }

    pub fn is_typing(self) -> bool {
        PENDING.with_borrow(|pending| pending.is_some_and(|state| state.id == self.id))
    }

    pub fn typed(self) {
        if !self.is_typing() {
            hand_in();
        }
        PENDING.set(Some(self));
        IS_DRAFTED.set(false);
    }

    pub fn hand_in(self) {
        if self.is_typing() {
            hand_in();
        }
    }

    pub fn cancel(self) {
        if self.is_typing() {
            PENDING.take();
        }
    }
}

pub fn is_pending() -> bool {
    PENDING.with_borrow(Option::is_some)
}

pub fn hand_in() {
    PENDING.take().and_then(|state| state.report.try_run(false));
}

/// Has the typing reported as a draft, if it has changed since the last.
pub fn draft() {
    let state = PENDING.with_borrow(|pending| *pending).filter(|_| !IS_DRAFTED.replace(true));
    state.and_then(|state| state.report.try_run(true));
}
