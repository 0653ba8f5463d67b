//! Undo and redo. The session has the history; the page adds the deletion of stored records to it.

use leptos::prelude::*;
use wavestep_core::view::{Failure, Message, NoteDeletion, RequestFlag, Travel, Travelled};

use super::{App, Notice, store};
use crate::envelope::Envelope;

impl App {
    pub fn travel(self, travel: Travel) {
        let reply = self.replace::<Travel>(Message::request(travel).into(), Vec::new());
        self.report(async move {
            let Some(Travelled { step, is_other_work, record }) = reply.await? else { return Ok(()) };
            let verb = if travel == Travel::Undo { "Undid" } else { "Redid" };
            self.notices.dismiss("opened");
            self.notices.dismiss("error");
            self.notices.show(Notice::info("undo", format!("{verb} {step}.")));
            if is_other_work {
                self.opened.notify();
            }
            let record = self.deleted.with_value(|all| all.iter().rfind(|it| Some(&it.id) == record.as_ref()).cloned());
            match (record, travel) {
                (Some(record), Travel::Undo) => self.store(record),
                (Some(record), Travel::Redo) => self.remove_record(&record.id).await?,
                (None, _) => {}
            }
            Ok(())
        });
    }

    /// Actions that follow wait until the record has been read, since Undo needs it.
    pub fn delete_record(self, id: String) {
        let delete = async move {
            let record = self.record(&id).await?;
            self.send(NoteDeletion { id: id.clone(), title: record.name.clone() });
            self.deleted.update_value(|all| all.push(record));
            self.remove_record(&id).await
        };
        self.in_turn(move || self.report(self.before_other_actions(delete)));
    }

    async fn remove_record(self, id: &str) -> Result<(), Failure> {
        self.finish_storing().await;
        let was_refused = self.refused_records().iter().any(|record| record.id == id);
        self.forget_record(id);
        let outcome = store::delete(id).await.or_else(|error| if was_refused { Ok(()) } else { Err(error) });
        self.stored.notify();
        outcome.map_err(Failure::new)
    }

    /// Says something of the change that is sent next.
    pub(super) fn flag_next_request(self, flag: RequestFlag) {
        drop(self.change(flag));
    }

    /// Lets the user insist on a request that the session has asked about.
    pub(super) fn offer_to_confirm(self, request: Envelope, question: String) {
        let request = StoredValue::new_local(request);
        let confirm = move || {
            self.flag_next_request(RequestFlag::IsConfirmed);
            let reply = self.post_change(request.get_value());
            self.report(async move { reply.await.message.as_failure().map_or(Ok(()), Err) });
        };
        self.notices.show(Notice::info("question", question).with_action("Change it anyway", confirm));
    }
}
