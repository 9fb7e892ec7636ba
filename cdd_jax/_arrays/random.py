"""The draws of `jax.random`, in a form that also runs on NumPy.

JAX's generator is Threefry-2x32 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3",
2011), a hash of a key and a counter. Draw j therefore depends on the key and on j only, and not on
how many are drawn, how they are batched or which library computes them. The tests check that these
functions agree with `jax.random` bit for bit, for its default keys and settings.

A key here is its two uint32 words, on the first axis. Any further axes are a batch of keys.
"""

import math
from collections.abc import Iterable

from jax import Array

from cdd_jax._arrays.control import Index, fori_loop
from cdd_jax._arrays.namespace import xp

_ROTATIONS = (13, 15, 26, 6), (17, 29, 16, 24)
# Threefry's 20 rounds come in groups of four.
_GROUPS = 5
_KEY_PARITY = 0x1BD11BDA
_FLOAT32_FRACTION_BITS = 23
# Sorting by 32 random bits leaves ties, so JAX sorts again until it has used 3 log2(count) bits.
_COUNTS_FOR_ANOTHER_SORT = math.floor(2 ** (32 / 3)), math.floor(2 ** (64 / 3))


def threefry_key(words: Array) -> Array:
    """Returns a key from the data of a JAX key of any kind, such as the four words of `rbg`."""
    key = words[:2]
    for word in words[2:]:
        key = fold_in(key, word)
    return key


def fold_in(key: Array, numbers: Index) -> Array:
    """Returns a new key for each number. The numbers broadcast against the batch of keys."""
    schedule, rotations = _schedule(key), xp.asarray(_ROTATIONS, xp.uint32)

    # Without a loop, XLA would compile the whole hash again into everything that reads the key.
    def mix(group: Index, words: Array) -> Array:
        return xp.stack(_four_rounds(words[0], words[1], rotations[group % 2], schedule, group))

    return fori_loop(_GROUPS, mix, xp.stack(_start(key, numbers)))


def uniform(key: Array, counters: Array) -> Array:
    """Returns the numbered draws from [0, 1), in float32. They broadcast against the keys."""
    fractions = _bits(key, counters) >> (32 - _FLOAT32_FRACTION_BITS)
    return fractions.astype(xp.int32).astype(xp.float32) * 2.0**-_FLOAT32_FRACTION_BITS


def permutation(key: Array, length: int, count: Index) -> Array:
    """Returns `arange(length)` with its first `count` entries shuffled, whatever the length."""
    positions = xp.arange(length, dtype=xp.int32)

    def shuffle(_: Index, state: tuple[Array, Array]) -> tuple[Array, Array]:
        key, order = state
        keys = fold_in(key[:, None], xp.arange(2))
        bits = xp.where(positions < count, _bits(keys[:, 1], positions), xp.uint32(2**32 - 1))
        return keys[:, 0], order[xp.argsort(bits, stable=True)]

    sorts = 1 + sum(count > limit for limit in _COUNTS_FOR_ANOTHER_SORT if length > limit)
    return fori_loop(sorts, shuffle, (key, positions))[1]


def _bits(key: Array, counters: Array) -> Array:
    first, second = _start(key, counters)
    schedule = _schedule(key)
    for group in range(_GROUPS):
        first, second = _four_rounds(first, second, _ROTATIONS[group % 2], schedule, group)
    return first ^ second


def _schedule(key: Array) -> Array:
    return xp.stack([key[0], key[1], key[0] ^ key[1] ^ _KEY_PARITY])


def _start(key: Array, counters: Index) -> tuple[Array, Array]:
    second = key[1] + xp.asarray(counters).astype(xp.uint32)
    return xp.broadcast_to(key[0], second.shape).copy(), second


def _four_rounds(
    first: Array, second: Array, rotations: Iterable[Index], schedule: Array, group: Index
) -> tuple[Array, Array]:
    """Mixes two words, which NumPy overwrites, and then adds the key to them."""
    for rotation in rotations:
        first += second
        overflow = second >> (32 - rotation)
        second <<= rotation
        second |= overflow
        second ^= first
    first += schedule[(group + 1) % 3]
    second += schedule[(group + 2) % 3] + xp.asarray(group + 1, xp.uint32)
    return first, second
