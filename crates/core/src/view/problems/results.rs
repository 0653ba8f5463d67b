//! Buffers that do not end with their expected values.

use crate::view::{ProblemView, Session};

impl Session {
    pub(super) fn result_problems(&self) -> Vec<ProblemView> {
        let compared = self.final_results().into_iter().flat_map(|results| &results.compared).map(|it| &it.comparison);
        let problems = compared.filter(|it| it.differences.mismatches > 0).map(|it| ProblemView {
            title: "Wrong results".into(),
            message: self.phrases(&it.message),
            buffer: Some(it.buffer.clone()),
            ..ProblemView::default()
        });
        problems.collect()
    }

    /// What else there is to say of the expected values, if the launch has any.
    pub(super) fn results_note(&self) -> Option<String> {
        self.expectations().first()?;
        let Some(results) = self.final_results() else { return Some(self.results_pending()) };
        let right = results.compared.iter().filter(|it| it.comparison.differences.mismatches == 0);
        let names: Vec<_> = right.map(|it| it.comparison.buffer.as_str()).collect();
        Some(match names.len() {
            0 => String::new(),
            _ => format!("The expected values are met in {}.", names.join(", ")),
        })
    }
}
