//! Compare's diff, which takes many slices for large programs.

use crate::api::rewriting::Rewriting;
use crate::sliced::Sliced;
use crate::view::pace::{REWRITE_SLICE_MS, Slice};
use crate::view::{Failure, Session};

pub(super) struct Diffing {
    work: Sliced<Result<Rewriting, String>>,
    slices: u64,
}

impl Session {
    /// The first to ask gives the diff its first slice, and [`AdvanceRewrite`](super::AdvanceRewrite) the others.
    pub(in crate::view) fn programs(&self) -> Result<&Rewriting, Failure> {
        if self.rewriting.of_programs.get().is_none() && self.rewriting.diffing.borrow().is_none() {
            let (document, code, plan) = (self.document.clone(), self.code()?.clone(), self.plan.clone().ok());
            let work = Sliced::new(async move {
                Rewriting::of_programs(&document, &code, plan.as_ref(), None).await.map_err(|error| error.to_string())
            });
            self.rewriting.diffing.replace(Some(Diffing { work, slices: 0 }));
            self.go_on_diffing(self.slice(REWRITE_SLICE_MS));
        }
        let compared = self.rewriting.of_programs.get();
        compared.ok_or_else(|| Failure::new("The programs are still being lined up."))?.as_ref().map_err(Failure::new)
    }

    /// While the page is in Compare and its diff is under way: how many slices that has had.
    pub(super) fn diff_slices(&self) -> Option<u64> {
        self.rewriting.diffing.borrow().as_ref().map(|it| it.slices).filter(|_| self.document.is_in_mode("compare"))
    }

    /// Once they are lined up, two programs start to run without being asked.
    pub(super) fn go_on_diffing(&self, slice: Slice) {
        let Some(Diffing { mut work, slices }) = self.rewriting.diffing.take() else { return };
        match slice.work_on(&mut work) {
            Some(mut compared) => {
                if let Ok(compared) = &mut compared {
                    compared.cannot_run = self.verify(compared).err().map(|failure| failure.message);
                }
                _ = self.rewriting.of_programs.set(compared);
            }
            None => _ = self.rewriting.diffing.replace(Some(Diffing { work, slices: slices + 1 })),
        }
    }
}
