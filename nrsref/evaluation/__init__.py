"""Cross-validation, tuning, stability and comparison of feature selection methods.

These need the `sklearn` extra. Each entry point validates its arguments once, into the objects
of `config`. Names load on first use, so importing the package imports nothing else.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nrsref.evaluation.comparison import compare
    from nrsref.evaluation.comparison_result import ComparisonResult
    from nrsref.evaluation.cross_validation import EvaluationResult, evaluate
    from nrsref.evaluation.experiment import ExperimentPlan, load_experiment
    from nrsref.evaluation.reports.comparison_report import ComparisonReport, load_comparison
    from nrsref.evaluation.reports.section_figures import ReportFigure
    from nrsref.evaluation.results import CrossValidationResult, StabilityResult
    from nrsref.evaluation.robustness import NoiseSweep, noise_sweep, stability
    from nrsref.evaluation.scoring import ClassifierScores
    from nrsref.evaluation.tuning import tune
    from nrsref.evaluation.tuning_result import TuningResult, TuningTrial

__all__ = [
    "ClassifierScores",
    "ComparisonReport",
    "ComparisonResult",
    "CrossValidationResult",
    "EvaluationResult",
    "ExperimentPlan",
    "NoiseSweep",
    "ReportFigure",
    "StabilityResult",
    "TuningResult",
    "TuningTrial",
    "compare",
    "evaluate",
    "load_comparison",
    "load_experiment",
    "noise_sweep",
    "stability",
    "tune",
]

_MODULE_BY_NAME = {
    "ClassifierScores": "scoring",
    "ComparisonReport": "reports.comparison_report",
    "ComparisonResult": "comparison_result",
    "CrossValidationResult": "results",
    "EvaluationResult": "cross_validation",
    "ExperimentPlan": "experiment",
    "NoiseSweep": "robustness",
    "ReportFigure": "reports.section_figures",
    "StabilityResult": "results",
    "TuningResult": "tuning_result",
    "TuningTrial": "tuning_result",
    "compare": "comparison",
    "evaluate": "cross_validation",
    "load_comparison": "reports.comparison_report",
    "load_experiment": "experiment",
    "noise_sweep": "robustness",
    "stability": "robustness",
    "tune": "tuning",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULE_BY_NAME[name]}"), name)
