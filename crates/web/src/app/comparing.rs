//! The requests of the Compare mode that may open other work.

use js_sys::JsString;
use leptos::prelude::*;
use wavestep_core::view::{Message, OpenAfter, OpenOther};
use web_sys::{Blob, File};

use super::App;
use crate::envelope::{Envelope, blob_of};

impl App {
    pub fn open_after(self, file: File) {
        if self.admits(&file) {
            self.send_after(file.name(), file.into());
        }
    }

    pub fn paste_after(self, text: &JsString) {
        self.send_after(String::new(), blob_of(text));
    }

    fn send_after(self, name: String, file: Blob) {
        self.in_turn(move || {
            let message = Message::request(OpenAfter { name, bytes: Vec::new() });
            let reply = self.replace::<OpenAfter>(Envelope { message, file: Some(file) }, Vec::new());
            self.report(async move { reply.await.map(|is_other_work| is_other_work.then(|| self.opened.notify())) });
        });
    }

    pub fn open_other(self) {
        let reply = self.replace::<OpenOther>(Message::request(OpenOther).into(), Vec::new());
        self.report(async move { reply.await.map(|()| self.opened.notify()) });
    }
}
