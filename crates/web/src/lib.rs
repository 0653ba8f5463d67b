//! The Wavestep page and its worker.
