//! Single instructions against the words that LLVM 22 gives them.
