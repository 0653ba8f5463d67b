//! `.amd_kernel_code_t`, the header before a kernel's code in code object version 2.

use std::ops::Range;

use super::blocks::Open;
use super::state::{Assembler, Outcome, expect_end};
use super::symbols::Definition;
use crate::isa::WaveSize;
use crate::object::kernels::LEGACY_HEADER_SIZE;
use crate::syntax::diagnostic::quote;
use crate::syntax::{Cursor, Diagnostic};

type Header = [u8; LEGACY_HEADER_SIZE];

/// Runs of fields that follow each other: the first one's byte, then each one's names and width in bits.
const FIELDS: [(usize, &str); 6] = [
    (
        0,
        "amd_code_version_major|kernel_code_version_major:32 amd_code_version_minor|kernel_code_version_minor:32 \
        amd_machine_kind|machine_kind:16 amd_machine_version_major|machine_version_major:16 \
        amd_machine_version_minor|machine_version_minor:16 amd_machine_version_stepping|machine_version_stepping:16 \
        kernel_code_entry_byte_offset:64 kernel_code_prefetch_byte_offset:64 kernel_code_prefetch_byte_size:64 \
        max_scratch_backing_memory_byte_size:64",
    ),
    (
        48,
        "granulated_workitem_vgpr_count|vgprs:6 granulated_wavefront_sgpr_count|sgprs:4 priority:2 float_mode:8 priv:1 \
        enable_dx10_clamp|dx10_clamp:1 debug_mode:1 enable_ieee_mode|ieee_mode:1 :5 enable_wgp_mode|wgp_mode:1 \
        enable_mem_ordered|mem_ordered:1 enable_fwd_progress|fwd_progress:1",
    ),
    (
        52,
        "enable_sgpr_private_segment_wave_byte_offset|scratch_en:1 user_sgpr_count|user_sgpr:5 \
        enable_trap_handler|trap_handler:1 enable_sgpr_workgroup_id_x|tgid_x_en:1 \
        enable_sgpr_workgroup_id_y|tgid_y_en:1 enable_sgpr_workgroup_id_z|tgid_z_en:1 \
        enable_sgpr_workgroup_info|tg_size_en:1 enable_vgpr_workitem_id|tidig_comp_cnt:2 \
        enable_exception_msb|excp_en_msb:2 granulated_lds_size|lds_size:9 enable_exception|excp_en:7",
    ),
    (
        56,
        "enable_sgpr_private_segment_buffer:1 enable_sgpr_dispatch_ptr:1 enable_sgpr_queue_ptr:1 \
        enable_sgpr_kernarg_segment_ptr:1 enable_sgpr_dispatch_id:1 enable_sgpr_flat_scratch_init:1 \
        enable_sgpr_private_segment_size:1 enable_sgpr_grid_workgroup_count_x:1 enable_sgpr_grid_workgroup_count_y:1 \
        enable_sgpr_grid_workgroup_count_z:1 enable_wavefront_size32:1 :5 enable_ordered_append_gds:1 \
        private_element_size:2 is_ptr64:1 is_dynamic_callstack:1 is_debug_enabled:1 is_xnack_enabled:1",
    ),
    (
        60,
        "workitem_private_segment_byte_size:32 workgroup_group_segment_byte_size:32 gds_segment_byte_size:32 \
        kernarg_segment_byte_size:64 workgroup_fbarrier_count:32 wavefront_sgpr_count:16 workitem_vgpr_count:16 \
        reserved_vgpr_first:16 reserved_vgpr_count:16 reserved_sgpr_first:16 reserved_sgpr_count:16 \
        debug_wavefront_private_segment_offset_sgpr:16 debug_private_segment_buffer_sgpr:16 \
        kernarg_segment_alignment:8 group_segment_alignment:8 private_segment_alignment:8 wavefront_size:8 \
        call_convention:32",
    ),
    (120, "runtime_loader_kernel_symbol:64"),
];

/// The bits of the header that hold the field.
fn bits_of(name: &str) -> Option<Range<usize>> {
    let name = ["compute_pgm_rsrc1_", "compute_pgm_rsrc2_"].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
    FIELDS.iter().find_map(|(byte, run)| {
        let mut end = 8 * byte;
        run.split(' ').find_map(|field| {
            let (names, width) = field.split_once(':')?;
            let start = end;
            end += width.parse::<usize>().ok()?;
            names.split('|').any(|known| known == name).then_some(start..end)
        })
    })
}

fn set(header: &mut Header, name: &str, value: i64) -> Option<()> {
    for (index, bit) in bits_of(name)?.enumerate() {
        header[bit / 8] = header[bit / 8] & !(1 << (bit % 8)) | ((value >> index) as u8 & 1) << (bit % 8);
    }
    Some(())
}

impl Assembler {
    pub(super) fn default_legacy_header(&self) -> Box<Header> {
        let [major, minor, stepping] = self.isa.target().processor.version.map(i64::from);
        let (wave32, from_gfx10) = (i64::from(self.isa.wave() == WaveSize::Wave32), i64::from(major >= 10));
        let defaults = [
            ("amd_code_version_major", 1),
            ("amd_code_version_minor", 2),
            ("machine_kind", 1),
            ("machine_version_major", major),
            ("machine_version_minor", minor),
            ("machine_version_stepping", stepping),
            ("kernel_code_entry_byte_offset", LEGACY_HEADER_SIZE as i64),
            ("wgp_mode", from_gfx10),
            ("mem_ordered", from_gfx10),
            ("fwd_progress", from_gfx10),
            ("enable_wavefront_size32", wave32),
            ("kernarg_segment_alignment", 4),
            ("group_segment_alignment", 4),
            ("private_segment_alignment", 4),
            ("wavefront_size", 6 - wave32),
            ("call_convention", -1),
        ];
        let mut header = Box::new([0; LEGACY_HEADER_SIZE]);
        for (name, value) in defaults {
            set(&mut header, name, value);
        }
        header
    }

    pub(super) fn legacy_setting(&mut self, name: &str, span: Range<usize>, cursor: &mut Cursor<'_>) -> Outcome {
        let value = self.expressions().number(cursor)?;
        expect_end(cursor)?;
        let Some(Open::LegacyHeader(_, header)) = &mut self.open else { return Ok(()) };
        set(header, name, value).ok_or_else(|| {
            Diagnostic::warning(span, format!("the header has no field {}", quote(name))).with_help("it is ignored")
        })
    }

    pub(super) fn end_legacy_header(&mut self, header: &Header, cursor: &Cursor<'_>) -> Outcome {
        let here = self.sections.here();
        // The label just before the header names the kernel, with or without `.amdgpu_hsa_kernel`.
        let mut recent = self.symbols.entries.iter_mut().rev().take(64);
        if let Some(entry) = recent.find(|entry| matches!(entry.definition, Definition::Label(place) if place == here))
        {
            entry.legacy_kernel |= !entry.name.starts_with(".L");
        }
        self.emit(header, 1, cursor)
    }
}
