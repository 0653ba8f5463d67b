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

struct Posted {
    request: Envelope,
    /// It is a view that will be asked for again after each change, so it need not wait for an unfinished request.
    may_overtake: bool,
    asker: oneshot::Sender<Envelope>,
}

struct Channel {
    worker: Worker,
    /// The views of one change are asked for in one message and come in one, so that the page is laid out once and
    /// never shows half of a step.
    unsent: VecDeque<Posted>,
    /// The worker answers in order. `None` is for a request that has been taken back, and will be sent again.
    waiting: VecDeque<Option<Posted>>,
    /// The request that takes several slices, while there is one.
    unfinished: Option<Unfinished>,
    /// When the worker turned to its present request. `None` until it has loaded.
    since: Option<f64>,
}

struct Unfinished {
    is_view: bool,
    was_overtaken: bool,
}

impl WorkerClient {
    /// `died` hears the reason, if the worker panics, runs out of memory or cannot load. `outdated` is told when views have
    /// shown the session as it was before a request that came earlier than they did.
    pub fn start(died: impl Fn(String) + Copy + 'static, outdated: impl Fn() + 'static) -> Self {
        let worker = take_worker();
        let (unsent, waiting) = Default::default();
        let channel =
            Rc::new(RefCell::new(Channel { worker: worker.clone(), unsent, waiting, unfinished: None, since: None }));
        let replies = Rc::clone(&channel);
        let on_message = EventListener::new(&worker, "message", move |event| {
            match Envelope::unpack(event.unchecked_ref::<MessageEvent>().data()) {
                Ok(envelopes) => {
                    let are_views_outdated = replies.borrow_mut().deliver(envelopes);
                    are_views_outdated.then(&outdated);
                }
                Err(reason) => died(reason),
            }
        });
        let on_error = EventListener::new(&worker, "error", move |event| {
            died(event.dyn_ref().map_or_else(|| "it could not be loaded".into(), ErrorEvent::message));
        });
        Self { channel, _listeners: [on_message, on_error] }
    }

    pub fn post(&self, request: Envelope, may_overtake: bool) -> oneshot::Receiver<Envelope> {
        let (asker, reply) = oneshot::channel();
        let (mut channel, is_view) = (self.channel.borrow_mut(), request.message.asks_for_view());
        if channel.waiting.is_empty() {
            channel.since = channel.since.map(|_| now());
        }
        channel.unsent.push_back(Posted { request, may_overtake, asker });
        if !is_view {
            channel.send_unsent();
        } else if channel.unsent.len() == 1 {
            // This runs after the tasks of the other views, which the same change has queued.
            let channel = Rc::clone(&self.channel);
            spawn_local(async move { channel.borrow_mut().send_unsent() });
        }
        reply
    }

    /// For how many milliseconds the worker has been on one request.
    pub fn silence(&self) -> f64 {
        let channel = self.channel.borrow();
        channel.since.filter(|_| !channel.waiting.is_empty()).map_or(0.0, |since| now() - since)
    }
}

impl Channel {
    /// Sends all that need not wait.
    fn send_unsent(&mut self) {
        let (ready, held): (Vec<_>, Vec<_>) =
            self.unsent.drain(..).partition(|it| it.may_overtake || self.unfinished.is_none());
        self.unsent = held.into();
        self.unfinished.iter_mut().for_each(|it| it.was_overtaken |= !ready.is_empty());
        let requests: Vec<_> = ready.iter().map(|it| it.request.clone()).collect();
        for together in requests.chunk_by(|a, b| a.message.asks_for_view() && b.message.asks_for_view()) {
            self.send(together);
        }
        self.waiting.extend(ready.into_iter().map(Some));
    }

    fn send(&self, requests: &[Envelope]) {
        self.worker.post_message(&Envelope::pack(requests)).unwrap_throw();
    }

    /// Says whether views are outdated.
    fn deliver(&mut self, replies: Vec<Envelope>) -> bool {
        let mut are_views_outdated = false;
        for reply in replies {
            let Some(posted) = self.waiting.pop_front().flatten() else { continue };
            let is_continued = posted.request.message.is_unfinished();
            if !reply.message.is_unfinished() {
                // Whoever asked may have lost interest.
                _ = posted.asker.send(reply);
                let finished = self.unfinished.take_if(|_| is_continued);
                are_views_outdated |= finished.is_some_and(|it| it.was_overtaken && !it.is_view);
            } else if is_continued || self.unfinished.is_none() {
                self.go_on_with(posted, reply);
            } else {
                self.unsent.push_back(Posted { may_overtake: false, ..posted });
            }
        }
        if self.unfinished.is_none() || self.since.is_none() {
            self.since = Some(now());
        }
        self.send_unsent();
        are_views_outdated
    }

    /// Asks for the next slice of a request.
    fn go_on_with(&mut self, posted: Posted, reply: Envelope) {
        if self.unfinished.is_none() {
            let is_view = posted.request.message.asks_for_view();
            self.unfinished = Some(Unfinished { is_view, was_overtaken: !self.waiting.is_empty() });
            // What was sent behind it has come too early.
            for sent in self.waiting.iter_mut().rev() {
                sent.take_if(|it| !it.may_overtake).into_iter().for_each(|it| self.unsent.push_front(it));
            }
        }
        self.send(std::slice::from_ref(&reply));
        self.waiting.push_back(Some(Posted { request: reply, ..posted }));
    }
}

impl Drop for WorkerClient {
    fn drop(&mut self) {
        self.channel.borrow().worker.terminate();
    }
}
