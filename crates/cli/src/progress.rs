//! Shows on a terminal that long work is going on, and notices Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

/// Short work ends before there is a spinner or a signal handler to pay for.
const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);
/// What a shell reports for a process that Ctrl-C ended.
const KILLED_STATUS: i32 = 130;

static HANDLER: Once = Once::new();
/// Once this is set, Ctrl-C ends the process at once.
static IS_STOPPING: AtomicBool = AtomicBool::new(false);

/// Does `work`, which has nothing to report half way: Ctrl-C ends the process.
pub fn during<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    counting(doing, |_| work())
}

/// Does `work`, which says how far it has come. While it does so, the first Ctrl-C only asks it to stop.
pub fn counting<T>(doing: &str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress { started: Instant::now(), instructions: AtomicU64::new(0) };
    let result = thread::scope(|scope| {
        // Dropping the sender, on the way out, ends the spinner.
        let (_sender, end) = mpsc::channel();
        if io::stderr().is_terminal() {
            scope.spawn(move || progress.spin(doing, &end));
        }
        work(progress)
    });
    IS_STOPPING.store(HANDLER.is_completed(), Ordering::Relaxed);
    result
}

pub struct Progress {
    started: Instant,
    /// 0 until Ctrl-C is handled.
    instructions: AtomicU64,
}

impl Progress {
    /// Whether to go on.
    pub fn update(&self, instructions: u64) -> bool {
        if self.started.elapsed() >= DELAY {
            HANDLER.call_once(handle_ctrl_c);
            self.instructions.store(instructions, Ordering::Relaxed);
        }
        !self.is_interrupted()
    }

    pub fn is_interrupted(&self) -> bool {
        IS_STOPPING.load(Ordering::Relaxed)
    }

    fn spin(&self, doing: &str, end: &Receiver<()>) {
        let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}; Ctrl-C stops").expect("a valid template");
        let spinner = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        let mut pause = DELAY;
        while end.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            spinner.set_message(match self.instructions.load(Ordering::Relaxed) {
                0 => format!("{doing} for"),
                count => format!("{} instructions in", HumanCount(count)),
            });
            spinner.tick();
            pause = TICK;
        }
    }
}

fn handle_ctrl_c() {
    // Without the handler, Ctrl-C still ends the process, only with no report.
    let _ = ctrlc::set_handler(|| {
        if IS_STOPPING.swap(true, Ordering::Relaxed) {
            std::process::exit(KILLED_STATUS);
        }
    });
}
