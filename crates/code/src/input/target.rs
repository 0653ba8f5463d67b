//! Settles an input's target, or says which there are to choose from.

use super::choose::{NO_CODE, choose_blob, list, match_target};
use super::content::Content;
use super::open::Input;
use super::types::{Candidate, Choice, InputError, unreadable};
use crate::isa::Target;

const MAX_GUESSES: usize = 4;

impl Input {
    pub(super) fn choose_target(&self, choice: &Choice) -> Result<Target, InputError> {
        let named = self.targets();
        let is_fixed = matches!(self.found.content, Content::Binary(_)) || named.len() > 1;
        let open = |why: String| {
            InputError::NeedsChoice(format!("{why}: choose from {}", list(&mut named.iter().map(Target::to_string))))
        };
        match (choice.target, &named[..]) {
            _ if matches!(self.found.content, Content::Nothing) => Err(unreadable(NO_CODE)),
            (None, []) if is_fixed => Err(self.no_relative()),
            (Some(wanted), _) if is_fixed => match_target(&named, wanted).ok_or_else(|| {
                let has_processor = named.iter().any(|it| it.processor == wanted.processor);
                let why = if has_processor { "needs its features given" } else { "is not one of the targets inside" };
                open(format!("{wanted} {why}"))
            }),
            (Some(target), _) | (None, &[target]) => Ok(target),
            (None, []) => Err(self.no_target(choice.entry.as_deref())),
            (None, _) => Err(open("there are several targets inside".into())),
        }
    }

    fn no_relative(&self) -> InputError {
        let strangers = self.strangers();
        let names = list(&mut strangers.iter().map(|it| it.name().to_owned()));
        let example =
            strangers.iter().find_map(|it| it.nearest()).map(|it| format!(", such as {it}")).unwrap_or_default();
        InputError::NeedsTarget(format!(
            "this code is for {names}, which Wavestep does not have: choose a relative as the target{example}"
        ))
    }

    /// Each array may be for another target, so that choice comes first.
    fn no_target(&self, entry: Option<&str>) -> InputError {
        if let Content::Code(blobs) = &self.found.content
            && let Err(error) = choose_blob(blobs, entry)
        {
            return error;
        }
        let spell = |Candidate { target, wave }| {
            if wave == target.default_wave() { target.to_string() } else { format!("{target} (wave64)") }
        };
        let likely = list(&mut self.candidates(entry).into_iter().take(MAX_GUESSES).map(spell));
        InputError::NeedsTarget(format!("the input names no target, so choose one; the likeliest are {likely}"))
    }
}
