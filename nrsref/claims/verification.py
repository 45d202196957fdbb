"""`verify`: selects claims, and dispatches each to the check for its type."""

from collections.abc import Iterator

from nrsref.claims.catalog import find_claims
from nrsref.claims.context import ClaimContext, DatasetCache, DatasetMismatchError
from nrsref.claims.fixtures import import_function
from nrsref.claims.model import Claim, ClaimVerdict, Finding
from nrsref.claims.trials import verify_existence, verify_statement
from nrsref.claims.values import verify_values
from nrsref.errors import MissingExtraError
from nrsref.files import StrPath
from nrsref.messages import Message, format_option, join_messages
from nrsref.progress import (
    ActivityCallback,
    ProgressCallback,
    bind_activity,
    ignore_progress,
    scale_progress,
)


def verify(
    query: str | None = None,
    *,
    slow: bool = False,
    data_dir: StrPath | None = None,
    progress: ActivityCallback | None = None,
) -> Iterator[Finding]:
    """Check the claims of the five papers.

    Parameters
    ----------
    query : str, optional
        A paper such as "bonje", or one claim such as "bonje/theorem-4". The default is all claims.
    slow : bool
        Whether to run the slow experiments. A single claim is always run, even if it is slow.
    data_dir : str or path, optional
        The directory of the data sets that are not bundled. A claim is skipped if its data set is
        absent or has an unexpected shape.
    progress : callable, optional
        Called with the identifier of the current claim and the completed fraction of the run.

    Returns
    -------
    iterator of Finding
        One finding for each claim. A claim is checked when its finding is requested.

    Raises
    ------
    InputError
        If `query` matches no claim or `data_dir` is not a directory, and during iteration if a
        data set cannot be read.

    Examples
    --------
    >>> for finding in verify("nsuncmi/nsu-range"):
    ...     print(finding.claim.id, finding.verdict)
    nsuncmi/nsu-range false
    """
    claims = find_claims(query)
    cache = DatasetCache(data_dir)
    return (
        verify_claim(
            claim,
            cache,
            slow=slow or len(claims) == 1,
            on_progress=scale_progress(bind_activity(progress, claim.id), index, len(claims)),
        )
        for index, claim in enumerate(claims)
    )


def verify_claim(
    claim: Claim,
    cache: DatasetCache,
    *,
    slow: bool = True,
    on_progress: ProgressCallback = ignore_progress,
) -> Finding:
    """Check `claim` on the data sets in `cache`, without reading its recorded verdict."""
    on_progress(0.0)
    if requirements := _list_unmet_requirements(claim, cache, slow):
        return _make_skipped_finding(claim, join_messages(", and ", requirements))
    if claim.statement:
        return verify_statement(claim)
    if claim.counterexamples:
        return verify_existence(claim)
    if claim.computation:
        compute_values = import_function(claim.computation)
        context = ClaimContext(claim, cache, on_progress, slow)
        try:
            return verify_values(claim, compute_values(context, **claim.arguments))
        except (MissingExtraError, DatasetMismatchError) as error:
            return _make_skipped_finding(claim, Message(t"{error}"))
    if claim.correction:
        computed = "read in a text copy of the paper, not computed"
        return Finding(claim, ClaimVerdict.MISPRINT, computed=computed, detail=claim.correction)
    return Finding(claim, ClaimVerdict.UNCHECKABLE, detail=claim.missing)


def _list_unmet_requirements(claim: Claim, cache: DatasetCache, slow: bool) -> list[str]:
    """Return the options and files that `claim` needs and this run lacks."""
    requirements: list[str] = []
    if claim.slow and not slow:
        requirements.append(format_option("slow", True))
    if missing_files := cache.list_missing_files(claim.datasets):
        directory = cache.directory or Message(t"a directory set by {format_option('data_dir')}")
        requirements.append(Message(t"{', '.join(missing_files)} in {directory}"))
    return requirements


def _make_skipped_finding(claim: Claim, requirements: str) -> Finding:
    printed = "; ".join(f"{label}: {value}" for label, value in claim.printed.items())
    return Finding(claim, ClaimVerdict.SKIPPED, printed, detail=requirements)
