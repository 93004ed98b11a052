"""One-way ANOVA and letter groups, from each level's size, mean and SD."""

from dataclasses import dataclass
from string import ascii_letters
from typing import Literal

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr

from extractml.arrays import Bools, Floats, Ints
from extractml.stats import significance
from extractml.stats.studentized_range import studentized_range_cdf

Test = Literal["duncan", "tukey", "lsd"]


@dataclass(frozen=True)
class Groups:
    n: Ints
    mean: Floats
    sd: Floats  # NaN where n is 1

    @classmethod
    def pooled(cls, level: Ints, mean: Floats, sd: Floats, n: Ints) -> "Groups":
        """Joins the rows of each level. A raw value is a row with n = 1."""
        sizes = np.bincount(level, n)
        first = mean[np.unique(level, return_index=True)[1]]  # so that equal values give an SD of exactly 0
        means = first + np.bincount(level, n * (mean - first[level])) / sizes
        ss = np.bincount(level, (n - 1) * np.nan_to_num(sd) ** 2 + n * (mean - means[level]) ** 2)
        return cls(sizes.astype(int), means, np.sqrt(ss / np.where(sizes > 1, sizes - 1, np.nan)))

    @property
    def df_between(self) -> int:
        return len(self.n) - 1

    @property
    def df_within(self) -> int:
        return int((self.n - 1).sum())

    @property
    def ss_between(self) -> float:
        return float(self.n @ (self.mean - np.average(self.mean, weights=self.n)) ** 2)

    @property
    def ss_within(self) -> float:
        return float(np.nansum((self.n - 1) * self.sd**2))


def f_test(groups: Groups) -> tuple[float, float]:
    return significance.f_test(groups.ss_between, groups.df_between, groups.ss_within, groups.df_within)


def bartlett_p(groups: Groups) -> float:
    """Tests for equal variances. Levels whose readings were rounded to one value are left out."""
    df, variance = (values[groups.sd > 0] for values in (groups.n - 1, groups.sd**2))
    if len(df) < 2:
        return np.nan
    statistic = df.sum() * np.log(np.average(variance, weights=df)) - df @ np.log(variance)
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / (3 * (len(df) - 1))
    return float(chdtrc(len(df) - 1, max(statistic, 0) / correction))


def welch_p(groups: Groups) -> float:
    """The ANOVA that does not assume equal variances."""
    if not (groups.sd > 0).all():
        return np.nan
    count, weights = len(groups.n), groups.n / groups.sd**2
    between = weights @ (groups.mean - np.average(groups.mean, weights=weights)) ** 2 / (count - 1)
    spread = ((1 - weights / weights.sum()) ** 2 / (groups.n - 1)).sum() / (count**2 - 1)
    return float(fdtrc(count - 1, 1 / (3 * spread), between / (1 + 2 * (count - 2) * spread)))


def pairwise_p(groups: Groups, test: Test) -> Floats:
    """(levels, levels): the lowest significance level at which the test tells two means apart."""
    count, df = len(groups.n), groups.df_within
    variance = groups.ss_within / df
    order = np.argsort(groups.mean, kind="stable")
    p = np.ones((count, count))
    wider = np.zeros(0)
    for span in range(count, 1, -1):  # the pairs that enclose `span` of the ranked means
        low, high = order[: count - span + 1], order[span - 1 :]
        gap = groups.mean[high] - groups.mean[low]
        if test == "duncan":
            q = gap / np.sqrt(variance * (1 / groups.n).mean())  # the harmonic mean of the sizes
            found = 1 - studentized_range_cdf(q, span, df) ** (1 / (span - 1))
            # No two means differ if they lie within a range that does not.
            found = wider = np.maximum.reduce([found, np.r_[wider, 0], np.r_[0, wider]])
        else:
            t = gap / np.sqrt(variance * (1 / groups.n[low] + 1 / groups.n[high]))
            found = 2 * stdtr(df, -t) if test == "lsd" else 1 - studentized_range_cdf(t * np.sqrt(2), count, df)
        p[low, high] = p[high, low] = found
    return p


def letters(differ: Bools, order: Ints) -> list[str]:
    """Two levels share a letter exactly if they do not differ. The first of `order` gets `a`."""
    alike = ~differ[np.ix_(order, order)]
    covered = np.zeros_like(alike)
    sets = []
    for first, second in zip(*np.nonzero(np.triu(alike)), strict=True):
        if covered[first, second]:
            continue
        members, open_to = [first, second], alike[first] & alike[second]
        # Growing towards the later levels first gives the usual unbroken runs of letters.
        for other in np.roll(np.arange(len(order)), -first):
            if open_to[other]:
                members.append(other)
                open_to = open_to & alike[other]
        covered[np.ix_(members, members)] = True
        sets.append(sorted(set(members)))
    marks = [""] * len(order)
    for index, members in enumerate(sorted(sets)):
        lap, letter = divmod(index, len(ascii_letters))
        for member in members:
            marks[order[member]] += f"{ascii_letters[letter]}{lap or ''}"
    return marks
