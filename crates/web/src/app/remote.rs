//! The page's end of one worker.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use futures::channel::oneshot;
use gloo_events::EventListener;
use leptos::task::spawn_local;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{ErrorEvent, MessageEvent, Worker, WorkerOptions, WorkerType};

use crate::kit::dom::now;
use crate::parcel::Parcel;

/// Dropping it ends the worker, and cancels the replies that are due.
pub struct Remote {
    line: Rc<RefCell<Line>>,
    _listeners: [EventListener; 2],
}

struct Line {
    worker: Worker,
    /// The views of one change are asked for in one message and come in one, so that the page is laid out once and
    /// never shows half of a step.
    unsent: Vec<Parcel>,
    /// The worker answers in order.
    waiting: VecDeque<oneshot::Sender<Parcel>>,
    /// When it turned to the first of them. `None` until it has loaded.
    since: Option<f64>,
}

impl Remote {
    /// `died` hears the reason, if the worker panics, runs out of memory or cannot load.
    pub fn start(died: impl Fn(String) + Copy + 'static) -> Self {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options("worker-boot.js", &options).unwrap_throw();
        let line = Line { worker: worker.clone(), unsent: Vec::new(), waiting: VecDeque::new(), since: None };
        let line = Rc::new(RefCell::new(line));
        let replies = Rc::clone(&line);
        let on_message = EventListener::new(&worker, "message", move |event| {
            match Parcel::unpack(event.unchecked_ref::<MessageEvent>().data()) {
                Ok(parcels) => replies.borrow_mut().deliver(parcels),
                Err(reason) => died(reason),
            }
        });
        let on_error = EventListener::new(&worker, "error", move |event| {
            died(event.dyn_ref().map_or_else(|| "it could not be loaded".into(), ErrorEvent::message));
        });
        Self { line, _listeners: [on_message, on_error] }
    }

    pub fn post(&self, request: Parcel) -> oneshot::Receiver<Parcel> {
        let (sender, reply) = oneshot::channel();
        let mut line = self.line.borrow_mut();
        if line.waiting.is_empty() {
            line.since = line.since.map(|_| now());
        }
        line.waiting.push_back(sender);
        if request.message.asks_for_view() {
            if line.unsent.is_empty() {
                // This runs after the tasks of the other views, which the same change has queued.
                let line = Rc::clone(&self.line);
                spawn_local(async move { line.borrow_mut().send_views() });
            }
            line.unsent.push(request);
        } else {
            line.send_views();
            line.send(&[request]);
        }
        reply
    }

    /// For how many milliseconds the worker has been on one message.
    pub fn silence(&self) -> f64 {
        let line = self.line.borrow();
        line.since.filter(|_| !line.waiting.is_empty()).map_or(0.0, |since| now() - since)
    }
}

impl Line {
    fn send_views(&mut self) {
        let views = std::mem::take(&mut self.unsent);
        if !views.is_empty() {
            self.send(&views);
        }
    }

    fn send(&self, requests: &[Parcel]) {
        self.worker.post_message(&Parcel::pack(requests)).unwrap_throw();
    }

    fn deliver(&mut self, replies: Vec<Parcel>) {
        self.since = Some(now());
        for reply in replies {
            // Whoever asked may have lost interest.
            _ = self.waiting.pop_front().map(|asker| asker.send(reply));
        }
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.line.borrow().worker.terminate();
    }
}
