"""Every method as a scikit-learn selector, and the neighborhood classifier.

>>> from sklearn.datasets import load_wine
>>> selector = NeighborhoodSelector("nrs", radius=0.15).fit(*load_wine(return_X_y=True))
>>> selector.selected_.tolist()
[12, 9, 6, 4, 10, 0]
"""

from nrsref.errors import import_extra

import_extra("sklearn", "sklearn", "nrsref.sklearn")

from nrsref.sklearn.classifier import NeighborhoodClassifier  # noqa: E402
from nrsref.sklearn.selector import NeighborhoodSelector  # noqa: E402
from nrsref.sklearn.tuning_selector import NeighborhoodSelectorCV  # noqa: E402

__all__ = ["NeighborhoodClassifier", "NeighborhoodSelector", "NeighborhoodSelectorCV"]
