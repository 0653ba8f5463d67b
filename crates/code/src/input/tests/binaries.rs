//! Code objects, bundles and host files.

use super::*;
use crate::object::{descriptor, metadata};

fn refusal(bytes: impl AsRef<[u8]>, choice: &Choice) -> String {
    open(bytes).and_then(|input| input.load(choice)).unwrap_err().to_string()
}

#[test]
fn a_written_code_object_reads_back() {
    let written = program(KERNEL, "gfx900");
    let read = load(write_elf(&written).unwrap()).program;
    assert_eq!((&read.sections, &read.relocations), (&written.sections, &written.relocations));
    assert_eq!(read.kernels, written.kernels);
    let argument = &read.kernels[0].metadata.as_ref().unwrap().arguments[0];
    assert_eq!((argument.name.as_deref(), argument.type_name.as_deref()), (Some("n"), Some("float*; \"odd\"")));
}

#[test]
fn an_unchanged_code_object_comes_out_as_it_went_in() {
    let image = code_object("gfx900", "k");
    assert_eq!(write_elf(&load(&image).program).unwrap(), image);
}

#[test]
fn a_patch_changes_code_descriptor_and_metadata_and_adds_a_pool() {
    let mut program = load(code_object("gfx900", "k")).program;
    let (mut descriptor, place) = (program.kernels[0].descriptor, program.kernels[0].descriptor_address);
    descriptor.set(descriptor::VGPR_GRANULES, 49);
    for (_, kernel) in metadata::kernels_mut(program.metadata.as_mut().unwrap()) {
        // This takes four bytes more, so the note must move.
        *metadata::get_mut(kernel, ".vgpr_count").unwrap() = 70_000.into();
    }
    program.overwrite([(4, &[1, 2, 3, 4][..]), (place, &descriptor.0)]).unwrap();
    let pool = program.free_address();
    program.append_code(".pool", vec![5, 6, 7, 8]);

    let read = load(write_elf(&program).unwrap()).program;
    assert_eq!((&read.bytes_at(4)[..4], read.bytes_at(pool)), (&[1, 2, 3, 4][..], &[5, 6, 7, 8][..]));
    assert_eq!(read.kernels[0].descriptor.vgprs(read.target), 200);
    assert_eq!(read.kernels[0].metadata.as_ref().unwrap().vgpr_count, 70_000);
}

#[test]
fn a_host_file_offers_the_kernels_of_all_its_bundles() {
    let both =
        |kernel| bundle(&[("gfx900", &code_object("gfx900", kernel)), ("gfx906", &code_object("gfx906", kernel))]);
    let bundles = [both("first"), compressed(&both("_Z6secondPi"), true), compressed(&both("third"), false)];
    let host = [b"!<arch>\nCCOB by chance".to_vec(), bundles.join(&0)].concat();
    let input = open(&host).unwrap();
    assert_eq!(input.targets(), [target("gfx900"), target("gfx906")]);
    let names: Vec<_> = input.entries(Some(target("gfx906"))).into_iter().map(|entry| entry.name).collect();
    assert_eq!(names, ["first", "helper", "_Z6secondPi", "helper", "third", "helper"]);
    for entry in ["first", "second", "second(int*)", "third"] {
        let loaded = input.load(&choice("gfx906:xnack+", Some(entry))).unwrap();
        assert_eq!((loaded.program.target, loaded.range), (target("gfx906"), 0..44));
    }
    assert!(refusal(&host, &choice("gfx906", None)).contains("first, helper, second(int*)"));
    assert!(refusal(&host, &choice("gfx942", None)).contains("choose from gfx900, gfx906"));
}

#[test]
fn a_code_object_may_be_written_as_an_array() {
    let source =
        format!("unsigned char blob[] = {{{}}};", format!("{:?}", code_object("gfx906", "k")).trim_matches(['[', ']']));
    assert_eq!(open(source).unwrap().targets(), [target("gfx906")]);
}

#[test]
fn missing_code_is_explained() {
    let bitcode = bundle(&[("gfx900", b"BC\xc0\xde")]);
    let cases = [
        (compressed(&bitcode, true), "-fgpu-rdc"),
        (bitcode, "-fgpu-rdc"),
        (b"MZ\x90\0.hip_fat".to_vec(), "debug file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0".to_vec(), "no AMD GPU code"),
        (code_object("gfx900", "k")[..200].to_vec(), "cut short"),
        (compressed(&vec![0; (1 << 24) + 1], false), "limit of 16 MB"),
        (vec![0; (1 << 24) + 1], "limit is 16 MB"),
    ];
    for (bytes, reason) in cases {
        assert!(refusal(bytes, &choice("gfx900", None)).contains(reason), "{reason}");
    }
}

#[test]
fn a_library_may_be_larger_than_the_limit_of_text() {
    let host = [b"!<arch>\n".to_vec(), vec![0; 1 << 24], code_object("gfx900", "k")].concat();
    assert_eq!(open(host).unwrap().targets(), [target("gfx900")]);
}

#[test]
fn a_processor_that_is_inside_twice_needs_its_features() {
    let [on, off] = ["gfx900:xnack+", "gfx900:xnack-"].map(|name| (name, code_object(name, "k")));
    let both = bundle(&[(on.0, &on.1), (off.0, &off.1)]);
    assert!(refusal(&both, &choice("gfx900", None)).starts_with("gfx900 needs its features given"));
    assert_eq!(open(both).unwrap().load(&choice(off.0, None)).unwrap().program.target, target(off.0));
}

#[test]
fn a_value_type_stands_in_for_a_missing_type_name() {
    let source = KERNEL.replace(r#".type_name: 'float*; "odd"'"#, ".value_type: f16");
    let kernel = program(&source, "gfx900").kernels.remove(0);
    assert_eq!(kernel.metadata.unwrap().arguments[0].type_name.as_deref(), Some("half*"));
}
