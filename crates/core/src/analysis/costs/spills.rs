//! Which instructions spill a register or reload it. Machine code does not say, so this goes by the shapes that LLVM
//! gives them, unless the kernel's metadata says that it has none.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::analysis::flow::{Flow, Node};
use crate::isa::info::{Class, Space};
use crate::isa::{Instruction, Registers, Role};
use crate::object::Program;
use crate::object::descriptor::{PRIVATE_SEGMENT_FIXED_SIZE, USES_DYNAMIC_STACK};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spill {
    pub is_reload: bool,
    pub slot: Slot,
}

/// Where the value waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    /// A VGPR, at a fixed place in scratch.
    Scratch,
    /// An SGPR, in a fixed lane of a VGPR.
    Lane,
    /// A VGPR, in an AGPR of a function that has no matrix instruction.
    Agpr,
}

impl Spill {
    pub fn word(self) -> &'static str {
        if self.is_reload { "reload" } else { "spill" }
    }

    pub fn sentence(self) -> String {
        let (verb, way) = if self.is_reload { ("reload", "from") } else { ("spill", "to") };
        let (register, slot) = match self.slot {
            Slot::Scratch => ("VGPRs", "scratch memory"),
            Slot::Lane => ("an SGPR", "a lane of a VGPR"),
            Slot::Agpr => ("a VGPR", "an AGPR"),
        };
        format!("By its shape, a {verb} of {register} {way} {slot}.")
    }
}

/// For each node.
pub fn find(program: &Program, flow: &Flow) -> Vec<Option<Spill>> {
    let mut descriptors = program.kernels.iter().map(|kernel| &kernel.descriptor);
    let has_scratch = descriptors.any(|it| it.has(PRIVATE_SEGMENT_FIXED_SIZE) || it.has(USES_DYNAMIC_STACK));
    let in_function = |nodes| in_function(program, nodes, has_scratch);
    flow.functions.iter().map(|function| &flow.nodes[function.nodes.clone()]).flat_map(in_function).collect()
}

fn in_function(program: &Program, nodes: &[Node], has_scratch: bool) -> Vec<Option<Spill>> {
    let metadata = nodes.first().and_then(|node| program.kernel_at(node.address)?.metadata.as_ref());
    let (vgprs, sgprs) = metadata.map_or((None, None), |it| (it.vgpr_spill_count, it.sgpr_spill_count));
    // Code that no compiler made has no reason to keep to these shapes.
    let is_compiled =
        program.kernels.iter().take(1).any(|it| it.metadata.as_ref().is_some_and(|it| it.sgpr_spill_count.is_some()));
    let has_matrix = nodes.iter().any(|node| node.class() == Some(Class::Mfma));
    let lanes =
        |class| nodes.iter().filter(|node| node.class() == Some(class)).filter_map(lane_slot).collect::<FxHashSet<_>>();
    let (written, read) = (lanes(Class::WriteLane), lanes(Class::ReadLane));
    let spill = |node: &Node| {
        let (instruction, class) = (node.instruction?, node.class()?);
        let slot = match class {
            Class::Load | Class::Store if vgprs != Some(0) && is_fixed_scratch(&instruction, has_scratch) => {
                Slot::Scratch
            }
            Class::WriteLane | Class::ReadLane if is_compiled && sgprs != Some(0) => {
                lane_slot(node).filter(|slot| written.contains(slot) && read.contains(slot)).map(|_| Slot::Lane)?
            }
            Class::AccvgprWrite | Class::AccvgprRead if is_compiled && !has_matrix => Slot::Agpr,
            _ => return None,
        };
        Some(Spill { is_reload: matches!(class, Class::Load | Class::ReadLane | Class::AccvgprRead), slot })
    };
    nodes.iter().map(spill).collect()
}

/// The VGPR and the lane of a `v_writelane` or `v_readlane`, if that is a constant.
fn lane_slot(node: &Node) -> Option<(Registers, u64)> {
    let instruction = node.instruction?;
    let vgpr = instruction.uses(node.vgpr_msb.unwrap_or(0)).find(|it| it.is_vector())?.registers;
    Some((vgpr, instruction.operand(Role::Src1)?.constant()?))
}

/// Whether it goes to the same place in every lane's private memory.
fn is_fixed_scratch(instruction: &Instruction, has_scratch: bool) -> bool {
    let is_scratch = match instruction.info().space() {
        Some(Space::Scratch) => true,
        Some(Space::Buffer) => has_scratch && !instruction.isa().features().architected_scratch,
        _ => false,
    };
    is_scratch && !instruction.info().unit.is_scalar() && instruction.operand(Role::Address).is_none()
}
