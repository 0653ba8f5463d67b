//! The page's end of one worker.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use futures::channel::oneshot;
use gloo_events::EventListener;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{ErrorEvent, MessageEvent, Worker, WorkerOptions, WorkerType};

use crate::kit::dom::now;
use crate::parcel::Parcel;

/// Dropping it ends the worker, and cancels the replies that are due.
pub struct Remote {
    worker: Worker,
    queue: Rc<RefCell<Queue>>,
    _listeners: [EventListener; 2],
}

#[derive(Default)]
struct Queue {
    /// The worker answers in order.
    waiting: VecDeque<Asker>,
    /// Replies that wait for those of the views that were asked for after them.
    held: Vec<(Asker, Parcel)>,
    /// When it turned to the first of them. `None` until it has loaded.
    since: Option<f64>,
}

struct Asker {
    reply: oneshot::Sender<Parcel>,
    wants_view: bool,
}

impl Remote {
    /// `died` hears the reason, if the worker panics, runs out of memory or cannot load.
    pub fn start(died: impl Fn(String) + Copy + 'static) -> Self {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options("worker-boot.js", &options).unwrap_throw();
        let queue = Rc::new(RefCell::new(Queue::default()));
        let replies = Rc::clone(&queue);
        let on_message = EventListener::new(&worker, "message", move |event| {
            match Parcel::unpack(event.unchecked_ref::<MessageEvent>().data()) {
                Ok(reply) => replies.borrow_mut().deliver(reply),
                Err(reason) => died(reason),
            }
        });
        let on_error = EventListener::new(&worker, "error", move |event| {
            died(event.dyn_ref().map_or_else(|| "it could not be loaded".into(), ErrorEvent::message));
        });
        Self { worker, queue, _listeners: [on_message, on_error] }
    }

    pub fn post(&self, request: &Parcel) -> oneshot::Receiver<Parcel> {
        let (sender, reply) = oneshot::channel();
        let mut queue = self.queue.borrow_mut();
        if queue.waiting.is_empty() {
            queue.since = queue.since.map(|_| now());
        }
        queue.waiting.push_back(Asker { reply: sender, wants_view: request.message.asks_for_view() });
        self.worker.post_message(&request.pack()).unwrap_throw();
        reply
    }

    /// For how many milliseconds the worker has been on one request.
    pub fn silence(&self) -> f64 {
        let queue = self.queue.borrow();
        queue.since.filter(|_| !queue.waiting.is_empty()).map_or(0.0, |since| now() - since)
    }
}

impl Queue {
    /// The views of one change arrive together, so that the page is laid out once and never shows half of a step.
    fn deliver(&mut self, reply: Parcel) {
        self.since = Some(now());
        self.held.extend(self.waiting.pop_front().map(|asker| (asker, reply)));
        if self.waiting.front().is_none_or(|next| !next.wants_view) {
            // Whoever asked may have lost interest.
            self.held.drain(..).for_each(|(asker, reply)| _ = asker.reply.send(reply));
        }
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
