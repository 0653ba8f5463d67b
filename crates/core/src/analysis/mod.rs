//! Control flow and liveness, and the checks that watch a run.
