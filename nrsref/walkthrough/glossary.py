"""Definitions of the field's terms, and of the symbols in the formulas."""

import re

from nrsref.methods import Measure

GLOSSARY = {
    "sample, U": "A row of the table, which the papers call an object. Unless the table names "
    "them, they are x1, x2, and so on. All of them are the universe U.",
    "feature, attribute": "A column of the table. The papers call the features condition "
    "attributes, and write C for all of them and B for a subset.",
    "class, decision": "The label that we want the features to tell, which the papers call the "
    "decision D. [x] is all samples of x's class, and D_k those of class k.",
    "gap": "How far apart two samples are on one feature. Numbers are first scaled to 0..1, "
    "unless the scale is none. Two categories have a gap of 0 if equal, and 1 if not.",
    "distance, metric": "The gaps on the chosen features, combined: as a straight line "
    "(euclidean), as their sum (manhattan), or as the largest (chebyshev).",
    "radius, δ": "Samples no farther apart than this are neighbors. Exactly on it counts as "
    "inside. The fnsije paper writes λ.",
    "granule, N(x)": "The neighborhood of x: itself, and every sample that the chosen features "
    "cannot tell from it. Under a fixed δ, a further feature can only split members off.",
    "impurity, GI": "The chance that two members drawn from a granule differ in class: the Gini "
    "index. A granule of one class is pure, and has 0. Any other is mixed.",
    "lower approximation": "The samples that surely belong to a class: their whole granule does.",
    "upper approximation": "The samples that may belong to a class: some of their granule does.",
    "rough set": "A class, as the features see it: the pair of its two approximations.",
    "positive region, POS": "The lower approximation of a class, or of all classes together.",
    "boundary, BND": "The upper approximation without the lower: the samples in doubt.",
    "negative region, NEG": "The samples that are surely not in one given class. For all classes "
    "together it is empty, since each sample is in its own granule.",
    "dependency degree, γ": "The share of the samples that are in the positive region. At 1, the "
    "decision depends entirely on the chosen features.",
    "score": "One number for how well a subset tells the classes apart. Each method has its own.",
    "significance": "How much a feature improves the score: the difference between the scores "
    "with it and without it.",
    "threshold": "The significance that a candidate must exceed, in the searches that have one.",
    "tie": "Scores that agree to twelve digits. The feature that comes first in the table wins.",
    "goal": "The score of all features. Some searches, such as bonje's, stop when they reach it.",
    "reduct": "A subset that scores at least as well as all features, and has no smaller part "
    "that does. A table can have many, and a greedy search need not end on one.",
    "core": "The features that are in every reduct. It can be empty.",
    "pruning": "A last pass, which drops each selected feature that the others make redundant.",
    "held-out accuracy": "The accuracy of classifiers on samples that neither they nor the "
    "selection have seen.",
    "fuzzy granule, α(x)": "Each neighbor belongs to a degree, its membership: 1 minus its "
    "largest gap. FD_k(x) is the share of class k in those memberships, under all features.",
    "I, SU, H": "Mutual information in bits; the same, divided by the mean of two entropies; and "
    "an entropy. nsuncmi writes NMI, NSU and NE, and NCMI for information given a third thing. "
    "f is the candidate, s a selected feature, and d the class.",
    "relevance": "What a candidate tells about the class.",
    "redundancy": "What a candidate shares with the features already selected.",
    "interaction": "What the unselected features tell about the class, given the candidate.",
}

# Each key is a regular expression for a formula's text.
_GRANULE_SYMBOLS = {
    r"N\(x\)": "N(x) is the granule of sample x",
    r"α\(x\)": "α(x) is the fuzzy granule of sample x",
    r"\[x\]": "[x] is the class of x",
    r"\|POS": "POS is the positive region",
    r"POS\(x\)": "POS(x) is the degree to which x is in the positive region",
    r"R\(x, y\)": "R(x, y) is the similarity of two samples",
    r"γ": "γ is the dependency degree",
    r"\|U\|": "|U| is the number of samples",
    r"/ ?n\b": "n is the number of samples",
    r"\bD_k": "D_k is class k",
    r"Σ_. p_.²": "GI is the Gini impurity of a set, in which class k has the share p_k",
    r"\[x ∈ D_k\]": "p_k estimates from the neighbors whether x is in class k, and [x ∈ D_k] is 1 "
    "if it is and else 0",
    r"/r\b": "r is the number of classes",
    r"I4": "I4 is the self-information: the sum of −(1 − ρ) ln ρ over the classes",
    r"I4|ρ": "ρ is the size of a class's lower approximation over that of its upper",
    r"FNE": "FNE is the fuzzy neighborhood joint entropy",
    r"FD_": "FD_k is the fuzzy decision: each sample's degree in class k, under all features",
    r"≥ α": "I is the inclusion degree of N(x) in [x], and I ≥ α puts x in the positive region",
    r"φ": "φ is the share of such samples",
}
_CRITERION_SYMBOLS = {
    r"J\(f\)": "J is the score of the candidate f, and d is the class",
    r"_s|selected s": "s is one of the selected features S",
    r"_g": "g is another unselected feature, and C is all features",
    r"\bI\(": "I is mutual information, given what follows a bar",
    r"SU\(": "symmetrical uncertainty, SU or NSU, is mutual information scaled to 0..1",
    r"NCMI": "NCMI(g; d | f) is what g tells about d once f is known",
    r"\bH\(": "H is entropy",
}


def describe_symbols(measure: Measure) -> str:
    """Return a sentence that defines the symbols in the formula of `measure`, or ""."""
    formula = measure.formula
    # A formula without LaTeX can be prose, such as a docstring, where a match means nothing.
    if not formula.latex:
        return ""
    symbols = _GRANULE_SYMBOLS if measure.scores_subsets else _CRITERION_SYMBOLS
    definitions = [text for pattern, text in symbols.items() if re.search(pattern, formula.text)]
    return f"{'; '.join(definitions)}." if definitions else ""
