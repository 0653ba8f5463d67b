//! Triton's metadata, dropped with its kernel or after it.

use crate::api::{launch_file, launch_text, triton};
use crate::machine::launch::{DispatchKeys, Integer, Triton, TritonMetadata};
use crate::view::{Failure, Session};

/// Has the metadata decide the keys that it knows.
fn hand_over(keys: &mut DispatchKeys, metadata: &TritonMetadata) {
    (keys.triton, keys.workgroup, keys.lds_bytes) = (Some(Triton::Metadata(metadata.clone())), Vec::new(), Integer(0));
    keys.cluster.clear();
}

impl Session {
    /// Writes the workgroup and the LDS into the launch, and says so.
    pub(in crate::view) fn take_triton_metadata(&mut self, metadata: TritonMetadata) -> Result<String, Failure> {
        let code = self.code()?;
        let mut launch =
            launch_file::parse(&self.launch_text()).map_err(|it| format!("Mend the launch first: {}", it.message))?;
        let mut own = launch.take_dispatch();
        match &mut launch.dispatches {
            Some(listed) => {
                let is_meant = |keys: &&mut DispatchKeys| keys.entry.is_none() || keys.entry == metadata.name;
                listed.iter_mut().filter(is_meant).for_each(|keys| hand_over(keys, &metadata));
            }
            None if self.launch_is_guess() => {
                let workgroups = vec![Integer(metadata.num_ctas.unwrap_or(1).into())];
                (own, launch.buffers) =
                    (DispatchKeys { entry: own.entry, workgroups, ..DispatchKeys::default() }, Vec::new());
                hand_over(&mut own, &metadata);
            }
            None => hand_over(&mut own, &metadata),
        }
        launch.put_dispatch(own);
        triton::guess_arguments(&mut launch, code);
        let mut resolved = launch.clone();
        triton::resolve(&mut resolved, code).map_err(|error| format!("{error}."))?;
        // The size of its scratch memory follows the grid, so that must be worked out anew after each edit.
        let has_scratch = resolved.buffers.len() > launch.buffers.len();
        self.document.launch = Some(launch_text::of(if has_scratch { &launch } else { &resolved }));
        self.launch_changed();
        Ok(format!(
            "Triton's metadata set {} waves to a workgroup, and {} bytes of LDS.",
            metadata.num_warps, metadata.shared
        ))
    }
}
