//! What is wrong with a launch, or doubtful about it, before any instruction has run.

use crate::api::start::small_grid;
use crate::api::triton;
use crate::machine::Launch;
use crate::view::{NotReady, ProblemView, Session};

/// Whether two launches give a kernel the same work. The trap handler, the stepping and the limit are no part of that.
fn has_same_work(one: &Launch, other: &Launch) -> bool {
    (&one.grid, &one.workgroup, &one.buffers, &one.args, &one.registers, &one.dispatches)
        == (&other.grid, &other.workgroup, &other.buffers, &other.args, &other.registers, &other.dispatches)
        && (&one.workgroups, &one.cluster) == (&other.workgroups, &other.cluster)
}

impl Session {
    /// Whether the grid, the buffers and the arguments are those that Wavestep made up, with or without the kernel's
    /// metadata. They still are once a link, or the choice of a handler, has written them down.
    pub(in crate::view) fn launch_is_guess(&self) -> bool {
        let (Ok(code), Ok(plan)) = (&self.code, &self.plan) else { return self.document.launch.is_none() };
        let is_suggested = |guess| has_same_work(&plan.launch, guess) || triton::keeps_guess(&plan.launch, guess);
        self.document.launch.is_none() || !code.has_errors() && is_suggested(self.guess(code))
    }

    pub(super) fn launch_problems(&self) -> Vec<ProblemView> {
        let problem = |title: &str, message: &str| ProblemView {
            title: title.into(),
            message: self.phrases(message),
            ..ProblemView::default()
        };
        let Some(code) = self.code.as_ref().ok().filter(|code| !code.has_errors()) else { return Vec::new() };
        let debugger = match &self.debugger {
            Ok(debugger) => debugger,
            Err(NotReady::NoCode(_) | NotReady::Source(_) | NotReady::Filling) => return Vec::new(),
            Err(NotReady::Launch(error)) => {
                let why = error.to_string();
                let why = why.trim_end_matches('.');
                return vec![problem("The launch cannot start", &format!("Nothing was run or checked: {why}."))];
            }
        };
        let guess = self.launch_is_guess().then(|| {
            let has_metadata = code.program().kernel_at(code.loaded.entry).is_some_and(|it| it.metadata.is_some());
            let known = match has_metadata {
                true => {
                    "The kernel's metadata lists its arguments, but the grid, the buffers' sizes and contents, \
                         and every number are made up."
                }
                false => "The code does not say what it takes, so the grid and the arguments are made up.",
            };
            problem("Guessed launch", &format!("{known} Set the real ones under Launch."))
        });
        let small = small_grid(debugger.machine()).map(|why| problem("Grid smaller than a workgroup", &why));
        guess.into_iter().chain(small).collect()
    }
}
