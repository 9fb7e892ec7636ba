"""Did p(y|x) change between two samples?

Bregman divergences between correntropy matrices, and the tests built on them, after Yu, Shaker,
Alesiani and Principe, "Measuring the Discrepancy between Conditional Distributions", IJCAI 2020.
Equation numbers throughout refer to that paper.
"""

import sys

from cdd_jax._conditional.divergence.measure import adjusted_divergence
from cdd_jax._conditional.effect.results import Effect, Estimate, Segment
from cdd_jax._conditional.effect.two_sample import conditional_effect
from cdd_jax._conditional.ksample.many_samples import conditional_ksample_test
from cdd_jax._conditional.ksample.results import KSampleResult
from cdd_jax._conditional.results import Changes, ConditionalResult, Finding
from cdd_jax._conditional.two_sample import conditional_test
from cdd_jax._drift.alarms import Alarm
from cdd_jax._drift.detector import DriftDetector
from cdd_jax._drift.stream import DriftState
from cdd_jax._losses.alignment import alignment_loss
from cdd_jax._losses.prior import prior_loss
from cdd_jax._paper.bregman import logdet_divergence, von_neumann_divergence
from cdd_jax._paper.divergences import conditional_divergence, marginal_divergence
from cdd_jax._paper.matrices import correntropy_matrix, covariance_matrix, silverman_width
from cdd_jax._paper.permutation import PermutationResult, marginal_test, permutation_test
from cdd_jax._relatedness import pairwise_divergence
from cdd_jax._selection.greedy import Selection, select_features

__all__ = [
    "Alarm",
    "Changes",
    "ConditionalResult",
    "DriftDetector",
    "DriftState",
    "Effect",
    "Estimate",
    "Finding",
    "KSampleResult",
    "PermutationResult",
    "Segment",
    "Selection",
    "adjusted_divergence",
    "alignment_loss",
    "conditional_divergence",
    "conditional_effect",
    "conditional_ksample_test",
    "conditional_test",
    "correntropy_matrix",
    "covariance_matrix",
    "logdet_divergence",
    "marginal_divergence",
    "marginal_test",
    "pairwise_divergence",
    "permutation_test",
    "prior_loss",
    "select_features",
    "silverman_width",
    "von_neumann_divergence",
]

# Results pickled by release 0.1.0 name these modules, and `_conditional` and `_selection`.
sys.modules[f"{__name__}._permutation"] = sys.modules[PermutationResult.__module__]
sys.modules[f"{__name__}._probes"] = sys.modules[Changes.__module__]
