//! The page's end of one worker.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use futures::channel::oneshot;
use gloo_events::EventListener;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, MessageEvent, Worker};

use crate::envelope::Envelope;
use crate::kit::dom::now;

#[wasm_bindgen(js_namespace = Wavestep)]
extern "C" {
    /// From `start.ts`: the worker that has been loading alongside the page, and after that a new one.
    #[wasm_bindgen(js_name = takeWorker)]
    fn take_worker() -> Worker;
}

/// Dropping it ends the worker, and cancels the replies that are due.
pub struct WorkerClient {
    channel: Rc<RefCell<Channel>>,
    _listeners: [EventListener; 2],
}

struct Channel {
    worker: Worker,
    /// The views of one change are asked for in one message and come in one, so that the page is laid out once and
    /// never shows half of a step.
    unsent: Vec<Envelope>,
    /// The worker answers in order.
    waiting: VecDeque<oneshot::Sender<Envelope>>,
    /// When it turned to the first of them. `None` until it has loaded.
    since: Option<f64>,
}

impl WorkerClient {
    /// `died` hears the reason, if the worker panics, runs out of memory or cannot load.
    pub fn start(died: impl Fn(String) + Copy + 'static) -> Self {
        let worker = take_worker();
        let channel = Channel { worker: worker.clone(), unsent: Vec::new(), waiting: VecDeque::new(), since: None };
        let channel = Rc::new(RefCell::new(channel));
        let replies = Rc::clone(&channel);
        let on_message = EventListener::new(&worker, "message", move |event| {
            match Envelope::unpack(event.unchecked_ref::<MessageEvent>().data()) {
                Ok(envelopes) => replies.borrow_mut().deliver(envelopes),
                Err(reason) => died(reason),
            }
        });
        let on_error = EventListener::new(&worker, "error", move |event| {
            died(event.dyn_ref().map_or_else(|| "it could not be loaded".into(), ErrorEvent::message));
        });
        Self { channel, _listeners: [on_message, on_error] }
    }

    pub fn post(&self, request: Envelope) -> oneshot::Receiver<Envelope> {
        let (sender, reply) = oneshot::channel();
        let mut channel = self.channel.borrow_mut();
        if channel.waiting.is_empty() {
            channel.since = channel.since.map(|_| now());
        }
        channel.waiting.push_back(sender);
        if request.message.asks_for_view() {
            if channel.unsent.is_empty() {
                // This runs after the tasks of the other views, which the same change has queued.
                let channel = Rc::clone(&self.channel);
                spawn_local(async move { channel.borrow_mut().send_views() });
            }
            channel.unsent.push(request);
        } else {
            channel.send_views();
            channel.send(&[request]);
        }
        reply
    }

    /// For how many milliseconds the worker has been on one message.
    pub fn silence(&self) -> f64 {
        let channel = self.channel.borrow();
        channel.since.filter(|_| !channel.waiting.is_empty()).map_or(0.0, |since| now() - since)
    }
}

impl Channel {
    fn send_views(&mut self) {
        let views = std::mem::take(&mut self.unsent);
        if !views.is_empty() {
            self.send(&views);
        }
    }

    fn send(&self, requests: &[Envelope]) {
        self.worker.post_message(&Envelope::pack(requests)).unwrap_throw();
    }

    fn deliver(&mut self, replies: Vec<Envelope>) {
        self.since = Some(now());
        for reply in replies {
            // Whoever asked may have lost interest.
            _ = self.waiting.pop_front().map(|asker| asker.send(reply));
        }
    }
}

impl Drop for WorkerClient {
    fn drop(&mut self) {
        self.channel.borrow().worker.terminate();
    }
}
