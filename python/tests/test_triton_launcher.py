"""The launcher binds, specialises and chooses as Triton does."""

import json
import sys

import numpy as np
import pytest

import wavestep

triton = pytest.importorskip("triton", reason="Triton is not installed, and has wheels for Linux only")
import triton.language as tl
from triton_kernels import add


@triton.jit(do_not_specialize=["plain"])
def report(out, pair, plain, maybe, small: tl.int8 = -3, half: tl.bfloat16 = 1.5, flag=True):
    first, second = pair
    tl.store(out, first + second * 10 + plain * 100 + small * 1000.0 + half.to(tl.float32) * 10000 + flag * 100000)
    if maybe is not None:
        tl.store(maybe, tl.num_programs(1) + tl.target_info.is_hip_cdna3() * 10)


def test_arguments_are_specialised_as_triton_does():
    kernel, out = wavestep.triton(report, "gfx942"), np.zeros(8, np.float32)
    kernel[1,](out, (1, np.int64(32)), 1, None)
    assert out[0] == 1 + 320 + 100 - 3000 + 15000 + 100000
    source = kernel.compiled.src
    assert list(source.signature.values()) == ["*fp32", ("constexpr", "i32"), "i32", "constexpr", "i8", "bf16", "u1"]
    assert source.attrs[0,] == [["tt.divisibility", 16], ["tt.pointer_range", 32]]
    assert source.attrs[1, 1] == [["tt.divisibility", 16]]

    kernel[1, 3](out[1:], plain=2, pair=(np.float64(0.5), 3), flag=False, maybe=out[2:], small=1, half=0.0)
    assert out[1:3].tolist() == [0.5 + 30 + 200 + 1000, 13]
    assert kernel.compiled.src.attrs[0,] == [["tt.pointer_range", 32]]
    with pytest.raises(ValueError, match="`small` is annotated as i8, in which 300 does not fit"):
        kernel[1,](out, (1, 32), 1, None, small=300)


def test_a_grid_may_be_a_function_or_empty_and_a_compilation_is_kept():
    x, out = np.arange(1000, dtype=np.float32), np.zeros(1000, np.float32)
    first, second = wavestep.triton(add, "gfx1100"), wavestep.triton(add, "gfx1100")
    first[0,](x, x, out, 1000, BLOCK=256, num_warps=2, waves_per_eu=2)
    assert not out.any()
    second[lambda meta: (triton.cdiv(meta["n"], meta["BLOCK"]),)](x, x, out, 1000, 256, num_warps=2, waves_per_eu=2)
    assert out.tolist() == (2 * x).tolist()
    assert first.compiled is second.compiled
    assert (first.compiled.metadata.num_warps, first.compiled.metadata.waves_per_eu) == (2, 2)
    assert triton.runtime.driver._active is None


def test_a_code_object_from_tritons_cache_runs_with_or_without_its_metadata(tmp_path):
    x, out = np.arange(1000, dtype=np.float32), np.zeros(1000, np.float32)
    kernel = wavestep.triton(add, "gfx942")
    kernel[0,](x, x, out, 1000, BLOCK=256)
    code = kernel.compiled.asm["hsaco"]
    (tmp_path / "add.hsaco").write_bytes(code)
    (tmp_path / "add.json").write_text(json.dumps(kernel.compiled.metadata._asdict(), default=vars))
    for program in (wavestep.load(code), wavestep.load(tmp_path / "add.hsaco")):
        for extra, options in [((), {"workgroup": 256}), ((None, None), {})]:
            out[:] = 0
            program.run(x, x, out, 1000, *extra, workgroups=4, **options)
            assert out.tolist() == (2 * x).tolist()
        with pytest.raises(ValueError, match="Triton compiled this kernel for"):
            program.run(x, x, out, 1000, workgroups=4, workgroup=64)
        with pytest.raises(TypeError, match="takes 4 arguments"):
            program.run(x, x, out)


def test_an_overrun_names_the_line_of_python():
    x = np.zeros(1000, np.float32)
    with pytest.raises(wavestep.KernelError, match="past the end of buffer `y`") as caught:
        wavestep.triton(add, "gfx942")[4,](x, x[:900].copy(), x, 1000, BLOCK=256)
    assert caught.value.source_line.file.endswith("triton_kernels.py")
    assert caught.value.source_line.text.startswith("tl.store(out + at")


CONFIGS = [
    triton.Config({"BLOCK": 16}),
    triton.Config({"BLOCK": 32}, num_warps=32),
    triton.Config({"BLOCK": 64}),
    triton.Config({"BLOCK": 128}, pre_hook=lambda args: args["out"].zero_()),
    triton.Config({"BLOCK": 256}),
]


@triton.autotune(CONFIGS, key=[], prune_configs_by={"early_config_prune": lambda configs, args, **_: configs[1:]})
@triton.heuristics({"IS_EVEN": lambda args: args["x"].numel() % args["BLOCK"] == 0})
@triton.jit
def tuned_sum(x, out, n, BLOCK: tl.constexpr, IS_EVEN: tl.constexpr):
    tl.static_assert(BLOCK != 64)
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(out, tl.sum(tl.load(x + at) if IS_EVEN else tl.load(x + at, at < n, other=0)))


def test_the_autotuner_takes_the_first_configuration_that_works_or_the_chosen_one():
    x, out = np.arange(384, dtype=np.int32), np.ones(1, np.int32)

    def grid(meta):
        return (triton.cdiv(x.size, meta["BLOCK"]),)

    kernel = wavestep.triton(tuned_sum, "gfx942")
    kernel[grid](x, out, x.size)
    assert (kernel.best_config, out[0]) == (CONFIGS[3], x.sum())
    wavestep.triton(tuned_sum, "gfx942", config=4)[grid](x, out, x.size)
    assert (out[0], tuned_sum.cache) == (2 * x.sum(), {})
    with pytest.raises(triton.OutOfResources, match="threads"):
        wavestep.triton(tuned_sum, "gfx942", config=CONFIGS[1])[grid](x, out, x.size)
    with pytest.raises(TypeError, match="the autotuner sets BLOCK"):
        kernel[grid](x, out, x.size, BLOCK=128)
    with pytest.raises(ValueError, match="takes the size of its LDS from the launch"):
        wavestep.load(kernel.compiled.asm["hsaco"]).run(x, out, x.size)


@triton.jit
def talkative(x):
    values = tl.load(x + tl.arange(0, 64))
    tl.device_print("value", values)
    tl.device_assert(values < 100, "too large")


def test_device_print_and_device_assert():
    kernel, x = wavestep.triton(talkative, "gfx942")[1,], np.arange(64, dtype=np.int32)
    assert [int(line.split()[-1]) for line in kernel(x, num_warps=1, debug=True).output.splitlines()] == x.tolist()
    with pytest.raises(wavestep.KernelError, match="too large") as caught:
        kernel(x + 37, num_warps=1, debug=True)
    assert caught.value.source_line.text.startswith("tl.device_assert")


def test_what_cannot_be_launched_says_why(monkeypatch):
    with pytest.raises(TypeError, match="takes a `@triton.jit` function"):
        wavestep.triton(print, "gfx942")
    with pytest.raises(ValueError, match="mi300"):
        wavestep.triton(add, "mi300")
    monkeypatch.setattr(triton, "__version__", "3.1.0+rocm")
    with pytest.raises(ImportError, match="does not work with Triton 3.1"):
        wavestep.triton(add, "gfx942")
    monkeypatch.setattr(triton, "__version__", "3.7.1")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match="imports torch"):
        wavestep.triton(add, "gfx942")
    monkeypatch.setitem(sys.modules, "triton", None)
    with pytest.raises(ImportError, match="needs Triton"):
        wavestep.triton(add, "gfx942")
