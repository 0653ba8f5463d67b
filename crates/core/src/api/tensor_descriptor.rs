//! A tensor descriptor from its fields, for a host that passes one to a kernel.

use std::collections::BTreeMap;

use super::error::Error;
use crate::isa::layout::tensor::TensorDescriptor;

const WORDS: usize = 20;

/// All four groups of a descriptor that neither gathers nor iterates. The fields that are not given are 0.
pub fn tensor_descriptor_bytes(values: &BTreeMap<String, u64>) -> Result<Vec<u8>, Error> {
    let blank = TensorDescriptor::new(&[0; WORDS])?;
    let mut descriptor = blank;
    for (name, &value) in values {
        let field = blank.fields().find(|field| field.name == name);
        let field = field.ok_or_else(|| Error::new(format!("a tensor descriptor has no field `{name}`")))?;
        descriptor = descriptor.with(field, value)?;
    }
    Ok(descriptor.words().iter().flat_map(|word| word.to_le_bytes()).collect())
}
