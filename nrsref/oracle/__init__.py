"""Golden vectors, and the tools that test another implementation against them.

>>> for vector in load_vectors(["hangi"], ["tie", "small"]):
...     assert_conforms(compute_answer, vector)
"""

from nrsref.oracle.answers import compute_answer
from nrsref.oracle.cases import table_of
from nrsref.oracle.generation import make_vector
from nrsref.oracle.schema import GOLDEN_DIRECTORY
from nrsref.oracle.suite import load_vectors
from nrsref.oracle.testing import assert_agrees, assert_conforms, vector_params
from nrsref.oracle.vector import GoldenVector, open_vector, read_vector

__all__ = [
    "GOLDEN_DIRECTORY",
    "GoldenVector",
    "assert_agrees",
    "assert_conforms",
    "compute_answer",
    "load_vectors",
    "make_vector",
    "open_vector",
    "read_vector",
    "table_of",
    "vector_params",
]
