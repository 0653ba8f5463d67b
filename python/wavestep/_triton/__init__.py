"""Launches `@triton.jit` functions. Triton itself is imported only when one is given."""

from .kernel import TritonKernel, triton

__all__ = ["TritonKernel", "triton"]
