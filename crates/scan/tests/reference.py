"""Writes reference.json, the SciPy and statsmodels results that the scan's tests are held to."""

import json
import random
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

Case = dict[str, Any]
RANDOM = random.Random(7)


def draw(size: int, shift: float, decimals: int) -> list[float]:
    """Few decimals give many ties."""
    return [round(RANDOM.gauss(shift, 1), decimals) for _ in range(size)]


def fisher(a: int, b: int, c: int, d: int) -> Case:
    tails = [stats.fisher_exact([[a, b], [c, d]], side).pvalue for side in ("less", "greater")]
    return {"table": [[a, b], [c, d]], "p": min(1, 2 * min(tails))}


def binomial(events: int, trials: int, chance: float) -> Case:
    tails = [stats.binomtest(events, trials, chance, side).pvalue for side in ("less", "greater")]
    return {"events": events, "trials": trials, "chance": chance, "p": min(1, 2 * min(tails))}


def rank_sum(group: list[float], rest: list[float]) -> Case:
    test = stats.mannwhitneyu(group, rest, use_continuity=False, method="asymptotic")
    return {"groups": [group, rest], "p": test.pvalue}


def exact_rank_sum(group: list[float], rest: list[float]) -> Case:
    return {"groups": [group, rest], "p": stats.mannwhitneyu(group, rest, method="exact").pvalue}


def variance(groups: list[list[float]]) -> Case:
    ranks = iter(stats.rankdata([value for group in groups for value in group]))
    return {"groups": groups, "p": stats.f_oneway(*[[next(ranks) for _ in group] for group in groups]).pvalue}


def spearman(size: int, slope: float, decimals: int) -> Case:
    x = draw(size, 0, decimals)
    y = [round(slope * value + noise, decimals) for value, noise in zip(x, draw(size, 0, 3), strict=True)]
    test = stats.spearmanr(x, y)
    return {"x": x, "y": y, "r": test.statistic, "p": test.pvalue, "skew": stats.skew(y)}


def stratified(tables: list[list[list[int]]]) -> Case:
    statistic = StratifiedTable([np.array(table) for table in tables]).test_null_odds().statistic
    return {"tables": tables, "p": stats.chi2.sf(statistic, 1)}


def tied_tail(size: int, events: int) -> Case:
    """A small group at the top of a measure that is mostly zero, where the exact tail can be counted."""
    rest = [0.0] * (400 - events) + [1.0] * (events - size)
    return {"groups": [[1.0] * size, rest], "p": stats.hypergeom.sf(size - 1, 400, events, size)}


SIZES = [(3, 9, 2.0, 3), (8, 40, 1.0, 0), (40, 60, 0.2, 1), (90, 110, 3.0, 2)]
CASES = {
    "fisher": [
        fisher(*cells) for cells in [(3, 0, 0, 3), (1, 9, 11, 3), (5, 5, 5, 5), (0, 40, 90, 900), (200, 199, 506, 4095)]
    ],
    "binomial": [binomial(*case) for case in [(0, 10, 0.5), (3, 7, 0.4), (12, 5000, 0.0002), (900, 1000, 0.5)]],
    "rank_sum": [rank_sum(draw(a, shift, decimals), draw(b, 0, decimals)) for a, b, shift, decimals in SIZES],
    "tied_tail": [tied_tail(size, events) for size, events in [(3, 60), (5, 80), (8, 100)]],
    "variance": [variance([draw(a, shift, d), draw(b, 0, d), draw(a, -shift, d)]) for a, b, shift, d in SIZES],
    "spearman": [spearman(*case) for case in [(20, 0.5, 2), (45, 1.0, 0), (150, 4.0, 1)]],
    "stratified": [
        stratified([[[4, 2], [1, 5]], [[3, 1], [2, 6]]]),
        stratified([[[300, 100], [150, 250]], [[20, 380], [2, 398]], [[9, 1], [500, 400]]]),
    ],
    "student": [{"t": t, "freedom": n, "p": 2 * stats.t.sf(t, n)} for t, n in [(0.3, 2), (4.0, 5.5), (30.0, 400)]],
    "exact_rank_sum": [
        exact_rank_sum(draw(a, shift, 6), draw(b, 0, 6))
        for a, b, shift in [(3, 4, 0.1), (4, 44, 9.0), (12, 9, -1.5), (30, 200, 0.6), (25, 30, 3.0)]
    ],
}

lines = [f"{json.dumps(name)}: {json.dumps(cases, separators=(',', ':'))}" for name, cases in CASES.items()]
Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
