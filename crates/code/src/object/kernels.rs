//! Finds a linked program's kernels by their descriptors' symbols.

use super::descriptor::{self, Descriptor};
use super::{Kernel, Program, Symbol, SymbolKind, metadata};
use crate::order::sort_by_number;

/// The size of the `amd_kernel_code_t` that precedes a kernel's code in code object version 2.
pub const LEGACY_HEADER_SIZE: usize = 256;
/// What we add to a kernel's name to name that header. The plain name then stands for the first instruction.
pub const LEGACY_SUFFIX: &str = ".amd_kernel_code_t";

impl Program {
    /// Sorts the symbols and fills in `kernels`, once sections, symbols and metadata are there.
    pub fn index_kernels(&mut self) {
        sort_by_number(&mut self.symbols, |symbol| symbol.address);
        let described = self.metadata.as_ref().map(metadata::kernels_by_name).unwrap_or_default();
        let kernel = |symbol: &Symbol| {
            let bytes = self.bytes_at(symbol.address);
            let (name, descriptor) = match symbol.name.strip_suffix(".kd") {
                Some(name) => (name, Descriptor(*bytes.first_chunk()?)),
                None => (symbol.name.strip_suffix(LEGACY_SUFFIX)?, from_legacy_header(bytes.first_chunk()?)),
            };
            Some(Kernel {
                name: name.into(),
                entry: symbol.address.wrapping_add_signed(descriptor.entry_offset()),
                descriptor_address: symbol.address,
                descriptor,
                metadata: described.get(name).map(|entry| metadata::read_kernel(entry)),
            })
        };
        let mut kernels: Vec<_> = self.symbols.iter().filter_map(kernel).collect();
        sort_by_number(&mut kernels, |kernel| kernel.entry);
        for kernel in &kernels {
            self.mark_function(kernel);
        }
        self.kernels = kernels;
    }

    /// Hand-written source often leaves out `.type`.
    fn mark_function(&mut self, kernel: &Kernel) {
        let from = self.symbols.partition_point(|symbol| symbol.address < kernel.entry);
        let mut here = self.symbols[from..].iter_mut().take_while(|symbol| symbol.address == kernel.entry);
        if let Some(symbol) = here.find(|symbol| symbol.name == kernel.name) {
            symbol.kind = SymbolKind::Function;
        }
    }
}

/// Splits the symbol of a kernel that starts with an `amd_kernel_code_t` into the header's and the code's.
pub fn split_legacy_symbol(symbol: Symbol) -> [Symbol; 2] {
    let size = LEGACY_HEADER_SIZE as u64;
    let name = format!("{}{LEGACY_SUFFIX}", symbol.name);
    let header = Symbol { name, kind: SymbolKind::Object, size, ..symbol.clone() };
    let (address, size) = (symbol.address.saturating_add(size), symbol.size.saturating_sub(size));
    [header, Symbol { kind: SymbolKind::Function, address, size, ..symbol }]
}

fn from_legacy_header(header: &[u8; LEGACY_HEADER_SIZE]) -> Descriptor {
    let word = |at: usize| u32::from_le_bytes(header.as_chunks().0[at / 4]);
    let mut result = Descriptor::default();
    // The entry offset, the two resource words and the user SGPR bits are where they still are today.
    result.0[16..24].copy_from_slice(&header[16..24]);
    result.0[48..58].copy_from_slice(&header[48..58]);
    result.set(descriptor::USES_DYNAMIC_STACK, word(56) >> 20 & 1);
    result.set(descriptor::PRIVATE_SEGMENT_FIXED_SIZE, word(60));
    result.set(descriptor::GROUP_SEGMENT_FIXED_SIZE, word(64));
    result.set(descriptor::KERNARG_SIZE, word(72));
    result
}
