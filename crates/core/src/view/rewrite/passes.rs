//! Picking and ordering passes, and writing assertions.

use std::cell::LazyCell;

use crate::analysis::flow::Flow;
use crate::api::rewriting::with_source;
use crate::document::{Anchored, Lost};
use crate::rewrite::{Choice as PassChoice, PASSES, Selection, Subject, find_place, find_typed_place, name_of_place};
use crate::sliced::at_once;
use crate::view::*;

/// An assertion whose instruction is gone, with its id in the list.
fn lost_assertion(lost: &Lost) -> Option<(String, PassChoice)> {
    let Anchored::Assertion(text) = &lost.item else { return None };
    Some((format!("gone {text} {}", lost.anchor.code), PassChoice::parse(text).ok()?))
}

/// An assertion's place, and all that follows it.
fn split_place(choice: &PassChoice) -> Option<(&str, &str)> {
    choice.settings.split_once(',').filter(|_| choice.is_assertion())
}

fn names(choices: &[PassChoice]) -> Vec<String> {
    choices.iter().map(ToString::to_string).collect()
}

impl Session {
    fn default_passes(&self) -> Vec<PassChoice> {
        self.code.iter().flat_map(|code| Selection::errata(code.program().target).choices).collect()
    }

    /// A picked pass stays even where it does not apply, so that the user can take it out.
    fn picked_passes(&self) -> Vec<PassChoice> {
        let Some(stored) = &self.document.passes else { return self.default_passes() };
        let mut seen = rustc_hash::FxHashSet::default();
        stored.iter().filter_map(|name| PassChoice::parse(name).ok()).filter(|it| seen.insert(it.to_string())).collect()
    }

    fn set_passes(&mut self, choices: &[PassChoice]) {
        let is_default = self.code.is_ok() && names(choices) == names(&self.default_passes());
        self.document.passes = (!is_default).then(|| names(choices));
        self.rewriting.take();
    }

    /// Assertions apart.
    pub(super) fn has_default_passes(&self) -> bool {
        let mut picked = self.picked_passes();
        picked.retain(|choice| !choice.is_assertion());
        names(&picked) == names(&self.default_passes())
    }

    pub(super) fn pass_views(&self) -> Vec<PassView> {
        let Ok(target) = self.code().map(|code| code.program().target) else { return Vec::new() };
        let patches = self.comparison().map_or(&[][..], |comparison| &comparison.patches);
        let left_out = self.rewriting().map_or(&[][..], |rewriting| &rewriting.left_out);
        let view = |choice: &PassChoice, is_picked| PassView {
            id: choice.to_string(),
            name: choice.pass.name.into(),
            reason: choice.pass.reason.into(),
            is_picked,
            sites: patches
                .iter()
                .filter(|it| (it.pass.name, &it.settings) == (choice.pass.name, &choice.settings))
                .count(),
            assertion: choice.is_assertion().then(|| choice.settings.clone()),
            problem: (left_out.iter().filter(|_| choice.is_assertion()).find(|it| it.settings == choice.settings))
                .map(|refusal| format!("Left out: {}.", refusal.reason)),
        };
        let picked = self.picked_passes();
        let mut views: Vec<_> = picked.iter().map(|choice| view(choice, true)).collect();
        for (lost, (id, choice)) in self.document.lost.iter().filter_map(|it| Some((it, lost_assertion(it)?))) {
            let problem = Some(format!("Its instruction is gone: `{}`.", lost.anchor.code));
            let assertion = split_place(&choice).map(|(_, rest)| rest.trim().to_owned()).or(Some(String::new()));
            if views.iter().all(|other| other.id != id) {
                views.push(PassView { id, problem, assertion, sites: 0, ..view(&choice, false) });
            }
        }
        let others = PASSES.iter().map(|&pass| PassChoice { pass, settings: String::new() });
        let is_offered = |it: &PassChoice| {
            it.pass.applies_to(target) && !it.is_assertion() && picked.iter().all(|own| own.pass.name != it.pass.name)
        };
        views.extend(others.filter(is_offered).map(|choice| view(&choice, false)));
        views
    }

    /// Gives each assertion the place that `moved` makes of its instruction's node, if any.
    pub(in crate::view) fn move_assertions(&mut self, moved: &dyn Fn(&Self, &Flow, usize) -> Option<String>) {
        let (mut passes, Ok(code)) = (self.document.passes.clone(), &self.code) else { return };
        let flow = LazyCell::new(|| Flow::new(code.program()));
        for pass in passes.iter_mut().flatten() {
            if let Ok(choice) = PassChoice::parse(pass)
                && let Some((place, rest)) = split_place(&choice)
                && let Ok(index) = find_place(code.program(), &flow, place.trim())
                && let Some(place) = moved(self, &flow, index)
            {
                *pass = format!("assert:{place},{rest}");
            }
        }
        self.document.passes = passes;
    }
}

impl Handle for SetPasses {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let parse = |passes: Vec<String>| passes.iter().map(|text| PassChoice::parse(text)).collect();
        let mut choices: Vec<_> = self.passes.map_or_else(|| Ok(session.default_passes()), parse)?;
        let given = names(&choices);
        choices.extend(
            session.picked_passes().into_iter().filter(|it| it.is_assertion() && !given.contains(&it.to_string())),
        );
        session.set_passes(&choices);
        Ok(())
    }
}

impl Handle for PickPass {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let mut choices = session.picked_passes();
        if !self.is_picked {
            session.document.lost.retain(|lost| lost_assertion(lost).is_none_or(|(id, _)| id != self.id));
            choices.retain(|choice| choice.to_string() != self.id);
        } else if let choice = PassChoice::parse(&self.id)?
            && !names(&choices).contains(&choice.to_string())
        {
            // Where two passes match one instruction the order decides, so each comes back to its usual place.
            let rank = |choice: &PassChoice| PASSES.iter().position(|pass| pass.name == choice.pass.name);
            let later = choices.iter().position(|other| rank(other) > rank(&choice));
            choices.insert(later.unwrap_or(choices.len()), choice);
        }
        session.set_passes(&choices);
        Ok(())
    }
}

impl Handle for MovePass {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let mut choices = session.picked_passes();
        let index = choices.iter().position(|choice| choice.to_string() == self.id);
        let upper = index.and_then(|index| index.checked_sub(usize::from(!self.down)));
        if let Some(upper) = upper.filter(|upper| upper + 1 < choices.len()) {
            choices.swap(upper, upper + 1);
            session.set_passes(&choices);
        }
        Ok(())
    }
}

impl Handle for AddAssertion {
    fn handle(self, session: &mut Session) -> Result<Option<AssertionError>, Failure> {
        let code = session.code()?;
        code.check("").map_err(Failure::new)?;
        let written = with_source(code, async |source| {
            let (subject, typed) = (Subject::new(code.program(), source, &[]).await, self.place.trim());
            let place = match typed {
                "" => Err("click an instruction, or type its line or its offset".into()),
                _ => find_typed_place(subject.program, &subject.flow, typed),
            };
            let place = name_of_place(subject.program, &subject.flow, place.map_err(AssertionError::Place)?);
            if self.condition.trim().is_empty() {
                return Err(AssertionError::Condition("type a condition, such as `v3 < 100`".into()));
            }
            let id = format!("assert:{place}, {}, {}", self.condition.trim(), self.crash);
            let alone = Selection::new(subject.program.target, Some(std::slice::from_ref(&id)));
            subject.rewrite(&alone.map_err(AssertionError::Condition)?).map(|_| id).map_err(|mut refusals| {
                let refusal = refusals.swap_remove(0);
                refusal.position.map_or(AssertionError::Condition as fn(_) -> _, |_| AssertionError::Place)(
                    refusal.reason,
                )
            })
        });
        at_once(written)
            .map_or_else(|error| Ok(Some(error)), |id| session.ask(PickPass { id, is_picked: true }).map(|()| None))
    }
}
