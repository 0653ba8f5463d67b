//! Keeps the user's actions in order while work is being opened.
//!
//! The worker takes requests in order, but a stored record has to be read before its request can go. A step that is
//! asked for meanwhile is meant for the new work.

use leptos::prelude::*;

use super::App;

/// The actions that wait, if work is being opened.
pub type Waiting = Option<Vec<Box<dyn FnOnce()>>>;

impl App {
    /// Acts now or, if work is being opened, after that.
    pub fn in_turn(self, action: impl FnOnce() + 'static) {
        match self.waiting.with_value(Option::is_some) {
            true => self.waiting.update_value(|waiting| waiting.get_or_insert_default().push(Box::new(action))),
            false => action(),
        }
    }

    /// From this call until the end of `opening`, the actions that are given to [`App::in_turn`] wait.
    pub(super) fn before_other_actions<T>(self, opening: impl Future<Output = T>) -> impl Future<Output = T> {
        self.waiting.update_value(|waiting| _ = waiting.get_or_insert_default());
        async move {
            let outcome = opening.await;
            let waiting = self.waiting.try_update_value(Option::take).flatten();
            waiting.into_iter().flatten().for_each(|action| self.in_turn(action));
            outcome
        }
    }
}
