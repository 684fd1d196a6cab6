"""Layers written in Triton."""
import triton
import triton.language as tl


@triton.jit
def triton_softmax(x, out, N: tl.constexpr = 1024):
    at = tl.program_id(0) * N + tl.arange(0, N)
    row = tl.load(x + at)
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, weights / tl.sum(weights, 0))


@triton.jit
def triton_rms_norm(x, gain, out, n, BLOCK: tl.constexpr = 512):
    first = tl.program_id(0) * n
    squares = tl.zeros([BLOCK], tl.float32)
    for start in range(0, n, BLOCK):
        at = start + tl.arange(0, BLOCK)
        values = tl.load(x + first + at, at < n, 0).to(tl.float32)
        squares += values * values
    scale = tl.rsqrt(tl.sum(squares, 0) / n + 1e-5)
    for start in range(0, n, BLOCK):
        at = start + tl.arange(0, BLOCK)
        tl.store(out + first + at, tl.load(x + first + at, at < n) * scale * tl.load(gain + at, at < n), at < n)


@triton.jit
def triton_cumsum(x, out, N: tl.constexpr = 2048):
    at = tl.program_id(0) * N + tl.arange(0, N)
    tl.store(out + at, tl.cumsum(tl.load(x + at), 0))


@triton.jit
def triton_gemm_tf32(a, b, c, n, TILE: tl.constexpr = 64, STEP: tl.constexpr = 32):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    sums = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, n, STEP):
        k = start + tl.arange(0, STEP)
        sums += tl.dot(tl.load(a + rows * n + k[None, :]), tl.load(b + k[:, None] * n + columns))
    tl.store(c + rows * n + columns, sums)


@triton.jit
def triton_attention(q, k, v, out, n, TILE: tl.constexpr = 64):
    tile = tl.arange(0, TILE)[:, None] * TILE + tl.arange(0, TILE)[None, :]
    own = tl.program_id(0) * TILE * TILE + tile
    queries = tl.load(q + own)
    most = tl.full([TILE], -1e30, tl.float32)
    total = tl.zeros([TILE], tl.float32)
    sums = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, n, TILE):
        scores = tl.dot(queries, tl.trans(tl.load(k + start * TILE + tile)))
        next = tl.maximum(most, tl.max(scores, 1))
        old, weights = tl.exp2(most - next), tl.exp2(scores - next[:, None])
        sums = sums * old[:, None] + tl.dot(weights.to(tl.float16), tl.load(v + start * TILE + tile))
        total, most = total * old + tl.sum(weights, 1), next
    tl.store(out + own, sums / total[:, None])


@triton.jit
def triton_dropout(x, out, seed, N: tl.constexpr = 1024):
    at = tl.program_id(0) * N + tl.arange(0, N)
    tl.store(out + at, tl.where(tl.rand(seed, at) > 0.1, tl.load(x + at) * tl.sigmoid(tl.randn(seed + 1, at)), 0))


@triton.jit
def triton_top(x, best, counts, N: tl.constexpr = 512):
    row = tl.load(x + tl.program_id(0) * N + tl.arange(0, N))
    tl.atomic_add(counts + tl.argmax(row, 0), 1)
    tl.store(best + tl.program_id(0) * N + tl.arange(0, N), tl.sort(row) * tl.arange(0, N))


@triton.jit
def triton_gemm_fp8(a, b, c, n, TILE: tl.constexpr = 128, STEP: tl.constexpr = 64):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    sums = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, n, STEP):
        k = start + tl.arange(0, STEP)
        left, right = tl.load(a + rows * n + k[None, :]), tl.load(b + k[:, None] + columns * n)
        sums = tl.dot(left.to(tl.int32).to(tl.float32).to(tl.float8e4nv), right.to(tl.float32).to(tl.float8e4nv), sums)
    tl.store(c + rows * n + columns, sums.to(tl.bfloat16).to(tl.float32))


@triton.jit
def triton_gemm_small(a, b, c, n, TILE: tl.constexpr = 32):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    sums = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, n, TILE):
        k = start + tl.arange(0, TILE)
        left = tl.load(a + rows * n + k[None, :], k[None, :] < n, 0)
        sums = tl.dot(left, tl.load(b + k[:, None] * n + columns, k[:, None] < n, 0), sums)
    tl.store(c + rows * n + columns, sums)
