//! The earlier states of a program that can be compared with, though nobody planned to.

use crate::api::includes::Files;
use crate::api::rewriting::second::self_contained;
use crate::document::{Document, Source, is_same};
use crate::view::{Session, Version};

/// A larger text is not kept as it was opened, since every edit would store it again.
const LARGEST_KEPT: usize = 8 << 20;

/// Without its entry, so that it follows the choice of kernel.
fn as_version(source: &Source, name: String) -> Source {
    Source { name, entry: None, ..source.clone() }
}

impl Session {
    /// With the target that was guessed, which it keeps whatever the open program's becomes.
    pub(super) fn present_version(&self) -> Source {
        let mut source = as_version(&self.document.source, format!("{}, baseline", self.title()));
        if let Ok(code) = &self.code {
            (source.target, source.wave) = (code.choice.target, code.choice.wave);
        }
        source
    }

    /// Before the source becomes `text`. Of a program that is typed in, that is the first version without errors.
    pub(in crate::view) fn keep_as_opened(&mut self, text: &[u8]) {
        if self.document.opened.take_if(|opened| opened.bytes == text).is_some() || self.document.source.bytes == text {
            return;
        }
        let is_wanted = self.document.opened.is_none() && self.document.source.bytes.len() <= LARGEST_KEPT;
        if let Some(code) =
            self.code.as_ref().ok().filter(|code| is_wanted && !code.has_errors() && self.rows.len() > 0)
        {
            let source = Source { name: format!("{}, as it was opened", self.title()), ..self.present_version() };
            self.document.opened = self_contained(source, code, &self.document.files).ok();
        }
    }

    /// With the files that it may include.
    pub(super) fn version(&self, version: Version) -> Option<(Source, &Files)> {
        let document = &self.document;
        let latest = |is_this_work: bool| {
            let is_another = |it: &&Document| it.bulk() > 0 && !is_same(&it.source.bytes, &document.source.bytes);
            self.earlier_documents(is_this_work).find(is_another)
        };
        match version {
            Version::Present => self.code.is_ok().then(|| (self.present_version(), &document.files)),
            Version::AsOpened => Some((document.opened.clone()?, &document.files)),
            Version::BeforeLastEdit => {
                let name = format!("{}, before the last edit", self.title());
                latest(true).map(|earlier| (as_version(&earlier.source, name), &earlier.files))
            }
            Version::PreviousWork => latest(false).map(|earlier| {
                let name = Some(&*earlier.source.name).filter(|name| !name.is_empty()).unwrap_or("the pasted program");
                (as_version(&earlier.source, format!("{name}, the previous work")), &earlier.files)
            }),
        }
    }

    pub(super) fn versions(&self) -> Vec<(Version, String)> {
        let earlier = [Version::AsOpened, Version::BeforeLastEdit, Version::PreviousWork].into_iter();
        earlier.filter_map(|version| Some((version, self.version(version)?.0.name))).collect()
    }
}
