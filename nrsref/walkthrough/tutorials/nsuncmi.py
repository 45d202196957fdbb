"""A guide to NSUNCMI. Its paper has no worked example, so this uses the four features of Iris."""

from collections.abc import Iterator

from nrsref.search import Step
from nrsref.walkthrough.history import TimelineFrame
from nrsref.walkthrough.notation import format_fixed
from nrsref.walkthrough.tutorials.builder import TutorialBuilder

TABLE_NAME = "iris"
OPTIONS = {"method": "nsuncmi", "radius": 0.15, "max_features": 3}
_REDUNDANT_FEATURE = "petal_length"


def iter_frames(builder: TutorialBuilder) -> Iterator[TimelineFrame]:
    """Yield the annotated frames of `nsuncmi-example`."""
    yield builder.annotate_frame(
        0,
        "A guide to nsuncmi",
        "This example is our own, on Iris. nsuncmi never scores a subset. It ranks the features "
        "one at a time, by J = relevance − redundancy + interaction, from the granules of single "
        "features and of pairs.",
        panel="scatter",
    )
    yield from _iter_relevance_frames(builder, builder.history.steps[0])
    yield from _iter_second_step_frames(builder, builder.history.steps[1])
    yield builder.annotate_frame(
        builder.history.frames[-1].position,
        "A ranking, not a reduct",
        f"The ranking never stops by itself. Here it is cut at {OPTIONS['max_features']} features; "
        "without that limit, a classifier chooses how many to keep.",
        panel="curve",
    )


def _iter_relevance_frames(builder: TutorialBuilder, step: Step) -> Iterator[TimelineFrame]:
    name = builder.table.names[step.feature]
    entropy = builder.engine.compute_entropies((step.feature,)).alone
    yield builder.annotate_frame(
        1,
        "Neighborhood entropy",
        "A granule that holds a share p of the samples locates its sample to −log2 p bits. The "
        f"mean over the samples is the entropy NE: {format_fixed(entropy)} bits for {name}.",
        panel="scatter",
    )
    yield builder.annotate_frame(
        1,
        "Mutual information",
        "A sample's term is log2 of its class's share in its granule over that share in the whole "
        "table. The mean of these bits is NMI(f; d): what the feature f tells about the class d.",
        panel="granules",
    )
    yield builder.annotate_frame(
        1,
        "Relevance",
        "Dividing NMI by the mean of the two entropies gives the symmetrical uncertainty "
        f"NSU(f; d), the relevance. Nothing else counts in the first step: {name} wins with "
        f"{format_fixed(step.score)}.",
        panel="formula",
    )


def _iter_second_step_frames(builder: TutorialBuilder, step: Step) -> Iterator[TimelineFrame]:
    names = builder.table.names

    def format_terms(feature: int) -> dict[str, str]:
        terms = step.get_candidate(step.features.index(feature)).terms
        return {name: format_fixed(value, 3) for name, value in terms.items()}

    loser_terms = format_terms(builder.table.get_feature_index(_REDUNDANT_FEATURE))
    winner_terms = format_terms(step.feature)
    yield builder.annotate_frame(
        2,
        "Redundancy",
        f"{_REDUNDANT_FEATURE} is nearly as relevant, at {loser_terms['relevance']}, but it "
        f"repeats {names[step.subset[0]]}. Its redundancy, the mean NSU with the selected "
        f"features, is {loser_terms['redundancy']}, and is subtracted.",
        panel="formula",
        cursor=_REDUNDANT_FEATURE,
    )
    yield builder.annotate_frame(
        2,
        "Interaction",
        "The third term is what the other unselected features tell about the class once the "
        f"candidate is known. It is {winner_terms['interaction']} for {names[step.feature]} and "
        f"{loser_terms['interaction']} for {_REDUNDANT_FEATURE}: a weak candidate leaves them more "
        f"to tell. So {names[step.feature]} wins, with a relevance of only "
        f"{winner_terms['relevance']}.",
        panel="formula",
        hint="Press w to compare it with the next best.",
    )
