"""The paper's equations as written, in float64 NumPy, sharing nothing with the library."""

import numpy as np


def correntropy(z, width):
    """Eq. 9."""
    z = np.asarray(z, float)

    def kernel(a, b):
        return np.exp(-((a - b) ** 2) / (2 * width**2))

    def centred(a, b):
        double_sum = sum(kernel(part[:, None], b).sum() for part in np.array_split(a, 8))
        return kernel(a, b).mean() - double_sum / len(a) ** 2

    matrix = np.zeros((z.shape[1], z.shape[1]))
    for i, j in zip(*np.triu_indices(z.shape[1]), strict=True):
        matrix[i, j] = matrix[j, i] = centred(z[:, i], z[:, j])
    return matrix


def covariance(z):
    return np.atleast_2d(np.cov(np.asarray(z, float), rowvar=False, bias=True))


def silverman(z):
    n, d = z.shape
    return z.std(axis=0).mean() * (4 / ((d + 2) * n)) ** (1 / (d + 4))


def logm(a):
    values, vectors = np.linalg.eigh(a)
    return vectors * np.log(values) @ vectors.T


def von_neumann(a, b):
    """Eq. 2."""
    return np.trace(a @ logm(a) - a @ logm(b) - a + b)


def logdet(a, b):
    """Eq. 3, with the natural logarithm."""
    log_ratio = np.linalg.slogdet(b)[1] - np.linalg.slogdet(a)[1]
    return np.trace(np.linalg.solve(b, a)) + log_ratio - len(a)


def matrices(z1, z2, matrix="correntropy", width=None, standardize=True, ridge=0.0):
    pooled = np.vstack([z1, z2]).astype(float)
    if standardize:
        pooled = (pooled - pooled.mean(axis=0)) / pooled.std(axis=0)
    width = silverman(pooled) if width is None else width
    return [
        (correntropy(z, width) if matrix == "correntropy" else covariance(z))
        + ridge * np.eye(pooled.shape[1])
        for z in np.split(pooled, [len(z1)])
    ]


def between(a, b, given=0, divergence="von_neumann", symmetric=True):
    """Eqs. 10 and 11, where the first `given` columns are x."""
    bregman = von_neumann if divergence == "von_neumann" else logdet

    def one_way(a, b):
        return bregman(a, b) - (bregman(a[:given, :given], b[:given, :given]) if given else 0)

    return (one_way(a, b) + one_way(b, a)) / 2 if symmetric else one_way(a, b)


def conditional(x1, y1, x2, y2, divergence="von_neumann", symmetric=True, **options):
    a, b = matrices(np.column_stack([x1, y1]), np.column_stack([x2, y2]), **options)
    return between(a, b, x1.shape[1], divergence, symmetric)


def marginal(x1, x2, divergence="von_neumann", symmetric=True, **options):
    """Eqs. 18 to 21, with the mean of the two directions."""
    return between(*matrices(x1, x2, **options), 0, divergence, symmetric)
