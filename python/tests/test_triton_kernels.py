"""Triton's kernels match numpy. A finding would fail these tests, as `pyproject.toml` makes it an error."""

import ml_dtypes
import numpy as np
import pytest

import wavestep

pytest.importorskip("triton", reason="Triton is not installed, and has wheels for Linux only")
import triton_kernels as kernels
from triton.tools.tensor_descriptor import TensorDescriptor

TARGETS = ["gfx942", "gfx950", "gfx1100", "gfx1250"]


def normal(*shapes, dtype=np.float16):
    rng = np.random.default_rng(0)
    return [rng.standard_normal(shape).astype(dtype) for shape in shapes]


def product(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


@pytest.mark.parametrize("target", TARGETS)
def test_matmul(target):
    (a, b), c = normal((40, 80), (80, 48)), np.zeros((40, 48), np.float32)
    run = wavestep.triton(kernels.matmul, target)[2, 2](a, b, c, 40, 48, 80, (80, 1), (48, 1), TILE=32)
    run.assert_close(c, product(a, b), atol=1e-4)


@pytest.mark.parametrize("target", TARGETS)
def test_attention(target):
    (q, k, v), out = normal(*[(2, 50, 32)] * 3), np.zeros((2, 50, 32), np.float16)
    run = wavestep.triton(kernels.attention, target)[2, 2](q, k, v, out, 50, 32**-0.5, DEPTH=32, TILE=32, num_warps=2)
    shares = np.tril(np.exp(product(q, k.swapaxes(1, 2)) * 32**-0.5))
    run.assert_close(out, product(shares / shares.sum(2, keepdims=True), v), atol=3e-3)


@pytest.mark.parametrize(("target", "dtype"), [("gfx942", ml_dtypes.float8_e4m3fnuz), ("gfx950", ml_dtypes.bfloat16)])
def test_matmul_of_narrow_types_in_reversed_and_transposed_views(target, dtype):
    (a, b), c = normal((32, 80), (32, 32), dtype=dtype), np.zeros((32, 32), np.float32)
    a, b = a[::-1, 3:67:2], b.T
    kernel = wavestep.triton(kernels.matmul, target)
    run = kernel[1, 1](a, b, c, 32, 32, 32, (-80, 2), (1, 32), TILE=32, matrix_instr_nonkdim=16, num_stages=1)
    run.assert_close(c, product(a, b), atol=1e-4)
    assert "_16x16x" in kernel.compiled.asm["amdgcn"]


@pytest.mark.parametrize("target", ["gfx942", "gfx1250"])
def test_matmul_with_descriptors_from_the_host(target):
    (a, b), c = normal((40, 72), (72, 48)), np.zeros((40, 48), np.float32)
    descriptors = [TensorDescriptor.from_tensor(wavestep.Tensor(it), [32, 32]) for it in (a, b, c)]
    wavestep.triton(kernels.tiled_matmul, target)[2, 2](*descriptors, 72).assert_close(c, product(a, b), atol=1e-4)


@pytest.mark.parametrize("target", ["gfx950", "gfx1250"])
def test_matmul_with_descriptors_that_the_kernel_makes(target):
    (a, b), c = normal((40, 72), (72, 48)), np.zeros((40, 48), np.float32)
    kernel = wavestep.triton(kernels.descriptor_matmul, target)
    kernel[2, 2](a, b, c, 40, 48, 72, TILE=32).assert_close(c, product(a, b), atol=1e-4)
    assert ("tensor_load_to_lds" in kernel.compiled.asm["amdgcn"]) == (target == "gfx1250")


def test_a_descriptor_of_five_dimensions_whose_block_is_split_over_several():
    (whole,), out = normal((3, 3, 2, 5, 24), dtype=np.float32), np.zeros((2, 2, 2, 4, 16), np.float32)
    descriptors = [TensorDescriptor.from_tensor(wavestep.Tensor(it), list(out.shape)) for it in (whole, out)]
    run = wavestep.triton(kernels.cut_block, "gfx1250")[1,](*descriptors, num_warps=8)
    run.assert_close(out, np.pad(whole[1:, 2:, :, 2:, 16:], [(0, 0), (0, 1), (0, 0), (0, 1), (0, 8)]))


def test_a_program_of_several_ctas_runs_as_a_cluster():
    (x, y), out = normal(3000, 3000), np.zeros(3000, np.float16)
    kernel = wavestep.triton(kernels.add, "gfx1250")
    kernel[3,](x, y, out, 3000, BLOCK=1024, num_ctas=4, num_warps=2).assert_close(out, x + y)
    assert kernel.compiled.metadata.num_ctas == 4
