//! Types and values. Initial values are those of the source, and locations those that `llvm-dwarfdump` prints.

use super::*;

#[test]
fn each_kind_of_type_shows_the_value_that_the_source_gave_it() {
    for program in [read(PLAIN), read(OPTIMISED), program(OPTIMISED_TEXT, "gfx1100")] {
        let row = LOAD_BASE + program.symbol("grid").unwrap().address + 12;
        let expected = [
            "geometry::Corner corner = {geometry::Point = {x = -2, y = 7}, side = Left, low = 5, wide = -700, \
                flag = true, either = {real = 1.5, bits = 1069547520}}",
            "int[2][3] grid = {{1, 2, 3}, {4, 5, -6}}",
            "unsigned char[20] many = {255, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ...}",
            "float4 colour = {0.1, 1e-9, -0.0, inf}",
            "_Float16 tenth = 0.1",
            "__bf16 third = 0.332",
            "double precise = 0.30000000000000004",
            &format!("int (*const volatile)[3] row = {row:#x}"),
            // Address 0 is valid in LDS, so its null pointer is -1.
            "int * in_lds = 0xffffffff",
        ];
        assert_eq!(shown(&program, &program.debug.globals(kernel(&program))), expected);
    }
}

#[test]
fn members_elements_and_pointers_open_one_at_a_time() {
    let program = read(OPTIMISED);
    let lane = Lane { debug: &program.debug, wave: &Wave(&program), index: 0 };
    let globals = program.debug.globals(kernel(&program));
    let global = |name: &str| lane.locate(globals.iter().find(|it| it.name == name).unwrap());
    let place = |name: &str, offset: u64, size| {
        let address = LOAD_BASE + program.symbol(name).unwrap().address + offset;
        vec![Piece { size, storage: Storage::Memory { space: AddressSpace::Global, address } }]
    };

    let (name, wide) = lane.child(&global("corner"), 3).unwrap();
    assert_eq!((name.as_str(), wide.pieces, wide.bits), ("wide", place("corner", 5, 2), Some(3..14)));
    let (_, second_row) = lane.child(&global("grid"), 1).unwrap();
    assert_eq!((second_row.ty.name.as_str(), second_row.child_count(&program.debug)), ("int[3]", 3));
    assert_eq!(lane.child(&second_row, 2).unwrap().1.pieces, place("grid", 20, 4));
    assert_eq!(lane.child(&second_row, 3), None);
    assert_eq!(lane.text(&lane.child(&global("row"), 0).unwrap().1).unwrap(), "{4, 5, -6}");
    assert_eq!(lane.text(&lane.child(&global("in_lds"), 0).unwrap().1), Err(Unavailable::Unreadable));
    assert!(matches!(global("colour").ty.shape, Shape::Array { count: Some(4), .. }));
    let pointer = global("in_lds").ty;
    assert!(matches!((pointer.size, pointer.shape), (Some(4), Shape::Pointer { space: AddressSpace::Lds, .. })));
}

#[test]
fn a_kernels_parameters_have_names_and_types_at_any_level() {
    for program in [read(PLAIN), read(OPTIMISED)] {
        let parameters = program.debug.parameters(kernel(&program));
        let declared: Vec<_> = parameters.iter().map(|it| (&*it.name, &*it.ty.name, &*it.ty.plain_name)).collect();
        assert_eq!(
            declared,
            [("in", "const int *", "const int *"), ("out", "long *", "long *"), ("count", "tally", "unsigned int")]
        );
        let Shape::Pointer { target, .. } = parameters[1].ty.shape else { panic!("{parameters:?}") };
        let element = program.debug.type_of(target);
        assert_eq!((element.shape, element.size), (Shape::Scalar(Scalar::Signed), Some(8)));
    }
}

/// `s33` holds 64 × 33, so the frame is at 33 in each lane. Variables are at `fbreg` 4, 8, 16, 20, 60 and 64.
#[test]
fn unoptimised_variables_are_in_the_frame_of_each_inlined_call() {
    let program = read(PLAIN);
    let lane = Lane { debug: &program.debug, wave: &Wave(&program), index: 3 };
    let places = |offset: u64, frame: usize| {
        let place = |it: &Variable| match lane.locate(it).pieces[..] {
            [Piece { storage: Storage::Memory { space: AddressSpace::Scratch, address }, .. }] => {
                format!("{}@{}", it.name, address - 33)
            }
            ref other => panic!("{other:?}"),
        };
        program.debug.variables(kernel(&program) + offset, frame).iter().map(place).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(places(0x48c, 0), "side@4 area@8");
    assert_eq!(places(0x48c, 1), "size@16 factor@20");
    assert_eq!(places(0x48c, 2), "in@40 out@48 count@56 value@60 scaled@64");
    assert_eq!(places(0x48c, 3), "");
    assert_eq!(places(0x28c, 0), "in@40 out@48 count@56 value@60");
}

/// `widen` stores its parameters before 0x9c, and has given its caller's frame back at 0x124.
#[test]
fn a_frame_is_not_read_before_it_is_set_up_or_after_it_is_given_back() {
    let program = read(PLAIN);
    let has_frame = |address| !shown(&program, &program.debug.variables(address, 0))[0].ends_with("no frame here");
    assert_eq!([0, 0x98, 0x9c, 0x11c, 0x124].map(has_frame), [false, false, true, true, false]);
}

#[test]
fn optimised_variables_are_in_registers_or_gone() {
    let program = read(OPTIMISED);
    let at = |address, frame| shown(&program, &program.debug.variables(address, frame));
    assert_eq!(at(0x1a20, 0), ["int value = 3", "long bias = optimised out"]);
    assert_eq!(at(0x1a2c, 0), ["int value = 3003".into(), format!("long bias = {}", 2003_i64 << 32 | 4003)]);
    assert_eq!(at(0x1a3c, 0)[1], "long bias = optimised out");
    assert_eq!(at(0x1b48, 1), ["int size = 3", "int factor = optimised out"]);

    let lane = Lane { debug: &program.debug, wave: &Wave(&program), index: 3 };
    let piece = |number| {
        let storage = Storage::Register { register: Registers::vector(number, 1), lane: Some(3), byte: 0 };
        Piece { size: 4, storage }
    };
    assert_eq!(lane.locate(&program.debug.variables(0x1a2c, 0)[1]).pieces, [piece(4), piece(2)]);
}
