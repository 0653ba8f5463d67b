//! The one door for the page's worker and the command line: requests in, views and reports out.
//!
//! This module is internal to the workspace, and outside the compatibility promise.

pub mod protocol;

use protocol::{Failure, Message, Request};

#[derive(Default)]
pub struct Session {}

impl Session {
    /// Answers a request that came from another thread.
    pub fn answer(&mut self, message: Message) -> Message {
        protocol::dispatch(self, message)
    }
}

fn serve<R: Request>(_session: &mut Session, message: Message) -> Message {
    let reply = message.into_request::<R>().and_then(|_| Err(Failure::new("there is no program")));
    reply.map_or_else(|failure| Message::failure(&failure), Message::reply::<R>)
}
