"""The draws of `jax.random`, in a form that also runs on NumPy.

JAX's generator is Threefry-2x32 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3",
2011), a hash of a key and a counter. Draw j therefore depends on the key and on j only, and not on
how many are drawn, how they are batched or which library computes them. The tests check that the
functions which `jax.random` also has agree with it bit for bit, for its default keys and settings.

A key here is its two uint32 words, on the first axis. Any further axes are a batch of keys.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.control import Index, fori_loop, while_loop
from cdd_jax._arrays.namespace import xp

_ROTATIONS = (13, 15, 26, 6), (17, 29, 16, 24)
# Threefry's 20 rounds come in groups of four.
_GROUPS = 5
_KEY_PARITY = 0x1BD11BDA
_FLOAT32_FRACTION_BITS = 23
# Sorting by 32 random bits leaves ties, so JAX sorts again until it has used 3 log2(count) bits.
_COUNTS_FOR_ANOTHER_SORT = math.floor(2 ** (32 / 3)), math.floor(2 ** (64 / 3))
_WORD_BITS = 32
# A subset's counter numbers the hashes in its top byte, and the words of 32 items in the others.
_MAX_HASHES, _MAX_WORDS = 2**8, 2**24
# NumPy takes about as long to hash one counter as this many.
_FEW_COUNTERS = 2**11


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


class _Quickselect(NamedTuple):
    """(words, b) sets of items, each item one bit, and (b,) how many each subset still needs."""

    chosen: Array
    undecided: Array
    needed: Array


def subsets(key: Array, numbers: Array, length: int, count: Index, size: Index) -> Array:
    """Returns (length, b) masks of numbered subsets, each of `size` among the first `count` items.

    This is quickselect on random numbers that are drawn one bit at a time. In each round the
    undecided items toss a coin. If the heads all fit they are chosen, and otherwise the tails are
    dropped. So all subsets are equally likely, and about log2(count b) rounds decide them.

    The numbers must be positive, since `fold_in` uses the counters of subset 0.
    """
    words = xp.arange(math.ceil(length / _WORD_BITS), dtype=xp.uint32)[:, None]
    places = xp.arange(_WORD_BITS, dtype=xp.uint32)[None]
    counted = (_WORD_BITS * words + places).astype(xp.int32) < count
    everyone = (counted.astype(xp.uint32) << places).sum(axis=1, keepdims=True, dtype=xp.uint32)
    nobody = xp.zeros((len(words), len(numbers)), xp.uint32)
    at_once = 4 if nobody.size < _FEW_COUNTERS else 1

    def unfinished(state: tuple[Array, _Quickselect]) -> Array:
        return (state[0] < _MAX_HASHES) & state[1].needed.any()

    def play(state: tuple[Array, _Quickselect]) -> tuple[Array, _Quickselect]:
        hashes = (state[0] + xp.arange(at_once)).astype(xp.uint32)[:, None, None]
        pairs = _hash(key, hashes * _MAX_WORDS + words[None], numbers[None, None])
        coins = xp.stack(pairs, axis=1).reshape(-1, *nobody.shape)
        sets = fori_loop(len(coins), lambda index, sets: _tossed(sets, coins[index]), state[1])
        return state[0] + at_once, sets

    start = _Quickselect(nobody, nobody | everyone, xp.full(len(numbers), size, xp.int32))
    chosen = while_loop(unfinished, play, (xp.zeros((), xp.int32), start))[1].chosen
    return (chosen[:, None] & (1 << places)[..., None] != 0).reshape(-1, len(numbers))[:length]


def _tossed(sets: _Quickselect, coins: Array) -> _Quickselect:
    heads = sets.undecided & coins
    found = xp.bitwise_count(heads).sum(axis=0, dtype=xp.int32)
    fit = found <= sets.needed
    return _Quickselect(
        xp.where(fit[None], sets.chosen | heads, sets.chosen),
        xp.where(fit[None], sets.undecided ^ heads, heads),
        xp.where(fit, sets.needed - found, sets.needed),
    )


def _bits(key: Array, counters: Array) -> Array:
    first, second = _hash(key, counters)
    return first ^ second


def _hash(key: Array, counters: Array, streams: Index = 0) -> tuple[Array, Array]:
    """Returns two random words for each 64-bit counter, whose upper word is the stream."""
    first, second = _start(key, counters, streams)
    schedule = _schedule(key)
    for group in range(_GROUPS):
        first, second = _four_rounds(first, second, _ROTATIONS[group % 2], schedule, group)
    return first, second


def _schedule(key: Array) -> Array:
    return xp.stack([key[0], key[1], key[0] ^ key[1] ^ _KEY_PARITY])


def _start(key: Array, counters: Index, streams: Index = 0) -> tuple[Array, Array]:
    first, second = xp.broadcast_arrays(
        key[0] + xp.asarray(streams).astype(xp.uint32),
        key[1] + xp.asarray(counters).astype(xp.uint32),
    )
    return first.copy(), second.copy()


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
