//! Whatever was pasted or dropped becomes a [`Program`](crate::object::Program).
