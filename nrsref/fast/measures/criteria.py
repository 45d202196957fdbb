"""The criteria of nsuncmi Table 1, and FCBF. Each public function is an `EntropyCriterion`.

f is a candidate, s a selected feature and d the class. A term that involves s has shape
(selected_count, candidate_count), and a score has shape (candidate_count,). All are float64.
"""

import numpy as np

from nrsref.fast.arrays import Array
from nrsref.fast.measures.ranking import (
    Entropies,
    compute_redundancy,
    compute_relevance,
    compute_symmetrical_uncertainty,
)
from nrsref.parameters import Parameters
from nrsref.scores import TOLERANCE


def _compute_class_information(H: Entropies) -> Array:
    """Return I(f; d)."""
    return np.asarray(H.f + H.d - H.fd)


def _compute_pair_information(H: Entropies) -> Array:
    """Return I(f; s)."""
    return np.asarray(H.f + H.s - H.fs)


def _compute_joint_information(H: Entropies) -> Array:
    """Return I(f, s; d)."""
    return np.asarray(H.fs + H.d - H.fsd)


def _compute_interaction_gain(H: Entropies) -> Array:
    """Return I(f; s; d), which is I(f; s | d) - I(f; s)."""
    return np.asarray(H.fd + H.sd - H.d - H.fsd - _compute_pair_information(H))


def _average_over_selected(terms: Array) -> Array:
    """Return the mean of each column of `terms`, or 0 if no feature is selected."""
    return np.asarray(terms.sum(axis=0) / max(len(terms), 1))


def _minimize_over_selected(terms: Array, default: Array | float) -> Array:
    """Return the minimum of each column of `terms`, or `default` if no feature is selected."""
    return np.asarray(terms.min(axis=0) if len(terms) else default)


def mim(H: Entropies, parameters: Parameters) -> Array:
    """Return I(f; d)."""
    return _compute_class_information(H)


def mifs(H: Entropies, parameters: Parameters) -> Array:
    """Return I(f; d) - β Σ_s I(f; s)."""
    penalties = parameters.beta * _compute_pair_information(H).sum(axis=0)
    return np.asarray(_compute_class_information(H) - penalties)


def mrmr(H: Entropies, parameters: Parameters) -> Array:
    """Return I(f; d) - mean_s I(f; s)."""
    return _compute_class_information(H) - _average_over_selected(_compute_pair_information(H))


def jmi(H: Entropies, parameters: Parameters) -> Array:
    """Return I(f; d) + mean_s I(f; s; d)."""
    return _compute_class_information(H) + _average_over_selected(_compute_interaction_gain(H))


def jmim(H: Entropies, parameters: Parameters) -> Array:
    """Return min_s I(f, s; d), or I(f; d) in the first round."""
    return _minimize_over_selected(_compute_joint_information(H), _compute_class_information(H))


def mri(H: Entropies, parameters: Parameters) -> Array:
    """Return I(f; d) + Σ_s (I(f; d | s) + I(s; d | f))."""
    information = _compute_class_information(H)
    selected_information = H.s + H.d - H.sd
    terms = 2 * _compute_joint_information(H) - information - selected_information
    return np.asarray(information + terms.sum(axis=0))


def cmim(H: Entropies, parameters: Parameters) -> Array:
    """Return I(f; d) + min_s I(f; s; d)."""
    min_gains = _minimize_over_selected(_compute_interaction_gain(H), 0.0)
    return _compute_class_information(H) + min_gains


def iwfs(H: Entropies, parameters: Parameters) -> Array:
    """Return (w + 1) SU(f; d) with the interaction weight w, or I(f; d) in the first round."""
    if not len(H.s):
        return _compute_class_information(H)
    normalized_gains = compute_symmetrical_uncertainty(_compute_interaction_gain(H), H.f + H.s) / 2
    weights = (1 + normalized_gains).prod(axis=0)
    return np.asarray((weights + 1) * compute_relevance(H))


def fcbf(H: Entropies, parameters: Parameters) -> Array:
    """Return SU(f; d), or 0 unless it exceeds every SU(f; s) by more than the tolerance."""
    relevance = compute_relevance(H)
    redundancy = compute_redundancy(H)
    margins = TOLERANCE * np.maximum(np.abs(relevance), np.abs(redundancy)).clip(min=1)
    return np.where((relevance - redundancy > margins).all(axis=0), relevance, 0.0)


# Table 1 lists these separately, but their formulas are algebraically equal.
fim = cmim
igis = jmi
