//! A run that a change of code or launch has ended is set aside, and goes on if they come back as they were: after a
//! moment's error in the text, say.

use std::cell::OnceCell;

use crate::api::code::Code;
use crate::api::launch_file;
use crate::api::start::PreparedLaunch;
use crate::debugger::Recording;
use crate::document::{Document, SuspendedRun, is_same};
use crate::machine::launch::{Buffer, Integer, Launch};
use crate::object::{Bytes, Program};
use crate::view::Session;

const MAX_SUSPENDED: usize = 16;

/// All that a run depends on but for what the user does during it.
#[derive(Clone, Debug, Default)]
pub struct RunInputs {
    settings: String,
    contents: Vec<Bytes>,
    fingerprint: OnceCell<String>,
}

impl PartialEq for RunInputs {
    fn eq(&self, other: &Self) -> bool {
        (&self.settings, self.contents.len()) == (&other.settings, other.contents.len())
            && self.contents.iter().zip(&other.contents).all(|(own, other)| is_same(own, other))
    }
}

impl RunInputs {
    pub fn new(document: &Document, code: &Code, plan: &PreparedLaunch) -> Self {
        let (program, entry) = (code.program(), code.loaded.entry);
        let programs = || [Some(program), plan.handler().filter(|_| !plan.has_builtin_handler())].into_iter().flatten();
        let layout = |it: &Program| it.sections.iter().map(|it| (it.address, it.size)).collect::<Vec<_>>();
        let settings = serde_json::json!([
            program.target.to_string(),
            program.wave,
            entry,
            programs().map(layout).collect::<Vec<_>>(),
            as_it_runs(&plan.launch),
        ]);
        let sections = programs().flat_map(|it| &it.sections).map(|section| section.bytes.clone());
        let buffers = launch_file::buffer_files(&plan.launch).filter_map(|name| document.files.get(name).cloned());
        Self {
            settings: settings.to_string(),
            contents: sections.chain(buffers).collect(),
            fingerprint: OnceCell::new(),
        }
    }

    fn fingerprint(&self) -> String {
        let work_out = || {
            // As a constant, its table would add 32 KB to the download.
            let crc = crc::Crc::<u64, crc::Table<16>>::new(std::hint::black_box(&crc::CRC_64_XZ));
            let mut digest = crc.digest();
            digest.update(self.settings.as_bytes());
            self.contents.iter().for_each(|bytes| digest.update(bytes));
            format!("{:016x}", digest.finalize())
        };
        self.fingerprint.get_or_init(work_out).clone()
    }
}

/// Without what only says how to look at the results.
fn as_it_runs(launch: &Launch) -> Launch {
    let plain = |it: &Buffer| Buffer { count: it.stated_count().map(Integer), shape: None, expect: None, ..it.clone() };
    Launch { buffers: launch.buffers.iter().map(plain).collect(), ..launch.clone() }
}

impl Session {
    pub(in crate::view) fn suspend_run(&mut self) {
        let run = self.debugger.as_ref().ok().map(|debugger| debugger.progress());
        if let Some(run) = run.filter(|run| run.step > 0 || !run.edits.is_empty()) {
            self.document.suspended.push(SuspendedRun { subject: self.subject.fingerprint(), run });
        }
    }

    pub(in crate::view) fn resume_run(&mut self) {
        let runs = &mut self.document.suspended;
        let subject = (self.debugger.is_ok() && !runs.is_empty()).then(|| self.subject.fingerprint());
        let resumed = runs.iter().rposition(|it| Some(&it.subject) == subject.as_ref()).map(|index| runs.remove(index));
        // Of runs without edits, only the latest is worth its room.
        let latest = runs.pop();
        runs.retain(|suspended| !suspended.run.edits.is_empty());
        runs.extend(latest);
        runs.drain(..runs.len().saturating_sub(MAX_SUSPENDED));
        if let Some(resumed) = resumed {
            self.replay(resumed.run, u64::MAX);
        }
    }

    /// Takes the run back to its start, and begins to replay another.
    pub(in crate::view) fn replay(&mut self, run: Recording, limit: u64) {
        if let Ok(debugger) = &mut self.debugger {
            self.filling.note_replay(&run, limit);
            debugger.begin(crate::debugger::RunCommand::Restart);
            debugger.replay(run, limit);
        }
    }

    /// How many edits the run that was last set aside has.
    pub(in crate::view) fn suspended_edits(&self) -> usize {
        self.document.suspended.last().map_or(0, |suspended| suspended.run.edits.len())
    }
}
