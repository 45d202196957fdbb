"""The results that the text of the FNSIJE paper quotes from its tables."""

from itertools import combinations

from nrsref.claims.context import ClaimContext
from nrsref.claims.experiments.common import (
    compute_accuracy,
    list_multiples,
    prepend_id_column,
    run_sweep,
)
from nrsref.claims.values import ComputationOutput, ComputedValue, VerdictRemark
from nrsref.examples.notation import format_decimal, format_list
from nrsref.reference import NeighborhoodSystem, filters
from nrsref.scorer import Subset

_LAMBDAS = list_multiples("0.05", 1, 19)
_ID_FEATURE = 0


def tune_lambda(
    context: ClaimContext, classifier: str = "1-NN", ks_level: float | None = None
) -> ComputationOutput:
    """Yield the accuracy and subset size at the λ that is best for `classifier`, as in the paper.

    With `ks_level`, the K-S prefilter runs first. Ties go to the smaller subset, then the lower λ.
    """
    method = "fnsije-ks" if ks_level else "fnsije"
    prefilter_options = {"ks_level": ks_level} if ks_level else {}
    option_sets = [{"radius": radius, **prefilter_options} for radius in _LAMBDAS]
    for title, table in context.iter_datasets():
        min_lambdas: dict[Subset, float] = {}
        for result in run_sweep(context, table, method, option_sets):
            min_lambdas.setdefault(tuple(sorted(result.selected)), result.parameters.radius)
        accuracies = {subset: compute_accuracy(table, subset, classifier) for subset in min_lambdas}
        best = max(accuracies, key=lambda B: (accuracies[B], -len(B), -min_lambdas[B]))

        names = format_list(table.names[feature] for feature in best)
        derivation = f"{classifier} at λ {min_lambdas[best]:g}, on {names}"
        for value in (
            ComputedValue(f"{title} accuracy", 100 * accuracies[best], derivation=derivation),
            ComputedValue(f"{title} size", len(best), derivation=derivation),
        ):
            if value.label in context.claim.printed:
                yield value


def find_best_glass_pair(context: ClaimContext) -> ComputationOutput:
    """Yield the highest 1-NN accuracy of any two features of Glass, without and with its id.

    Every pair is scored, so the result does not depend on the reconstructed algorithm.
    """
    table = prepend_id_column(context.load_dataset("glass"))
    pairs = list(combinations(range(table.n_features), 2))
    percentages = {
        pair: 100 * compute_accuracy(table, pair, "1-NN") for pair in context.track_progress(pairs)
    }
    best_pair = max(
        (pair for pair in pairs if _ID_FEATURE not in pair), key=percentages.__getitem__
    )
    names = format_list(table.names[feature] for feature in best_pair)
    yield ComputedValue("best pair", percentages[best_pair], derivation=names)

    id_percentage = 100 * compute_accuracy(table, [_ID_FEATURE], "1-NN")
    yield VerdictRemark(f"The id alone gives {format_decimal(id_percentage, 2)}.")
    best_pair = max(pairs, key=percentages.__getitem__)
    names = " and ".join(table.names[feature] for feature in best_pair)
    percentage = format_decimal(percentages[best_pair], 2)
    yield VerdictRemark(f"With the id allowed, the best pair is {names}, at {percentage}.")


def compare_prostate_genes(context: ClaimContext, genes: list[int]) -> ComputationOutput:
    """Yield the one of `genes`, numbered from 1, that has the largest K-S statistic."""
    table = context.load_dataset("prostate")
    system = NeighborhoodSystem(table)
    statistics = {gene: filters.ks_test(system, gene - 1, 0.05)[0] for gene in genes}
    yield ComputedValue("genes", table.n_features)
    yield ComputedValue("larger TS", max(genes, key=statistics.__getitem__))
    terms = (f"{format_decimal(value, 3)} for gene {gene}" for gene, value in statistics.items())
    yield VerdictRemark(f"TS is {format_list(terms)}.")
