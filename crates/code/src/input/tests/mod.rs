//! Tests of all that lies between the user's bytes and a program.

mod binaries;
mod damage;
mod dumps;
mod edits;
mod pastes;
mod relatives;
mod repairs;
mod round_trip;

use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::isa::Target;
use crate::object::{Program, write_elf};
use crate::syntax::assemble;

/// A kernel that calls a function through a table and reads a constant, with all that a compiler writes around it.
const KERNEL: &str = r#"
    .amdgcn_target "amdgcn-amd-amdhsa--gfx900"
    .globl _Z5scalePf
    .p2align 8
    .type _Z5scalePf,@function
_Z5scalePf:
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, table@rel32@lo+4
    s_addc_u32 s5, s5, table@rel32@hi+12
    s_load_dwordx2 s[4:5], s[4:5], 0x0
    s_waitcnt lgkmcnt(0)
    s_cbranch_execz .Ldone
    s_swappc_b64 s[30:31], s[4:5]
.Ldone:
    s_endpgm
    .type helper,@function
helper:
    s_setpc_b64 s[30:31]
    .rodata
    .p2align 6
    .amdhsa_kernel _Z5scalePf
        .amdhsa_next_free_vgpr 5
        .amdhsa_next_free_sgpr 32
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .end_amdhsa_kernel
    .data
table:
    .quad helper
    .amdgpu_metadata
---
amdhsa.kernels:
  - .name: _Z5scalePf
    .symbol: _Z5scalePf.kd
    .vgpr_count: 5
    .args:
      - {.name: n, .offset: 0, .size: 8, .type_name: 'float*; "odd"', .value_kind: global_buffer}
...
    .end_amdgpu_metadata
"#;

fn target(name: &str) -> Target {
    name.parse().unwrap()
}

fn open(bytes: impl AsRef<[u8]>) -> Result<Input, InputError> {
    Input::open(bytes.as_ref().to_vec().into(), None, 1 << 24)
}

fn choice(name: &str, entry: Option<&str>) -> Choice {
    Choice { target: Some(target(name)), wave: None, entry: entry.map(String::from) }
}

fn load(bytes: impl AsRef<[u8]>) -> Loaded {
    open(bytes).unwrap().load(&choice("gfx900", None)).unwrap()
}

fn program(source: &str, name: &str) -> Program {
    let assembly = assemble(source, target(name), None);
    assert_eq!(assembly.diagnostics, [], "{source}");
    assembly.program
}

/// [`KERNEL`] for a target and under a name.
fn code_object(name: &str, kernel: &str) -> Vec<u8> {
    write_elf(&program(&KERNEL.replace("gfx900", name).replace("_Z5scalePf", kernel), name)).unwrap()
}

/// As clang's documentation of its offload bundler lays one out.
fn bundle(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut table = [b"__CLANG_OFFLOAD_BUNDLE__".as_slice(), &(members.len() as u64).to_le_bytes()].concat();
    let mut contents = Vec::new();
    for (name, bytes) in members {
        let id = format!("hipv4-amdgcn-amd-amdhsa--{name}");
        table.extend([1024 + contents.len(), bytes.len(), id.len()].map(|it| (it as u64).to_le_bytes()).as_flattened());
        table.extend(id.bytes());
        contents.extend(*bytes);
    }
    table.resize(1024, 0);
    [table, contents].concat()
}

/// Version 2, with zstd or zlib.
fn compressed(bundle: &[u8], is_zstd: bool) -> Vec<u8> {
    let data = if is_zstd {
        ruzstd::encoding::compress_to_vec(bundle, ruzstd::encoding::CompressionLevel::Fastest)
    } else {
        miniz_oxide::deflate::compress_to_vec_zlib(bundle, 1)
    };
    let sizes = [24 + data.len(), bundle.len()].map(|size| (size as u32).to_le_bytes());
    [b"CCOB\x02\x00".as_slice(), &[is_zstd.into(), 0], sizes.as_flattened(), &[0; 8], &data].concat()
}

fn seeded(cases: u32) -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(cases) }
}
