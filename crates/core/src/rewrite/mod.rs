//! Rewrite passes, their placement, and the comparison of before and after.
