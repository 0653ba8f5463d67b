//! Programs, and the ELF code objects and bundles that hold them.
