//! The form in which a scalar operation is stated.

/// An operation: its mnemonics on all generations, the sentence that says what it does, and the doing.
pub type Definition<T> = (&'static str, &'static str, T);
