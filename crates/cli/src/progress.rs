//! Shows on a terminal that long work is going on, and notices Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Instructions between looks at the clock and at Ctrl-C.
pub const SLICE: u64 = 1 << 16;
/// Under the checks, one matrix instruction can take a fifth of a millisecond.
pub const CHECKED_SLICE: u64 = 1 << 10;

/// Short work ends before there is a spinner or a signal handler to pay for.
const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);
/// What a shell reports for a process that Ctrl-C ended.
const KILLED_STATUS: i32 = 130;

/// Once this is set, Ctrl-C ends the process at once.
static IS_STOPPING: AtomicBool = AtomicBool::new(false);

/// It clears its line when it is dropped.
fn spinner(what: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{spinner}} {what}; Ctrl-C stops"));
    let style = style.expect("the templates in this file are valid");
    ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Does `work`, which has nothing to report half way: Ctrl-C ends the process.
pub fn during<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        // Dropping the sender, on the way out, ends the spinner.
        let (_sender, end) = mpsc::channel::<()>();
        scope.spawn(move || {
            let (spinner, mut pause) = (spinner(&format!("{doing} for {{elapsed}}")), DELAY);
            while end.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                spinner.tick();
                pause = TICK;
            }
        });
        work()
    })
}

/// How far a run has come. While there is one, the first Ctrl-C only asks the run to stop.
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
        !IS_STOPPING.load(Ordering::Relaxed)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        IS_STOPPING.store(true, Ordering::Relaxed);
    }
}

fn start() -> ProgressBar {
    // Without the handler, Ctrl-C still ends the process, only with no report.
    let _ = ctrlc::set_handler(|| {
        if IS_STOPPING.swap(true, Ordering::Relaxed) {
            std::process::exit(KILLED_STATUS);
        }
    });
    spinner("{human_pos} instructions in {elapsed}")
}
