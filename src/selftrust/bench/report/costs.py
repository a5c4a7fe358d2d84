"""The means of `run_values` for all cases and metrics at once, which is several times as quick."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from selftrust.bench.model import METRICS
from selftrust.bench.records import CaseRecord
from selftrust.bench.summary import GREATEST, PER_OPERATION, TIMED


def mean_costs(records: Sequence[CaseRecord], phase: str) -> dict[str, list[float]]:
    """For each metric, each record's mean over the runs that have it, or NaN."""
    runs = [run.outcome.samples for record in records for run in record.runs]
    owners = np.repeat(np.arange(len(records)), [len(record.runs) for record in records])
    parties = np.fromiter(map(len, runs), int)
    owners, parties = owners[parties > 0], parties[parties > 0]
    starts = np.cumsum(parties) - parties
    samples = [sample for run in runs for sample in run]
    read = attrgetter(*METRICS)
    costs = np.array([read(sample.costs[phase]) for sample in samples], float)  # None is NaN.
    operations = np.array([sample.operations for sample in samples], float)
    means = {}
    for metric, values in zip(METRICS, costs.reshape(-1, len(METRICS)).T, strict=True):
        if metric in PER_OPERATION and phase in TIMED:
            values /= operations
        if metric in GREATEST:
            values = np.maximum.reduceat(values, starts)
        else:
            values = np.add.reduceat(values, starts) / parties
        known = ~np.isnan(values)
        totals = np.bincount(owners[known], values[known], len(records))
        with np.errstate(invalid="ignore"):
            means[metric] = (totals / np.bincount(owners[known], None, len(records))).tolist()
    return means
