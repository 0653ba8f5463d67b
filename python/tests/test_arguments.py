"""Each value reaches the kernel as the bytes that `struct` gives for its type, or is refused."""

import ctypes
import struct

import ml_dtypes
import numpy as np
import pytest
from programs import ECHO, EXAMPLES, bare, kernel, pointer, value

import wavestep


def received(program, count, *args):
    out = np.zeros(count, np.uint8)
    program.run(out, *args, workgroup=count)
    return out.tobytes()


class Pair(ctypes.Structure):
    _fields_ = [("tag", ctypes.c_int16), ("weight", ctypes.c_double)]


PAIR = struct.pack("<h6xd", 3, 0.5)
TAKEN = [
    (value(4, "float"), 3, struct.pack("<f", 3)),
    (value(4, "float"), -0.0, struct.pack("<f", -0.0)),
    (value(4, "float"), float("-inf"), struct.pack("<f", float("-inf"))),
    (value(8, "double"), 0.41783207436417946, struct.pack("<d", 0.41783207436417946)),
    (value(2, "half"), 0.1, struct.pack("<e", 0.1)),
    (value(8, "long"), -3, struct.pack("<q", -3)),
    (value(8, "ulong"), 2**64 - 1, b"\xff" * 8),
    (value(1, "bool"), True, b"\x01"),
    (value(4), 2**32 - 1, b"\xff" * 4),
    (value(8), -1, b"\xff" * 8),
    (value(4), 1.5, struct.pack("<f", 1.5)),
    (value(8), 1.5, struct.pack("<d", 1.5)),
    (value(2), np.float16(1.5), struct.pack("<e", 1.5)),
    (value(2), ml_dtypes.bfloat16(1.5), b"\xc0\x3f"),
    (value(1), ml_dtypes.float8_e4m3fn(1.5), b"\x3c"),
    (value(1), np.True_, b"\x01"),
    (value(4), np.uint32(0x7FC01234).view(np.float32), struct.pack("<I", 0x7FC01234)),
    (value(4, "uint"), np.int32(-1), b"\xff" * 4),
    (value(4, "int"), np.array(9, ">i4"), struct.pack("<i", 9)),
    (value(8), np.complex64(1 + 2j), struct.pack("<ff", 1, 2)),
    (value(16), PAIR, PAIR),
    (value(16), Pair(3, 0.5), PAIR),
    (value(16), (np.int16(3), np.float64(0.5)), PAIR),
    (value(12), np.array([(3, 0.5)], ">i4,>f8")[0], struct.pack("<id", 3, 0.5)),
    (pointer("float*"), None, bytes(8)),
    (pointer("float*"), np.uint64(4096), struct.pack("<Q", 4096)),
]
REFUSED = [
    (value(4, "int"), 2**31, ValueError, "2147483648 does not fit in int32"),
    (value(4, "uint"), -1, ValueError, "-1 does not fit in uint32"),
    (value(4), 2**32, ValueError, "does not fit in 32 bits"),
    (value(4, "float"), 1e300, ValueError, "does not fit in f32"),
    (value(4, "float"), 10**400, ValueError, "does not fit"),
    (value(4, "int"), 2.0, TypeError, "takes int32 here, and 2.0 is a float"),
    (value(2), 1.5, TypeError, "pass a numpy scalar"),
    (value(4, "float"), np.float64(1), TypeError, "a numpy float64 keeps its type"),
    (value(4, "float"), np.int32(1), TypeError, "a numpy int32 keeps its type"),
    (value(8), np.uint32(1), TypeError, "takes 8 bytes"),
    (value(8), np.zeros(1), TypeError, "an array is a pointer"),
    (value(8), None, TypeError, "None is a pointer"),
    (value(4), "7", TypeError, "cannot take a str"),
    (value(16), bytes(10), TypeError, "takes 16 bytes here, padding included, not 10"),
    (value(8), (1, 2), TypeError, "make it a numpy scalar"),
    (pointer(), 1024, TypeError, "takes a pointer here, not int"),
    (pointer(), [1.0], TypeError, "takes a pointer here, not list"),
    (pointer("float4*"), np.zeros(4), TypeError, "pointer to float32, and this array holds float64"),
    (pointer("int*"), np.zeros(4, np.int64), TypeError, "pointer to int32, and this array holds int64"),
    (("dynamic_shared_pointer", 4, None), 64, TypeError, "wavestep.Local"),
]


@pytest.mark.parametrize(("parameter", "given", "expected"), TAKEN)
def test_a_value_is_taken(parameter, given, expected):
    assert received(kernel(ECHO, pointer(), parameter), len(expected), given) == expected


@pytest.mark.parametrize(("parameter", "given", "error", "message"), REFUSED)
def test_a_wrong_value_is_refused_and_changes_no_array(parameter, given, error, message):
    out = np.full(1, 99, np.uint8)
    with pytest.raises(error, match=message):
        kernel(ECHO, pointer(), parameter).run(out, given, workgroup=1)
    assert out[0] == 99


@pytest.mark.parametrize(
    ("type_name", "dtype"),
    [("uint*", np.int32), ("ushort*", np.float16), ("char*", np.float64), ("Point*", np.float32), ("float2*", "c8")],
)
def test_an_array_that_may_be_meant_is_taken(type_name, dtype):
    assert any(received(kernel(ECHO, pointer(), pointer(type_name)), 8, np.zeros(2, dtype)))


def test_types_come_from_a_mangled_name():
    program = kernel(ECHO, pointer(), value(4), name="_Z4echoPhf")
    assert received(program, 4, 2) == struct.pack("<f", 2)


def test_names_and_types_come_from_debug_information():
    program, matrix = wavestep.load(EXAMPLES / "transpose.co"), np.zeros(4, np.float32)
    with pytest.raises(TypeError, match=r"argument 2 \(`rows`\): the kernel takes int32"):
        program.run(matrix, matrix, 2.0, 2)
    with pytest.raises(TypeError, match=r"`transpose` takes 4 arguments \(in, out, rows, columns\), and was given 3"):
        program.run(matrix, matrix, 2)


def test_without_metadata_values_are_packed_as_c_does():
    given = [np.int8(1), 2, 0.5, 2**40, np.int8(3), Pair(3, 0.5)]
    assert received(bare(ECHO), 48, *given) == struct.pack("@bifqb7x", 1, 2, 0.5, 2**40, 3) + PAIR


def test_an_array_in_a_structure_is_a_pointer():
    rows = np.zeros((2, 8), np.uint8)
    program = kernel(ECHO, pointer(), pointer(), value(24))
    first, count, second, null = struct.unpack("<Qi4xQQ", received(program, 32, rows, (np.int32(5), rows[1], None)))
    assert (count, second - first, null) == (5, 8, 0)


def test_local_pointers_follow_the_kernels_own_lds():
    local = ("dynamic_shared_pointer", 4, None)
    fills = "v_mov_b32 v2, 380\nds_write_b32 v2, v0 offset:2048\n"
    program = kernel(fills + ECHO, pointer(), local, local)
    out = np.zeros(2, np.uint32)
    for size in (4, 1):
        program.run(out, wavestep.Local(130), wavestep.Local(2048), workgroup=size * 2, check=False)
    assert out.tolist() == [128, 384]
    with pytest.warns(wavestep.Finding, match="out_of_range"):
        program.run(out, wavestep.Local(130), wavestep.Local(4), workgroup=1)


def test_registers_start_a_fragment():
    out = np.zeros(3, np.float32)
    fragment = bare("v_mul_f32 v2, s4, v2\nglobal_store_dword v1, v2, s[8:9]")
    fragment.run(workgroup=3, registers={"s[8:9]": out, "s4": 0.5, "v1": [0, 4, 8], "v2": [2.0, 4.0, 6.0]})
    assert out.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"workgroups": 2.5}, TypeError, "`workgroups` takes an integer"),
        ({"workgroups": 0}, ValueError, "`workgroups` has a size of 0"),
        ({"workgroups": ()}, ValueError, "`workgroups` has no size"),
        ({"workgroups": 1, "grid": 64}, ValueError, "not both"),
        ({"workgroup": 2048}, ValueError, "at most 1024"),
        ({"max_instructions": -1}, ValueError, "cannot be -1"),
        ({"stepping": "c0"}, ValueError, "`stepping`"),
    ],
)
def test_a_wrong_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        bare("s_endpgm").run(**options)
