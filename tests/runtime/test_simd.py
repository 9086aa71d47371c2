import numpy as np

from termvec.runtime import simd
from termvec.runtime.jit import kernel


@kernel
def dot_and_positives(left, right):
    sums = simd.splat(np.float32(0))
    for start in range(0, len(left), simd.FLOAT_LANES):
        simd.prefetch(left, start + 1000)
        sums += simd.load(left, start) * simd.load(right, start)
    return simd.total(sums), simd.bitmask(simd.load(left, 0) > simd.splat(np.float32(0)))


@kernel
def clamp(values, low, high):
    clamped = simd.minimum(simd.maximum(simd.load(values, 0), simd.splat(low)), simd.splat(high))
    simd.store(values, 0, clamped)


def test_float_arithmetic_equals_numpy():
    left, right = np.random.default_rng(0).normal(size=(2, 48)).astype(np.float32)
    dot, positives = dot_and_positives(left, right)
    assert np.isclose(dot, left @ right, atol=1e-5)
    assert positives == sum(1 << lane for lane in range(16) if left[lane] > 0)


def test_bytes_compare_as_unsigned():
    values = np.arange(0, 256, 4, dtype=np.uint8)
    expected = values.clip(10, 200)
    clamp(values, np.uint8(10), np.uint8(200))
    assert (values == expected).all()
