//! The Output panel: what kernels have printed.

use std::ops::Range;

use super::common::row_window;
use super::message::{messages, requests};
use crate::machine::{Printed, Stream};
use crate::text::{clipped, printable_lines};
use crate::view::*;

/// Of one row. The download has all.
const MAX_CHARACTERS: usize = 2000;

requests! {
    GetOutput => OutputView;
    ExportOutput => Download, [gets bytes];
}

messages! {
    /// A row for each call of `printf` by each lane, up to the furthest step.
    pub struct GetOutput {
        pub rows: Range<usize>,
    }

    #[derive(Default)]
    pub struct OutputView {
        pub total: usize,
        /// How many of them have been printed at the present step.
        pub printed: usize,
        pub left_out: u64,
        pub calls: Vec<PrintedView>,
    }

    pub struct PrintedView {
        /// The step after the one that printed it.
        pub step: u64,
        pub wave: u64,
        pub lane: u8,
        /// "wave 3, lane 5", with the dispatch if there are several.
        pub who: String,
        pub is_stderr: bool,
        pub text: String,
    }

    /// All that has been printed at the present step, as a text file.
    pub struct ExportOutput;
}

impl Handle for GetOutput {
    fn handle(self, session: &mut Session) -> Result<OutputView, Failure> {
        let Ok(debugger) = session.debugger() else { return Ok(OutputView::default()) };
        let (output, is_queue) = (debugger.output(), debugger.machine().dispatch_count() > 1);
        let view = |Printed { caller, lane, stream, text }: &Printed| {
            let dispatch = if is_queue { format!("dispatch {}, ", caller.dispatch) } else { String::new() };
            let text = printable_lines(text.strip_suffix('\n').unwrap_or(text)).replace('\n', " ⏎ ");
            PrintedView {
                step: caller.step + 1,
                wave: caller.wave,
                lane: *lane,
                who: format!("{dispatch}wave {}, lane {lane}", caller.wave),
                is_stderr: *stream == Stream::Stderr,
                text: clipped(&text, MAX_CHARACTERS).into(),
            }
        };
        let calls = output.calls();
        Ok(OutputView {
            total: calls.len(),
            printed: calls.partition_point(|it| it.caller.step < debugger.step()),
            left_out: output.left_out(),
            calls: calls[row_window(&self.rows, calls.len())].iter().map(view).collect(),
        })
    }
}

impl Handle for ExportOutput {
    fn handle(self, session: &mut Session) -> Result<Download, Failure> {
        let text: String = session.debugger()?.machine().output().calls().iter().map(|it| &*it.text).collect();
        Ok(Download { name: "output.txt".into(), bytes: printable_lines(&text).as_bytes().to_vec() })
    }
}
