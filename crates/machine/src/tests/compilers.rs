//! What the kernels of Triton and HIP count on.

use wavestep_code::sliced::at_once;

use serde_json::json;
use wavestep_code::object::Program;

use super::{assemble, finish, register, start};
use crate::runtime::events::Status;
use crate::runtime::launch::{Argument, Launch};
use crate::state::number::ElementType;
use crate::suggest::suggest_launch;

fn kernel(name: &str, code: &str, metadata: &str) -> Program {
    let source = format!(
        "{name}: / {code} / s_endpgm / .rodata / .amdhsa_kernel {name} / .amdhsa_next_free_vgpr 8 / \
         .amdhsa_next_free_sgpr 8 / .amdhsa_user_sgpr_kernarg_segment_ptr 1 / \
         .end_amdhsa_kernel / .amdgpu_metadata / \
         amdhsa.kernels: [{{.name: {name}, {metadata}}}] / .end_amdgpu_metadata"
    );
    assemble("gfx900", &source)
}

fn suggested(name: &str, code: &str, metadata: &str) -> Launch {
    at_once(suggest_launch(&kernel(name, code, metadata), 0))
}

#[test]
fn a_kernel_that_uses_lds_and_declares_none_is_offered_all() {
    let dynamic = ".args: [{.offset: 120, .size: 4, .value_kind: hidden_dynamic_lds_size}]";
    let cases = [("ds_read_b32 v1, v0", "", 64 << 10), ("", dynamic, 64 << 10), ("ds_bpermute_b32 v1, v0, v0", "", 0)];
    for (code, metadata, bytes) in cases {
        assert_eq!(suggested("k", code, metadata).lds_bytes.0, bytes, "{code}{metadata}");
    }
}

#[test]
fn a_chosen_bound_on_the_workgroup_is_its_size() {
    for (bound, size) in [(64, 64), (512, 512), (1024, 256)] {
        assert_eq!(suggested("k", "", &format!(".max_flat_workgroup_size: {bound}")).workgroup[0].0, size);
    }
}

#[test]
fn a_mangled_name_gives_the_types_of_the_arguments() {
    let arguments = ".args: [{.offset: 0, .size: 8, .value_kind: global_buffer}, \
        {.offset: 8, .size: 4, .value_kind: by_value}]";
    // k(Pair<int, float>*, float)
    let launch = suggested("_Z1kP4PairIifEf", "", arguments);
    assert_eq!(launch.buffers[0].element(), ElementType::U32);
    assert!(matches!(launch.args[1], Argument::Scalar(ElementType::F32, _)));
}

#[test]
fn a_load_to_an_address_outside_lds_fetches_nothing() {
    let source = "global_load_async_to_lds_b32 v1, v2, s[8:9] / s_wait_asynccnt 0 / v_mov_b32 v1, 0 / \
        ds_load_b32 v1, v1 / s_wait_dscnt 0 / v_readfirstlane_b32 s4, v1";
    let launch = json!({
        "workgroup": [2],
        "buffers": [{"name": "x", "values": [7]}],
        "registers": {"s[8:9]": {"buffer": "x"}, "v1": [0, 0x7fff_ffff], "v2": [0, 0x1000]},
    });
    let machine = finish(start("gfx1250", source, launch));
    assert_eq!((machine.status(), register(&machine, 0, "s4")), (Status::Completed, 7));
}
