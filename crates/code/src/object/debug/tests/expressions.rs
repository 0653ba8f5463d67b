//! Location expressions that the fixtures lack, written by hand. See [`Wave`] for what the registers hold.

use super::*;

const V1: &str = "0x92, 0x81, 0x14, 0";
/// `lit5, swap, xderef`.
const SPACE: &str = "0x35, 0x16, 0x18";
/// `push_lane, lit4, mul, offset`.
const OWN_LANE: &str = "0xe9, 3, 0x34, 0x1e, 0xe9, 4";
const STACK_VALUE: &str = "0x9f";

/// The text of a variable of a type `.L{ty}` in a function whose frame base is `s32`.
fn value_on(target: &str, ty: &str, operations: &[&str]) -> String {
    let operations = operations.join(", ");
    let text = format!(
        r#"
        .file 1 "a.c"
        f: .loc 1 1
        s_endpgm
        .section .debug_abbrev
        .byte 1, 0x11, 1, 0x10, 0x17, 0x11, 0x01, 0x12, 0x0b, 0, 0 // unit: lines, start, size
        .byte 2, 0x2e, 1, 0x11, 0x01, 0x12, 0x0b, 0x40, 0x18, 0, 0 // function: start, size, frame base
        .byte 3, 0x34, 0, 0x03, 0x08, 0x49, 0x11, 0x02, 0x18, 0, 0 // variable: name, type, location
        .byte 4, 0x24, 0, 0x3e, 0x0b, 0x0b, 0x0b, 0, 0             // base type: encoding, size
        .byte 5, 0x16, 0, 0x49, 0x11, 0, 0                         // typedef: type
        .byte 6, 0x13, 1, 0x0b, 0x0b, 0, 0                         // structure: size
        .byte 7, 0x0d, 0, 0x03, 0x08, 0x49, 0x11, 0x38, 0x0b, 0, 0 // member: name, type, offset
        .byte 0
        .section .debug_info
        .long .Lend - .Lstart
        .Lstart: .short 4
        .long .debug_abbrev
        .byte 8, 1
        .long .debug_line
        .quad f
        .byte 4
        .Lint: .byte 4, 5, 4
        .Llong: .byte 4, 5, 8
        .Lchar: .byte 4, 5, 1
        .Lfloat: .byte 4, 4, 4
        .Lcircle: .byte 5, .Lcircle
        .Lpair: .byte 6, 8, 7, 'a', 0, .Lint, 0, 7, 'b', 0, .Lint, 4, 0
        .Lnest: .byte 6, 4, 7, 'n', 0, .Lnest, 0, 0
        .byte 2
        .quad f
        .byte 4, 2, 0x90, 64, 3, 'x', 0, .L{ty}, 2f - 1f
        1: .byte {operations}
        2: .byte 0, 0
        .Lend:"#
    );
    let program = program(&text, target);
    shown(&program, &program.debug.variables(0, 0))[0].split_once(" x = ").unwrap().1.into()
}

fn value(ty: &str, operations: &[&str]) -> String {
    value_on("gfx900", ty, operations)
}

#[test]
fn the_frame_register_counts_all_lanes_only_on_older_chips() {
    let at_8 = |target| value_on(target, "int", &["0x91, 8", SPACE]);
    // `s32` holds 2048, and the lane adds 3.
    assert_eq!(["gfx900", "gfx90a", "gfx1030", "gfx942", "gfx1100"].map(at_8), ["43", "43", "75", "2059", "2059"]);
}

#[test]
fn computed_values_wrap_as_their_registers_do() {
    // (1003 - 2000) / 4, and >> 28 without the sign.
    let negative = "0x0a, 0xd0, 7, 0x1c";
    assert_eq!(value("int", &[V1, negative, "0x34, 0x1b", SPACE, STACK_VALUE]), "-249");
    assert_eq!(value("int", &[V1, negative, "0x4c, 0x25", SPACE, STACK_VALUE]), "15");
    assert_eq!(value("long", &[V1, negative, "0xa8, .Lint, 0xa8, .Llong", SPACE, STACK_VALUE]), "-997");
    assert_eq!(value("int", &[V1, "0xa8, .Lchar, 0xa8, .Lint", SPACE, STACK_VALUE]), "-21");
    assert_eq!(value("long", &["0x11, 0x7b", SPACE, STACK_VALUE]), "-5");
    assert_eq!(value("float", &["0x0c, 0, 0, 0xc0, 0x3f", STACK_VALUE]), "1.5");
}

#[test]
fn the_operations_of_rocms_compiler_mean_what_they_say() {
    let v1 = "0x90, 0x81, 0x14";
    assert_eq!(value("int", &[v1, OWN_LANE]), "1003");
    let pair = ["0x90, 0x80, 0x14", OWN_LANE, "0x93, 4", v1, OWN_LANE, "0x93, 4, 0xe9, 10"];
    assert_eq!(value("long", &pair), (1003_i64 << 32 | 3).to_string());
    assert_eq!(value("int", &["0x90, 37"]), "320");
    // regx SGPR32, deref_size 4, lit6, shr, lit8, plus, lit5, form_aspace_address
    assert_eq!(value("int", &["0x90, 64, 0x94, 4, 0x36, 0x25, 0x38, 0x22, 0x35, 0xe9, 2"]), "43");
    assert_eq!(value("pair", &["0xe9, 8, 0x93, 4, 0x90, 37, 0x93, 4, 0xe9, 10"]), "{a = <optimised out>, b = 320}");
}

#[test]
fn nothing_is_guessed() {
    let doubtful: [(&str, &[&str]); 10] = [
        ("int", &["0x92, 37, 0", SPACE]),                             // bregx of an SGPR
        ("int", &["0x90, 37, 0xe9, 0x7e"]),                           // an operation that nobody has defined
        ("int", &["0xa3, 2, 0x90, 37", STACK_VALUE]),                 // entry_value
        ("int", &["0x2f, 0xfd, 0xff"]),                               // a skip to itself
        ("int", &["0x03, 0, 0, 0, 0, 0, 0, 0, 0, 0x33, 0x16, 0x18"]), // an address in LDS
        ("int", &[V1, "0x30, 0x1b", STACK_VALUE]),                    // division by zero
        ("int", &[V1, "0x11, 0x7f, 0x2d", STACK_VALUE]),              // less than -1, signed or not
        ("long", &[V1, SPACE]),
        ("long", &[V1, "0x31, 0x22", STACK_VALUE]),
        ("circle", &[V1]),
    ];
    for (ty, operations) in doubtful {
        assert_eq!(value(ty, operations), "not understood", "{operations:?}");
    }
    assert_eq!(value("int", &["0x92, 0x80, 0x18, 0"]), "not readable");
    assert_eq!(value("pair", &["0x92, 37, 0, 0x93, 4", V1, "0x93, 4"]), "{a = <not understood>, b = 1003}");
    assert_eq!(value("nest", &[V1]), "{n = {n = {n = {n = {...}}}}}");
}
