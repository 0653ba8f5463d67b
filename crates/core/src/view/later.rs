//! Requests that take more than one slice, such as the opening of a large program.
//!
//! Their long part works on copies and leaves the session as it is, so views can be answered meanwhile. The change
//! itself comes at the end, all at once.

use std::pin::Pin;

use super::pace::REQUEST_SLICE_MS;
use super::{Failure, Handle, Message, Request, Server, Session};
use crate::sliced::{Sliced, at_once, pause};

type Finish<T> = Box<dyn FnOnce(&mut Session) -> Result<T, Failure>>;

/// Long work, and what is then done to the session.
pub struct Later<T>(Pin<Box<dyn Future<Output = Finish<T>>>>);

impl<T: 'static> Later<T> {
    pub fn new<V: 'static>(
        work: impl Future<Output = V> + 'static,
        finish: impl FnOnce(&mut Session, V) -> Result<T, Failure> + 'static,
    ) -> Self {
        Self(Box::pin(async move {
            let outcome = work.await;
            Box::new(move |session: &mut Session| finish(session, outcome)) as Finish<T>
        }))
    }

    /// Without any long work.
    pub fn only(finish: impl FnOnce(&mut Session) -> Result<T, Failure> + 'static) -> Self {
        Self::new(async {}, |session, ()| finish(session))
    }

    pub fn and_then<U: 'static>(self, next: impl FnOnce(&mut Session, T) -> Result<U, Failure> + 'static) -> Later<U> {
        Later::new(self.0, |session, finish| finish(session).and_then(|outcome| next(session, outcome)))
    }
}

/// What answers such a request.
pub trait Begin: Request<Reply: 'static> + 'static {
    fn begin(self, session: &Session) -> Result<Later<Self::Reply>, Failure>;
}

impl<R: Begin> Handle for R {
    const SERVER: Server = Server::InSlices(|session, message| {
        Ok(message.into_request::<R>()?.begin(session)?.and_then(|_, reply| Ok(Message::reply::<R>(reply))))
    });

    fn handle(self, session: &mut Session) -> Result<R::Reply, Failure> {
        at_once(self.begin(session)?.0)(session)
    }
}

pub struct Unfinished {
    work: Sliced<Finish<Message>>,
    may_change_work: bool,
}

impl Session {
    /// As [`Self::answer`], for a request whose file is too large to read in one slice.
    pub fn answer_once_read(&mut self, request: impl Future<Output = Result<Message, Failure>> + 'static) -> Message {
        match self.unfinished {
            None => self.begin_request(Later::new(request, |session, request| Ok(session.answer(request?))), false),
            Some(_) => Message::unfinished(),
        }
    }

    pub(super) fn begin_request(&mut self, Later(work): Later<Message>, may_change_work: bool) -> Message {
        let work = Sliced::new(async move {
            let finish = work.await;
            pause().await;
            finish
        });
        self.unfinished = Some(Unfinished { work, may_change_work });
        self.go_on_with_request()
    }

    pub(super) fn go_on_with_request(&mut self) -> Message {
        let Some(mut unfinished) = self.unfinished.take() else {
            return Message::failure(&Failure::new("no request is under way"));
        };
        let Some(finish) = self.slice(REQUEST_SLICE_MS).work_on(&mut unfinished.work) else {
            self.unfinished = Some(unfinished);
            return Message::unfinished();
        };
        self.noting_changes(unfinished.may_change_work, finish)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::cell::Cell;

    use crate::view::*;

    /// Each look at it finds a slice over.
    pub fn hasty_clock() -> f64 {
        thread_local!(static NOW: Cell<f64> = const { Cell::new(0.0) });
        NOW.replace(NOW.get() + 100.0)
    }

    #[test]
    fn a_long_edit_takes_slices_in_which_the_old_program_stays_and_other_changes_wait() {
        let (old, new) = ("s_nop 7\ns_endpgm", "s_nop 0\n".repeat(5000) + "s_endpgm");
        let mut session = Session { clock: Some(hasty_clock), ..Session::with(old, "gfx900", "{}") };
        let (before, steps) = (session.rows.len(), session.history.len());
        let (mut reply, mut slices) = (session.answer(Message::request(SetText { text: new.clone().into() })), 1);
        while reply.is_unfinished() {
            assert_eq!((session.send(GetText).bytes, session.rows.len()), (old.into(), before));
            assert!(session.answer(Message::request(Go { command: RunCommand::Run })).is_unfinished());
            assert!(session.answer(Message::request(Travel::Undo)).is_unfinished());
            (reply, slices) = (session.answer(reply), slices + 1);
        }
        assert_eq!(reply.into_reply::<SetText>(), Ok(()));
        assert!(slices > 5000 / 1024, "{slices}");
        assert_eq!((session.send(GetText).bytes, session.rows.len()), (new.into(), before + 4999));
        assert_eq!((session.send(GetStatus).step, session.history.len()), (0, steps + 1));
    }
}
