//! Large buffers are filled in slices, and only once for as long as the launch asks for the same contents.
//!
//! The request that starts a run sees it with zeros in their place, and must not run it. Its reply then waits until
//! they are filled, and the run is started anew.

use std::cell::{Cell, RefCell};

use crate::debugger::{Debugger, Recording};
use crate::machine::Contents;
use crate::view::{Later, Message, NotReady, Session};

/// So much takes a few milliseconds.
const BYTES_AT_ONCE: u64 = 2 << 20;

#[derive(Default)]
pub struct Filling {
    /// Those of the last launch that could start.
    contents: Vec<Contents>,
    /// What the run with zeros was asked to replay, and up to which step.
    replay: Option<(Recording, u64)>,
}

impl Filling {
    fn is_due(&self) -> bool {
        self.contents.iter().any(|contents| contents.unfilled_bytes() > 0)
    }

    pub(super) fn note_replay(&mut self, run: &Recording, limit: u64) {
        self.replay = self.is_due().then(|| (run.clone(), limit));
    }
}

impl Session {
    pub(super) fn start_debugger(&mut self) -> Result<Debugger, NotReady> {
        let code = self.code.as_ref().map_err(|why| NotReady::NoCode(why.clone()))?;
        code.check("").map_err(NotReady::Source)?;
        let plan = self.plan.as_mut().map_err(|error| NotReady::Launch(error.clone()))?;
        let room = Cell::new(if self.clock.is_some() { BYTES_AT_ONCE } else { u64::MAX });
        let used = RefCell::new(Vec::new());
        let fill = |wanted: Contents| {
            let mut contents = self.filling.contents.iter().find(|it| it.is_like(&wanted)).cloned().unwrap_or(wanted);
            if let Some(left) = room.get().checked_sub(contents.unfilled_bytes()) {
                room.set(left);
                contents = contents.filled();
            }
            used.borrow_mut().push(contents.clone());
            contents
        };
        let debugger = plan.debug_with(&self.document, code, &fill).map_err(NotReady::Launch)?;
        self.filling = Filling { contents: used.into_inner(), replay: None };
        plan.reuse(self.filling.contents.clone());
        Ok(debugger)
    }

    /// Gives the reply of a request, unless that has to wait.
    pub(in crate::view) fn after_filling(&mut self, reply: Message) -> Message {
        if self.debugger.is_err() || !self.filling.is_due() {
            return reply;
        }
        self.debugger = Err(NotReady::Filling);
        let mut filling = std::mem::take(&mut self.filling);
        let work = async move {
            for contents in &mut filling.contents {
                contents.fill().await;
            }
            filling
        };
        let start = |session: &mut Self, Filling { contents, replay }| {
            session.filling.contents = contents;
            session.debugger = session.start_debugger();
            session.stops_changed();
            replay.into_iter().for_each(|(run, limit)| session.replay(run, limit));
            Ok(reply)
        };
        self.begin_request(Later::new(work, start), false)
    }
}

#[cfg(test)]
mod tests {
    use crate::view::later::tests::hasty_clock;
    use crate::view::*;

    const PROGRAM: &str = "s_nop 1\ns_nop 2\ns_endpgm";
    const LARGE: &str = r#"{"buffers": [{"name": "x", "type": "u32", "count": 1000000, "init": "iota"}]}"#;

    /// The reply, and how many slices it took. No view may show the buffer before it is filled.
    fn in_slices<R: Request>(session: &mut Session, request: R) -> (R::Reply, usize) {
        let (mut reply, mut slices) = (session.answer(Message::request(request)), 1);
        while reply.is_unfinished() {
            let shown = session.ask(DownloadRegion { region: "x".into() });
            assert!(shown.is_err() || shown.is_ok_and(|it| it.bytes.ends_with(&999_999_u32.to_le_bytes())));
            (reply, slices) = (session.answer(reply), slices + 1);
        }
        (reply.into_reply::<R>().unwrap(), slices)
    }

    fn holds_iota(session: &mut Session) -> bool {
        session
            .send(DownloadRegion { region: "x".into() })
            .bytes
            .into_iter()
            .eq((0..1_000_000).flat_map(u32::to_le_bytes))
    }

    #[test]
    fn a_large_buffer_is_filled_in_slices_and_not_again_after_an_edit() {
        let mut session = Session { clock: Some(hasty_clock), ..Session::with(PROGRAM, "gfx900", "{}") };
        let edit =
            |session: &mut Session| ["s_no", "s_endpgm"].map(|it| in_slices(session, SetText { text: it.into() }));
        let without_buffer = edit(&mut session);
        assert!(in_slices(&mut session, SetLaunchJson { json: LARGE.into() }).1 > 50);
        assert!(holds_iota(&mut session));
        assert_eq!(edit(&mut session), without_buffer);
        assert!(holds_iota(&mut session));
    }

    #[test]
    fn a_run_with_a_large_buffer_comes_back_from_its_link_and_by_undo() {
        let mut first = Session::with(PROGRAM, "gfx900", LARGE);
        first.go(RunCommand::Step);
        let document = crate::document::Document { run: first.debugger().unwrap().recording(), ..first.document };
        let link = crate::document::link::write(&document, "").unwrap();
        let mut session = Session { clock: Some(hasty_clock), ..Session::default() };
        let has_arrived = |session: &mut Session| {
            in_slices(session, Advance { steps: 9 });
            let debugger = session.debugger().unwrap();
            (debugger.step(), debugger.mismatch()) == (1, None) && holds_iota(session)
        };
        in_slices(&mut session, OpenLink { link });
        assert!(has_arrived(&mut session));
        in_slices(&mut session, SetLaunchJson { json: "{}".into() });
        in_slices(&mut session, Travel::Undo);
        assert!(has_arrived(&mut session));
    }
}
