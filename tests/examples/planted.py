"""An author who prints a six-row example under any conventions. It shares no code with nrsref."""

import itertools
import json
import math
import random
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

SAMPLES = range(6)
LABELS = "YYYNNN"
SUBSETS = ("a", "b", "c", "ab", "ac", "bc", "abc")
RADIUS = Decimal("0.4")
PLANTED_CONVENTIONS = [
    {"metric": "manhattan"},
    {"metric": "chebyshev"},
    {"comparison": "<"},
    {"scale": "none"},
    {"log_base": 2},
    {"log_base": "e"},
    {"include_self": False},
    {"round_values": 2},
    {"round_values": 3},
    {"round_distances": 2},
    {"round_distances": 3},
    {"metric": "chebyshev", "log_base": 2},
    {"metric": "manhattan", "comparison": "<", "scale": "none"},
]


def round_decimal(value, places):
    # The first rounding removes the error of dividing in 28 digits.
    return round(value, 20).quantize(Decimal(10) ** -places, ROUND_HALF_UP) if places else value


def format_set(samples):
    return "{" + ", ".join(f"x{x + 1}" for x in sorted(samples)) + "}"


class PlantedExample:
    """`values` maps (quantity, subset, argument) to the printed value. `slip` is under {a, b}."""

    def __init__(self, seed, slip=None, **conventions):
        generator = random.Random(seed)
        self.columns = {
            f: [Decimal(generator.randrange(101)) / 100 for _ in SAMPLES] for f in "abc"
        }
        self.conventions = conventions
        self.values = {}
        for subset in SUBSETS:
            self._print_subset(subset, slip if subset == "ab" else None)

    def format_file(self):
        rows = [[*(float(self.columns[f][x]) for f in "abc"), LABELS[x]] for x in SAMPLES]
        lines = ['format = "nrsref-example/1"', 'columns = ["a", "b", "c", "d"]']
        lines += [f"rows = {json.dumps(rows)}", f"parameters = {{ radius = {RADIUS} }}"]
        for (quantity, subset, argument), printed in self.values.items():
            lines += ["[[values]]", f'quantity = "{quantity}"', f"subset = {list(subset)}"]
            lines += [argument or "", f"printed = {json.dumps(printed)}"]
        return "\n".join(lines)

    def _scale_column(self, column):
        if self.conventions.get("scale") != "none":
            column = [(value - min(column)) / (max(column) - min(column)) for value in column]
        return [round_decimal(value, self.conventions.get("round_values")) for value in column]

    def _compute_distance(self, x, y, subset):
        columns = [self._scale_column(self.columns[feature]) for feature in subset]
        gaps = [abs(column[x] - column[y]) for column in columns]
        distances = {"manhattan": sum(gaps), "chebyshev": max(gaps)}
        distance = distances.get(self.conventions.get("metric"), sum(g**2 for g in gaps).sqrt())
        return round(round_decimal(distance, self.conventions.get("round_distances")), 20)

    def _print_subset(self, subset, slip):
        distances = [[self._compute_distance(x, y, subset) for y in SAMPLES] for x in SAMPLES]
        if slip == "distance":
            distances[0][5] = distances[5][0] = Decimal(
                "0.1" if distances[0][5] > RADIUS else "0.9"
            )
        matrix = [[str(round_decimal(distance, 4)) for distance in row] for row in distances]
        self.values["distance_matrix", subset, None] = matrix

        is_strict = self.conventions.get("comparison") == "<"
        granules = [
            {y for y in SAMPLES if row[y] < RADIUS or (row[y] == RADIUS and not is_strict)}
            for row in distances
        ]
        if not self.conventions.get("include_self", True):
            granules = [granule - {x} for x, granule in enumerate(granules)]
        if slip in ("granule", "pair"):
            granules[0] ^= {5}
        if slip == "pair":
            granules[5] ^= {0}
        for x in SAMPLES:
            self.values["granule", subset, f'sample = "x{x + 1}"'] = format_set(granules[x])

        positive_region = set()
        for name in "YN":
            lower = {x for x in SAMPLES if all(LABELS[y] == name for y in granules[x])}
            if slip == "lower" and name == "Y":
                lower ^= {0}
            self.values["lower_approximation", subset, f'class = "{name}"'] = format_set(lower)
            positive_region |= lower
        self.values["positive_region", subset, None] = format_set(positive_region)
        self.values["dependency", subset, None] = str(Fraction(len(positive_region), 6))
        if all(granules):
            base = self.conventions.get("log_base", 10)
            terms = [math.log(6 / len(N), math.e if base == "e" else base) for N in granules]
            self.values["bonje.average_entropy", subset, None] = f"{sum(terms) / 6:.4f}"


def make_affected_example(conventions, first_seed=0):
    """Return the first seeded example whose printed values depend on each of `conventions`."""
    for seed in itertools.count(first_seed):
        example = PlantedExample(seed, **conventions)
        others = ({k: v for k, v in conventions.items() if k != name} for name in conventions)
        if all(PlantedExample(seed, **other).values != example.values for other in others):
            return example
