//! What the Source panel shows of a binary, in place of text.

use crate::object::{Kernel, descriptor};
use crate::session::protocol::*;
use crate::session::text::grouped;
use crate::session::{Handle, Session};

impl Handle for GetKernel {
    fn handle(self, session: &mut Session) -> Result<Vec<Fact>, Failure> {
        let code = session.code()?;
        let (program, entry) = (code.program(), code.loaded.entry);
        let mut facts = vec![("Code", bytes(program.function_range(entry).end.saturating_sub(entry)))];
        facts.extend(program.kernel_at(entry).into_iter().flat_map(resources));
        Ok(facts.into_iter().map(|(label, value)| Fact { label: label.into(), value, row: None }).collect())
    }
}

fn bytes(count: impl Into<u64>) -> String {
    format!("{} bytes", grouped(count.into()))
}

fn resources(kernel: &Kernel) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if let Some(metadata) = &kernel.metadata {
        facts.push(("SGPRs", metadata.sgpr_count.to_string()));
        facts.push(("VGPRs", metadata.vgpr_count.to_string()));
        facts.extend((metadata.agpr_count > 0).then(|| ("AGPRs", metadata.agpr_count.to_string())));
        facts.extend(metadata.max_flat_workgroup_size.map(|size| ("Workgroup", format!("up to {size}"))));
    }
    let size = |field| bytes(kernel.descriptor.get(field));
    facts.push(("LDS", size(descriptor::GROUP_SEGMENT_FIXED_SIZE)));
    facts.push(("Scratch", size(descriptor::PRIVATE_SEGMENT_FIXED_SIZE) + " a lane"));
    facts.push(("Arguments", size(descriptor::KERNARG_SIZE)));
    facts
}
