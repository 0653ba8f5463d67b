//! What the Source panel shows of a binary, in place of text.

use crate::api::KernelCosts;
use crate::isa::Target;
use crate::object::{Kernel, descriptor};
use crate::text::grouped;
use crate::view::*;

impl Handle for GetKernel {
    fn handle(self, session: &mut Session) -> Result<Vec<Fact>, Failure> {
        let code = session.code()?;
        let (program, entry) = (code.program(), code.loaded.entry);
        let mut facts = vec![("Code", bytes(program.function_range(entry).end.saturating_sub(entry)))];
        facts.extend(program.kernel_at(entry).into_iter().flat_map(|kernel| resources(program.target, kernel)));
        Ok(facts.into_iter().map(|(label, value)| Fact { label: label.into(), value, row: None }).collect())
    }
}

fn bytes(count: impl Into<u64>) -> String {
    format!("{} bytes", grouped(count.into()))
}

fn resources(target: Target, kernel: &Kernel) -> Vec<(&'static str, String)> {
    let KernelCosts { resources, occupancy } = KernelCosts::of(target, kernel);
    let registers =
        [("SGPRs", resources.sgprs), ("VGPRs", Some(resources.vgprs)), ("AGPRs", resources.agprs.filter(|&it| it > 0))];
    let mut facts: Vec<_> =
        registers.into_iter().filter_map(|(label, count)| Some((label, count?.to_string()))).collect();
    let largest = kernel.metadata.as_ref().and_then(|metadata| metadata.max_flat_workgroup_size);
    facts.extend(largest.map(|size| ("Workgroup", format!("up to {size}"))));
    facts.push(("LDS", bytes(resources.lds_bytes)));
    facts.push(("Scratch", bytes(resources.scratch_bytes) + " a lane"));
    facts.extend(occupancy.map(|occupancy| ("Occupancy", occupancy.summary())));
    // Kernels that are written in assembly often leave the descriptor's size at 0. The runtime goes by the metadata.
    let described = kernel.metadata.as_ref().map_or(0, |metadata| metadata.kernarg_segment_size);
    facts.push(("Arguments", bytes(described.max(kernel.descriptor.get(descriptor::KERNARG_SIZE)))));
    facts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_of_the_arguments_is_the_metadatas_where_the_descriptor_has_none() {
        let source = "k: s_endpgm
            .rodata
            .p2align 6
            .amdhsa_kernel k
              .amdhsa_next_free_vgpr 1
              .amdhsa_next_free_sgpr 1
            .end_amdhsa_kernel
            .amdgpu_metadata
            amdhsa.kernels:
              - .name: k
                .symbol: k.kd
                .kernarg_segment_size: 288
            .end_amdgpu_metadata";
        let facts = Session::with(source, "gfx900", "{}").send(GetKernel);
        assert_eq!(facts.iter().find(|fact| fact.label == "Arguments").unwrap().value, "288 bytes");
    }
}
