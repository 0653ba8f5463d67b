//! Gives each large change to the page a frame of its own, so that several together are never one long task.

use std::cell::Cell;
use std::time::Duration;

use leptos::prelude::{request_animation_frame, set_timeout};

use super::busy::Busy;

/// Whether the coming frame was free.
pub fn take_frame() -> bool {
    thread_local!(static IS_TAKEN: Cell<bool> = const { Cell::new(false) });
    let was_free = !IS_TAKEN.replace(true);
    if was_free {
        after_frame(|| IS_TAKEN.set(false));
    }
    was_free
}

pub fn after_frame(action: impl FnOnce() + 'static) {
    let busy = Busy::begin();
    let act = move || {
        action();
        drop(busy);
    };
    request_animation_frame(|| set_timeout(act, Duration::ZERO));
}

/// For a change that can wait. It lets a frame pass first, in which the lists may ask for theirs.
pub fn in_spare_frame(action: Box<dyn FnOnce()>) {
    after_frame(|| if take_frame() { action() } else { in_spare_frame(action) });
}

#[cfg(test)]
mod tests {
    use futures::channel::oneshot;
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    async fn two_changes_never_share_a_frame() {
        let [(first, first_done), (second, mut second_done)] = [(); 2].map(|()| oneshot::channel());
        for done in [first, second] {
            in_spare_frame(Box::new(move || _ = done.send(())));
        }
        first_done.await.unwrap();
        assert!(!take_frame());
        gloo_timers::future::TimeoutFuture::new(0).await;
        assert_eq!(second_done.try_recv(), Ok(None));
        second_done.await.unwrap();
    }
}
