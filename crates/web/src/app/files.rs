//! Files that were dropped or chosen: a program, a launch file, and the files that the two name.

use leptos::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wavestep_core::view::{AttachFile, AttachInclude, Failure, FindIncludes, OpenFile, ReplaceLaunch, RequestFlag};
use web_sys::File;

use super::{App, Notice};
use crate::kit::dom;

const LARGEST_FILE_MB: u32 = 256;
/// Larger files are not searched for the names of others.
const LARGEST_SOURCE_MB: u32 = 32;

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
        let mut launch = None;
        if let Some(index) = files.iter().position(|file| file.name().to_ascii_lowercase().ends_with(".json")) {
            // rocprofv3's listing is JSON too.
            launch = Some(text_of(&files[index]).await?).filter(|json| !json.contains("\"code\":"));
            launch.iter().for_each(|_| drop(files.remove(index)));
        }
        let is_named = |file: &File| launch.as_ref().is_some_and(|json| json.contains(&(file.name() + "\"")));
        let (attachments, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_named);
        let included = self.included_names(&others).await?;
        let (includes, mut programs): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|it| included.contains(&it.name()));
        if programs.len() > 1 {
            return Err(Failure::new(
                "Open one program at a time, with its launch file and the files that the two name.",
            ));
        }
        let mut has_step = launch.is_some() || !programs.is_empty();
        match programs.pop() {
            Some(file) => {
                self.open(OpenFile { name: file.name(), bytes: Vec::new() }, Some(file.into())).await?;
                launch.iter().for_each(|_| self.flag(RequestFlag::JoinsLastStep));
            }
            None if launch.is_some() => untrack(|| self.set("tab", "launch")),
            None => {}
        }
        if launch.is_some() {
            self.send_over(ReplaceLaunch { json: launch }, None);
        }
        for file in attachments {
            self.flag(RequestFlag::JoinsLastStep);
            self.report(self.change_with(AttachFile { name: file.name(), bytes: Vec::new() }, file.into()));
        }
        for file in includes {
            if std::mem::replace(&mut has_step, true) {
                self.flag(RequestFlag::JoinsLastStep);
            }
            self.change_with(AttachInclude { name: file.name(), bytes: Vec::new() }, file.into()).await?;
        }
        Ok(())
    }

    /// Of those files that another of them includes, or the open source does.
    async fn included_names(self, files: &[File]) -> Result<Vec<String>, Failure> {
        let mut names = self.ask(FindIncludes).await?;
        for file in files.iter().filter(|file| files.len() > 1 && file.size() <= f64::from(LARGEST_SOURCE_MB << 20)) {
            let text = text_of(file).await?;
            let lines = text.lines().filter(|line| line.contains(".include") || line.contains(".incbin"));
            let named = lines.filter_map(|line| line.split('"').nth(1)?.rsplit(['/', '\\']).next());
            names.extend(named.filter(|&name| name != file.name()).map(String::from));
        }
        Ok(names)
    }
}

async fn text_of(file: &File) -> Result<String, Failure> {
    let text = JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string());
    text.ok_or_else(|| format!("The browser could not read {}.", file.name()).into())
}
