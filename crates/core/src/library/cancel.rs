//! Stopping long work from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Lets another thread stop a run, a debugger's command or a rewrite. Its clones are the same token.
///
/// The work looks at it every few thousand instructions. A token stays cancelled, so use a new one for the next work.
///
/// ```
/// use wavestep_core::{CancelToken, Launch, Options, Program, RunOptions, Status};
///
/// let source = "again: s_branch again";
/// let program = Program::read(source, &Options::new().target("gfx942".parse()?))?;
/// let launch = Launch::builder().max_instructions(u64::MAX).build()?;
/// let token = CancelToken::new();
/// let options = RunOptions::new().cancel_token(token.clone());
/// let worker = std::thread::spawn(move || program.run_with(&launch, &options));
/// token.cancel();
/// assert_eq!(worker.join().unwrap()?.status(), Status::Cancelled);
/// # Ok::<(), wavestep_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// One that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks all work that holds the token to stop. It does not wait for that.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called on it or on a clone.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
