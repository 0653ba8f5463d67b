//! Stepping both ways, breakpoints, and who wrote a value.
