"""Arrays are updated in place, and alias as they do on the host."""

import array
import ctypes
import random

import ml_dtypes
import numpy as np
import pytest
from programs import COPY, ECHO, bare

import wavestep

copy = bare(COPY)


@pytest.mark.parametrize(
    "dtype",
    [bool, np.int8, np.uint64, np.float16, np.complex64, "i2,f4", ">f4", ">i2,>f8"]
    + [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2fnuz, ml_dtypes.float8_e8m0fnu],
    ids=str,
)
def test_every_kind_of_element_comes_back(dtype):
    source = np.array([[1, 2], [4, 8]]).astype(dtype)
    target = np.zeros_like(source)
    copy.run(source, target, workgroup=source.nbytes)
    assert target.tobytes() == source.tobytes()


def test_the_kernel_sees_a_big_endian_array_as_little_endian():
    target = np.zeros(4, np.uint8)
    copy.run(np.array([0x01020304], ">u4"), target, workgroup=4)
    assert target.tolist() == [4, 3, 2, 1]


def test_a_big_endian_array_under_another_view_is_refused():
    words = np.zeros(4, ">u4")
    with pytest.raises(TypeError, match="big-endian"):
        copy.run(words, words.view(np.uint8), workgroup=4)


def test_overlapping_views_alias_as_memmove_says():
    rng = random.Random(1)
    for _ in range(50):
        whole, count = np.arange(128, dtype=np.uint8), rng.randint(1, 64)
        expected, source, target = whole.copy(), rng.randint(0, 64), rng.randint(0, 64)
        ctypes.memmove(expected.ctypes.data + target, expected.ctypes.data + source, count)
        copy.run(whole[source:][:count], whole[target:][:count], workgroup=count)
        assert whole.tolist() == expected.tolist()


def test_pointers_into_one_array_are_as_far_apart_as_on_the_host():
    whole, out = np.zeros((4, 100), np.float32), np.zeros(5, np.int64)
    views = [whole, whole[1, 5:9], whole[::-1], whole.T[7]]
    bare(ECHO).run(out, *views, whole, workgroup=out.nbytes)
    assert (out - out[0]).tolist() == [0, 420, 1200, 28, 0]
    bare(ECHO).run(out, whole[0], whole[3], workgroup=16)
    assert (out[1] - out[0], out[0] % 4096) == (1200, 0)


def test_a_view_ends_where_it_ends():
    whole = np.zeros(64, np.uint8)
    with pytest.raises(wavestep.KernelError, match="past the end of buffer `arg1`"):
        copy.run(np.ones(64, np.uint8), whole[:32], workgroup=33)
    assert not whole.any()


def test_an_offset_lets_a_kernel_reach_before_its_pointer():
    target = np.zeros(4, np.uint8)
    backwards = bare(COPY.replace("s[4:5]\n", "s[4:5] offset:-2\n"))
    backwards.run(wavestep.Tensor(np.arange(8, dtype=np.uint8), offset=3), target, workgroup=4)
    assert target.tolist() == [1, 2, 3, 4]


def test_a_transposed_array_is_passed_as_it_lies_in_memory():
    source, target = np.arange(6, dtype=np.uint8).reshape(2, 3), np.zeros((3, 2), np.uint8, order="F")
    run = copy.run(source, target, workgroup=6)
    assert target.T.tolist() == source.tolist() == run.buffers["arg1"].tolist()


def test_a_write_between_a_views_elements_lands_there_and_is_a_warning():
    whole = np.zeros(8, np.uint8)
    copy.run(np.array([1, 0, 2], np.uint8), whole[::2], workgroup=3)
    with pytest.warns(wavestep.WavestepWarning, match="byte 1 of `arg1`, which lies between"):
        copy.run(np.array([3, 4], np.uint8), whole[::2], workgroup=2)
    assert whole.tolist() == [3, 4, 2, 0, 0, 0, 0, 0]


def test_a_read_only_array_can_be_read_and_not_written():
    frozen, other = np.broadcast_to(np.uint8(7), (1000, 1000)), np.zeros(1, np.uint8)
    copy.run(frozen, other, workgroup=1)
    with pytest.raises(wavestep.KernelError, match="`arg1`, which is read-only"):
        copy.run(other + 1, frozen, workgroup=1)
    assert (other[0], frozen[0, 0]) == (7, 7)


def test_a_read_only_view_does_not_protect_a_writable_one():
    whole = np.arange(4, dtype=np.uint8)
    frozen = whole.view()
    frozen.flags.writeable = False
    copy.run(frozen, whole[2:], workgroup=2)
    assert whole.tolist() == [0, 1, 0, 1]


def test_an_array_with_no_axes_is_one_element_and_an_empty_one_is_none():
    target = np.zeros((), np.int16)
    copy.run(np.array(-2, np.int16), target, np.zeros((0, 3)), workgroup=2)
    assert target == -2
    with pytest.raises(wavestep.KernelError, match="buffer `arg0`"):
        copy.run(np.zeros(0), target, workgroup=1)


def test_data_that_starts_like_a_npy_file_is_data():
    source, target = np.frombuffer(b"\x93NUMPY\x01\x00" + bytes(8), np.uint8), bytearray(16)
    copy.run(source, target, workgroup=16)
    assert target == source.tobytes()


def test_other_buffers_and_dlpack_work_too():
    class Foreign:
        def __init__(self, values):
            self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__

    target = array.array("i", [0, 0])
    copy.run(Foreign(np.array([5, 6], np.int32)), target, workgroup=8)
    assert target.tolist() == [5, 6]


class TorchLike:
    """The methods of `torch.Tensor` that are used, since torch itself is too large to test with."""

    dtype, device = "torch.bfloat16", "cpu"

    def __init__(self, bits):
        self.bits, self.shape = bits, bits.shape

    def data_ptr(self):
        return self.bits.ctypes.data

    def element_size(self):
        return 2

    def stride(self):
        return tuple(stride // 2 for stride in self.bits.strides)


def test_a_torch_tensor_aliases_the_numpy_array_under_it():
    bits = np.array([0x3F80, 0x4000, 0], np.uint16)
    run = copy.run(TorchLike(bits), TorchLike(bits[2:]), workgroup=2)
    assert run.buffers["arg0+arg1"].tolist() == [1.0, 2.0, 1.0]
    copy.run(bits[1:], TorchLike(bits), workgroup=2)
    assert bits.tolist() == [0x4000, 0x4000, 0x3F80]


def test_a_tensor_on_a_gpu_is_refused():
    tensor = TorchLike(np.zeros(1, np.uint16))
    tensor.device = "cuda:0"
    with pytest.raises(TypeError, match="argument 0: the tensor is on cuda:0"):
        copy.run(tensor, None)


def test_objects_and_arrays_past_the_limit_are_refused():
    with pytest.raises(TypeError, match="Python objects"):
        copy.run(np.array([None]), None)
    # Its second element is never touched.
    vast = np.lib.stride_tricks.as_strided(np.zeros(1), (2,), (1 << 32,))
    with pytest.raises(ValueError, match="limit is 2 GiB"):
        copy.run(vast, None)
