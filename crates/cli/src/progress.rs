//! Shows on a terminal that long work is going on, and notices Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Short runs end before there is a spinner or a signal handler to pay for.
const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);
/// Smaller inputs are read in about that delay or less.
const LARGE_INPUT: usize = 32 << 20;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// It clears its line when it is dropped.
fn spinner(what: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{spinner}} {what}; Ctrl-C stops"));
    let style = style.expect("the templates in this file are valid");
    ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Does `work` on an input of this size. Ctrl-C ends the process, since there is nothing to report yet.
pub fn reading<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    let shown = (bytes >= LARGE_INPUT).then(|| spinner(&format!("reading {} MB for {{elapsed}}", bytes >> 20)));
    shown.iter().for_each(|spinner| spinner.enable_steady_tick(TICK));
    work()
}

/// How far a run has come.
pub struct Progress {
    started: Instant,
    spinner: Option<ProgressBar>,
}

impl Progress {
    pub fn new() -> Self {
        Self { started: Instant::now(), spinner: None }
    }

    /// Whether to go on.
    pub fn update(&mut self, instructions: u64) -> bool {
        if self.started.elapsed() >= DELAY {
            self.spinner.get_or_insert_with(start).set_position(instructions);
        }
        !INTERRUPTED.load(Ordering::Relaxed)
    }
}

fn start() -> ProgressBar {
    // Without the handler, Ctrl-C still ends the process, only with no report. So does a second one.
    let _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    });
    spinner("{human_pos} instructions in {elapsed}")
}
