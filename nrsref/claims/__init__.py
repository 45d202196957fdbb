"""The claims of the five papers, and the checks behind `nrsref verify`.

Claims are data, in `fixtures/claims`. Each names the function that checks it, in `examples`,
`statements`, `arithmetic` or `experiments`.
"""

from nrsref.claims.catalog import find_claims
from nrsref.claims.model import Claim, Finding
from nrsref.claims.verification import verify

__all__ = ["Claim", "Finding", "find_claims", "verify"]
