//! What the Launch form needs of the program to edit a list of dispatches.

use super::super::common::launch_form;
use crate::api::arguments::suggest_launch;
use crate::input::locate;
use crate::object::demangle;
use crate::view::*;

/// More would make a menu useless. The JSON can name any.
const MAX_KERNELS_OFFERED: usize = 500;

impl Session {
    /// The name of each kernel that a dispatch can run, and what to call it.
    pub(super) fn dispatchable_kernels(&self) -> Vec<(String, String)> {
        let kernels = self.code.iter().flat_map(|code| &code.program().kernels).take(MAX_KERNELS_OFFERED);
        kernels.map(|kernel| (kernel.name.clone(), demangle(&kernel.name))).collect()
    }

    /// Where a dispatch of the form starts.
    pub(super) fn entry_of(&self, dispatch: &DispatchForm) -> Option<u64> {
        let code = self.code.as_ref().ok()?;
        match dispatch.entry.as_str() {
            "" => Some(code.loaded.entry),
            name => Some(locate(code.program(), Some(name)).ok()?.0),
        }
    }
}

impl Handle for EditDispatches {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let mut form = launch_form::from_json(&session.launch_keys()?.into());
        let (index, program) = (self.index, session.code()?.program());
        if index >= form.dispatches.len() {
            return Err(Failure::new("That dispatch is gone."));
        }
        // In a list each names its kernel, so that none changes with the choice of another.
        for dispatch in &mut form.dispatches {
            let kernel = session.entry_of(dispatch).and_then(|entry| program.kernel_at(entry));
            kernel.into_iter().for_each(|kernel| dispatch.entry.clone_from(&kernel.name));
        }
        form.is_list = true;
        match self.edit {
            DispatchEdit::Repeat => form.dispatches.insert(index + 1, form.dispatches[index].clone()),
            DispatchEdit::Remove if form.dispatches.len() > 1 => drop(form.dispatches.remove(index)),
            DispatchEdit::Remove => return Err(Failure::new("A launch needs one dispatch.")),
            DispatchEdit::MoveEarlier => form.dispatches.swap(index, index.saturating_sub(1)),
            DispatchEdit::SetKernel(name) => {
                let entry = locate(program, Some(&name)).map_err(Failure::new)?.0;
                let guess = launch_form::from_json(&serde_json::json!(suggest_launch(program, entry, true)));
                adopt(&mut form, index, name, guess);
            }
        }
        session.edit_launch(|keys| launch_form::merge(&form, keys))
    }
}

/// Gives a dispatch another kernel. Arguments stay where they are of the kind that it takes, and the others are
/// guessed, with any buffers that those need.
fn adopt(form: &mut LaunchForm, index: usize, name: String, mut guess: LaunchForm) {
    let (dispatch, guessed) = (&mut form.dispatches[index], guess.dispatches.remove(0));
    let mut old = std::mem::take(&mut dispatch.arguments).into_iter();
    for argument in guessed.arguments {
        let kept = old.next().filter(|old| old.kind == argument.kind);
        let is_needed = |it: &&BufferForm| kept.is_none() && argument.kind == "buffer" && it.name == argument.value;
        let buffer = guess.buffers.iter().find(is_needed);
        form.buffers.extend(buffer.filter(|new| form.buffers.iter().all(|it| it.name != new.name)).cloned());
        dispatch.arguments.push(kept.unwrap_or(argument));
    }
    (dispatch.entry, dispatch.lds_bytes) = (name, guessed.lds_bytes);
}
