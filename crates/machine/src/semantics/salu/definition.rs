//! The form in which a scalar operation is stated.

/// An operation: its names on all generations, the sentence that says what it does, and the doing. A name that lacks a
/// type, such as `s_and`, stands for each type that no other row claims.
pub type Definition<T> = (&'static str, &'static str, T);
