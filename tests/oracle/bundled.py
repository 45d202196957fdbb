"""The bundled vectors, loaded once for all tests."""

from nrsref.oracle import load_vectors

ALL_VECTORS = load_vectors(vector_set=2)
SMALL_VECTORS = [vector for vector in ALL_VECTORS if "small" in vector.tags]
VECTORS_BY_ID = {vector.id: vector for vector in ALL_VECTORS}
