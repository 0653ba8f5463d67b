//! Whether the page shows all that comes of what the user has done. Until it does, its body has `data-busy`.
//!
//! It is not `aria-busy`, under which some screen readers hide the whole page.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use leptos::prelude::{document, request_animation_frame, set_timeout};

/// Keeps the page busy for as long as it lives.
pub struct Busy(());

thread_local! {
    static COUNT: Cell<usize> = const { Cell::new(0) };
    static IS_LOOKING: Cell<bool> = const { Cell::new(false) };
    static WHEN_IDLE: RefCell<Vec<Box<dyn FnOnce()>>> = const { RefCell::new(Vec::new()) };
}

impl Busy {
    pub fn begin() -> Self {
        if COUNT.replace(COUNT.get() + 1) == 0 {
            mark(true);
        }
        Self(())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        COUNT.set(COUNT.get() - 1);
        // A reply leads to effects and a layout, and those to more requests. After a frame, they have all been made.
        if COUNT.get() == 0 && !IS_LOOKING.replace(true) {
            request_animation_frame(|| set_timeout(look, Duration::ZERO));
        }
    }
}

/// Runs an action once the page has caught up.
pub fn when_idle(action: impl FnOnce() + 'static) {
    let _busy = Busy::begin();
    WHEN_IDLE.with_borrow_mut(|actions| actions.push(Box::new(action)));
}

fn look() {
    IS_LOOKING.set(false);
    if COUNT.get() == 0 {
        mark(false);
        WHEN_IDLE.take().into_iter().for_each(|action| action());
    }
}

fn mark(is_busy: bool) {
    _ = document().body().map(|body| body.toggle_attribute_with_force("data-busy", is_busy));
}
