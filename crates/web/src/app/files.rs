//! Files that were dropped or chosen: a program, a launch file, and the files that the launch names.

use leptos::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wavestep_core::session::protocol::{AttachFile, Failure, OpenFile, Preface, ReplaceLaunch};
use web_sys::File;

use super::{App, Notice};
use crate::kit::dom;

const LARGEST_FILE_MB: u32 = 256;

impl App {
    pub fn choose_files(self) {
        dom::choose_files(true, move |files| self.open_files(files));
    }

    pub fn open_files(self, files: Vec<File>) {
        if files.iter().all(|file| self.admits(file)) {
            self.report(self.open_together(files));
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

    async fn open_together(self, mut files: Vec<File>) -> Result<(), Failure> {
        let launch = match files.iter().position(|file| file.name().to_ascii_lowercase().ends_with(".json")) {
            Some(index) => Some(text_of(&files.remove(index)).await?),
            None => None,
        };
        let is_named = |file: &File| launch.as_ref().is_some_and(|json| json.contains(&(file.name() + "\"")));
        let (attachments, mut programs): (Vec<_>, Vec<_>) = files.into_iter().partition(is_named);
        if programs.len() > 1 {
            return Err(Failure::new("Open one program at a time, with its launch file and the files that it names."));
        }
        match programs.pop() {
            Some(file) => {
                self.open(OpenFile { name: file.name(), bytes: Vec::new() }, Some(file.into())).await?;
                launch.iter().for_each(|_| self.preface(Preface::JoinsLastStep));
            }
            None if launch.is_some() => untrack(|| self.set("tab", "launch")),
            None => {}
        }
        if launch.is_some() {
            self.send_over(ReplaceLaunch { json: launch }, None);
        }
        for file in attachments {
            self.preface(Preface::JoinsLastStep);
            self.report(self.change_with(AttachFile { name: file.name(), bytes: Vec::new() }, file.into()));
        }
        Ok(())
    }
}

async fn text_of(file: &File) -> Result<String, Failure> {
    let text = JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string());
    text.ok_or_else(|| format!("The browser could not read {}.", file.name()).into())
}
