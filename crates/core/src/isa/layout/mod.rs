//! Named bit-field layouts of hardware registers, ttmps and buffer descriptors.
