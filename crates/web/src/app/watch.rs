//! Views that stay up to date.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{Failure, FailureKind, Message, Request};

use super::App;

/// A reply with the request that it answers, which may be older than the one that would be made now.
pub struct Answer<R: Request> {
    pub request: R,
    pub reply: Result<R::Reply, Failure>,
}

struct Question {
    request: Message,
    take: Box<dyn FnOnce(Message)>,
}

/// Has one question out at a time, so that a slow view skips states and never falls behind.
#[derive(Default)]
struct Watcher {
    is_asking: bool,
    next: Option<Question>,
    /// The last request and its reply.
    last: (Message, Message),
}

impl App {
    /// The reply to a request, asked again whenever the session or a signal that `request` reads changes, for as long
    /// as the calling component lives. It notifies only when the reply differs. A refusal reads as the default.
    pub fn watch<R>(self, request: impl Fn() -> R + 'static) -> ReadSignal<R::Reply>
    where
        R: Request<Reply: Default + Send + Sync> + 'static,
    {
        let view = RwSignal::default();
        self.watch_into(view, request);
        view.read_only()
    }

    /// Like [`App::watch`], but gives the request and any refusal too, and asks nothing while `request` gives `None`.
    pub fn try_watch<R>(self, request: impl Fn() -> Option<R> + 'static) -> ReadSignal<Option<Answer<R>>>
    where
        R: Request<Reply: Send + Sync> + Clone + Send + Sync + 'static,
    {
        let (answer, set_answer) = signal(None);
        self.keep_asking(Box::new(move || {
            let request = request()?;
            Some(Question {
                request: Message::request(request.clone()),
                take: Box::new(move |reply| {
                    _ = set_answer.try_set(Some(Answer { request, reply: reply.into_reply::<R>() }))
                }),
            })
        }));
        answer
    }

    pub(super) fn watch_into<R>(self, view: RwSignal<R::Reply>, request: impl Fn() -> R + 'static)
    where
        R: Request<Reply: Default + Send + Sync> + 'static,
    {
        self.keep_asking(Box::new(move || {
            let take = Box::new(move |reply: Message| _ = view.try_set(reply.into_reply::<R>().unwrap_or_default()));
            Some(Question { request: Message::request(request()), take })
        }));
    }

    fn keep_asking(self, question: Box<dyn Fn() -> Option<Question>>) {
        let watcher = Rc::new(RefCell::new(Watcher::default()));
        Effect::new(move || {
            self.changed.track();
            let mut state = watcher.borrow_mut();
            state.next = question();
            if !std::mem::replace(&mut state.is_asking, true) {
                spawn_local(self.ask_until_current(Rc::clone(&watcher)));
            }
        });
    }

    async fn ask_until_current(self, watcher: Rc<RefCell<Watcher>>) {
        let next = || watcher.borrow_mut().next.take();
        while let Some(Question { request, take }) = next() {
            let reply = self.post_with(request.clone().into(), request.asks_for_view()).await.message;
            let exchange = (request, reply);
            let is_answered = exchange.1.as_failure().is_none_or(|failure| failure.kind != FailureKind::WorkerStopped);
            if is_answered && watcher.borrow().last != exchange {
                take(exchange.1.clone());
                watcher.borrow_mut().last = exchange;
            }
        }
        watcher.borrow_mut().is_asking = false;
    }
}
