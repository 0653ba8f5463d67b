//! Waves, memory, dispatch, traps, and what each instruction does.
