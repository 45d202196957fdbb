"""Deferred imports of the optional packages that several modules use."""

from types import ModuleType

from nrsref.errors import import_extra


def import_sklearn(submodule: str = "") -> ModuleType:
    """Import scikit-learn or its `submodule`, or raise `MissingExtraError`."""
    module = f"sklearn.{submodule}" if submodule else "sklearn"
    return import_extra(module, "sklearn", "Cross-validation")


def import_joblib(submodule: str = "") -> ModuleType:
    """Import joblib or its `submodule`, or raise `MissingExtraError`."""
    module = f"joblib.{submodule}" if submodule else "joblib"
    return import_extra(module, "sklearn", "Cross-validation")


def import_skrebate() -> ModuleType:
    """Import skrebate, or raise `MissingExtraError`."""
    return import_extra("skrebate", "relief", "The relieff baseline")
