"""Products of arrays that may be blocked. A mixing matrix is applied after any sum."""

import functools
from typing import Any

from jax import Array

from cdd_jax._arrays import products
from cdd_jax._arrays.blocked import Mixed, blocked, is_blocked, rowwise
from cdd_jax._arrays.cholesky import RIDGE_EPSILONS
from cdd_jax._arrays.control import Index
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import diagonal, epsilon
from cdd_jax._arrays.passes import summed

_matrix_product = functools.partial(products.einsum, "kl,ln->kn")


def einsum(subscripts: str, left: Array, right: Array) -> Array:
    """Like `products.einsum`. If an operand is blocked, so is a result that keeps the rows."""
    if not is_blocked(left, right):
        return products.einsum(subscripts, left, right)
    first, second, result = subscripts.replace("->", ",").split(",")
    row = (first if is_blocked(left) else second)[-1]
    if row not in first:
        if len(second) == 2 and first == result[:-1] + second[0] and len(first) <= 2:
            mixed: Any = Mixed(left.reshape(-1, len(right)), right, _matrix_product)
            return mixed if left.ndim == 2 else mixed[0]
        return rowwise(functools.partial(products.einsum, subscripts, left), right)
    if row in result:
        return rowwise(functools.partial(products.einsum, subscripts), left, right)

    operands: list[Any] = []
    matrices: list[tuple[str, Array]] = []
    for operand, own, other in (left, first, second), (right, second, first):
        if isinstance(operand, Mixed) and own[0] not in other:
            matrices.append((own[0], operand.matrix))
            operand = operand.source
        operands.append(operand)
    sums = summed(functools.partial(products.einsum, subscripts), *operands)
    for axis, matrix in matrices:
        sums = products.einsum(f"{axis}z,{result.replace(axis, 'z')}->{result}", matrix, sums)
    return sums


def unmixed(array: Any) -> tuple[Array, Array]:
    """Returns the matrix and the blocked functions whose product, from `einsum`, an array is."""
    return array.matrix, array.source


def gram(functions: Array, weights: Array | None = None, used: Index | None = None) -> Array:
    """Returns the inner products of (k, n) functions, under (n,) weights that are not negative.

    Args:
        used: how many of the functions matter, if not all. The other products may be left at zero.
    """
    if not is_blocked(functions):
        weighted = functions if weights is None else functions * weights[None]
        return products.einsum("kn,ln->kl", weighted, functions)
    if isinstance(functions, Mixed):
        matrix, source = functions.matrix, functions.source
        inner = gram(source, weights, products.columns_in_use(matrix))
        mixed = products.einsum("km,lm->kl", _matrix_product(matrix, with_ridge(inner)), matrix)
        # Those two products round each entry on the scale of its terms, which may nearly cancel.
        return with_ridge(mixed, products.einsum("kl,l->k", matrix**2, diagonal(inner)))
    if weights is not None:
        functions = functions * rowwise(xp.sqrt, blocked(weights))[None]
    return summed(lambda block: products.gram_matrix(block, used), functions)


def with_ridge(gram: Array, scales: Array | None = None) -> Array:
    """Adds more to a Gram matrix's diagonal than rounding can have taken from any eigenvalue.

    Args:
        scales: (k,) the diagonal that its rounding errors scale with, if not its own.
    """
    scales = diagonal(gram) if scales is None else scales
    return gram + xp.diag(RIDGE_EPSILONS * epsilon(gram) * scales)
