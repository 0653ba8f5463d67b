//! Files that were dropped or chosen: a program, a launch file, and the files that the two name.

use crate::envelope::Envelope;
use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::UnwrapThrowExt;
use wavestep_core::view::{Failure, Message, OpenFiles, UploadBuffer, UploadExpected};
use web_sys::{Blob, File};

use super::{App, Notice};
use crate::kit::dom;

const LARGEST_FILE_MB: u32 = 256;
impl App {
    pub fn choose_files(self) {
        dom::choose_files(true, move |files| self.open_files(files));
    }

    pub fn open_files(self, files: Vec<File>) {
        if !files.is_empty() && files.iter().all(|file| self.admits(file)) {
            self.in_turn(move || self.send_files(&files));
        }
    }

    /// The request goes at once and the worker reads the files, so that the user's next key finds them open.
    fn send_files(self, files: &[File]) {
        let sizes = files.iter().map(|file| (file.name(), file.size() as usize)).collect();
        let message = Message::request(OpenFiles { files: sizes, bytes: Vec::new() });
        let contents = Blob::new_with_blob_sequence(&files.iter().collect::<Array>()).unwrap_throw();
        let reply = self.replace::<OpenFiles>(Envelope { message, file: Some(contents) }, Vec::new());
        self.report(async move {
            let opened = reply.await?;
            if opened.is_other_work {
                self.opened.notify();
                self.note_leaving();
            }
            if !opened.notes.is_empty() {
                self.notices.show(Notice::info("files", opened.notes.join(" ")));
            }
            opened.refusal.map_or(Ok(()), |why| Err(Failure::new(why)))
        });
    }

    /// Makes a file a buffer's first contents, or its expected values.
    pub fn upload(self, buffer: String, is_expected: bool, file: File) {
        let (file_name, bytes) = (file.name(), Vec::new());
        match is_expected {
            _ if !self.admits(&file) => {}
            true => self.report(self.change_with(UploadExpected { buffer, file_name, bytes }, file.into())),
            false => self.report(self.change_with(UploadBuffer { buffer, file_name, bytes }, file.into())),
        }
    }

    /// Whether a file is within the page's limit. If not, the user is told.
    pub fn admits(self, file: &File) -> bool {
        let is_too_large = file.size() > f64::from(LARGEST_FILE_MB << 20);
        if is_too_large {
            let refusal = format!("{} is over the page's limit of {LARGEST_FILE_MB} MB.", file.name());
            self.notices.show(Notice::error(refusal + " The command line takes larger files."));
        }
        !is_too_large
    }
}
