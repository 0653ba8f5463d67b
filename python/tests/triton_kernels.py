"""Triton kernels as users write them."""

import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


@triton.jit
def matmul(a, b, c, M, N, K, a_strides, b_strides, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, K, TILE):
        inner = start + tl.arange(0, TILE)
        across, down = inner[None, :], inner[:, None]
        left = tl.load(a + rows * a_strides[0] + across * a_strides[1], (rows < M) & (across < K), other=0.0)
        right = tl.load(b + down * b_strides[0] + columns * b_strides[1], (down < K) & (columns < N), other=0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * N + columns, total, (rows < M) & (columns < N))


@triton.jit
def attention(q, k, v, out, length, scale, DEPTH: tl.constexpr, TILE: tl.constexpr):
    """Causal, with a running softmax. The arrays have the shape [heads, length, DEPTH]."""
    head = tl.program_id(1) * length * DEPTH + tl.arange(0, DEPTH)[None, :]
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    queries = tl.load(q + head + rows * DEPTH, rows < length, other=0.0)
    highest, weight = tl.full((TILE,), -float("inf"), tl.float32), tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, DEPTH), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        keys = start + tl.arange(0, TILE)
        at, is_key = head + keys[:, None] * DEPTH, keys[:, None] < length
        scores = tl.dot(queries, tl.load(k + at, is_key, other=0.0).T) * scale
        scores = tl.where(keys[None, :] <= rows, scores, -float("inf"))
        higher = tl.maximum(highest, tl.max(scores, 1))
        shares, fade = tl.exp(scores - higher[:, None]), tl.exp(highest - higher)
        total = tl.dot(shares.to(queries.dtype), tl.load(v + at, is_key, other=0.0), total * fade[:, None])
        highest, weight = higher, weight * fade + tl.sum(shares, 1)
    tl.store(out + head + rows * DEPTH, total / weight[:, None], rows < length)


@triton.jit
def tiled_matmul(a, b, c, K):
    """Its arguments are tensor descriptors."""
    ROWS: tl.constexpr = a.block_shape[0]
    DEPTH: tl.constexpr = b.block_shape[0]
    COLUMNS: tl.constexpr = b.block_shape[1]
    row, column = tl.program_id(0) * ROWS, tl.program_id(1) * COLUMNS
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, K, DEPTH):
        total = tl.dot(a.load([row, start]), b.load([start, column]), total)
    c.store([row, column], total)


@triton.jit
def descriptor_matmul(a, b, c, M, N, K, TILE: tl.constexpr):
    tiled_matmul(
        tl.make_tensor_descriptor(a, [M, K], [K, 1], [TILE, 32]),
        tl.make_tensor_descriptor(b, [K, N], [N, 1], [32, TILE]),
        tl.make_tensor_descriptor(c, [M, N], [N, 1], [TILE, TILE]),
        K,
    )


@triton.jit
def cut_block(source, target):
    target.store([0, 0, 0, 0, 0], source.load([1, 2, 0, 2, 16]))
