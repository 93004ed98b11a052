"""One-way ANOVA and letter groups, from each level's size, mean and SD, or from values in blocks."""

from dataclasses import dataclass
from string import ascii_letters
from typing import Literal

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr

from extractml.arrays import Bools, Floats, Ints
from extractml.stats import significance
from extractml.stats.least_squares import least_squares
from extractml.stats.studentized_range import studentized_range_cdf

Test = Literal["duncan", "tukey", "lsd"]


@dataclass(frozen=True)
class Groups:
    """The size, mean and SD of each level."""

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
    def covariance(self) -> Floats:
        """That of the means, in units of the error variance."""
        return np.diag(1 / self.n)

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


@dataclass(frozen=True)
class BlockedGroups:
    """The levels of a trial in blocks, by least squares with an effect for each level and each block."""

    blocks: int
    mean: Floats  # of each level, as if it had been run in every block
    covariance: Floats  # of those means, in units of the error variance
    ss_between: float  # of the levels, after the blocks
    ss_blocks: float  # after the levels
    ss_within: float
    df_within: int

    @property
    def df_between(self) -> int:
        return len(self.mean) - 1

    @classmethod
    def fitted(cls, level: Ints, block: Ints, y: Floats) -> "BlockedGroups | None":
        """Fits values whose levels and blocks are numbered from 0. None if the two cannot be told apart."""
        levels = np.eye(level.max() + 1)[level]
        blocks = np.eye(block.max() + 1)[block]
        design = np.column_stack([levels, blocks[:, 1:] - blocks[:, :1]])
        fit = least_squares(design, y)
        if not fit.estimable:
            return None
        count = levels.shape[1]
        return cls(
            blocks=blocks.shape[1],
            mean=fit.coefficients[:count],
            covariance=fit.root[:count] @ fit.root[:count].T,
            ss_between=least_squares(blocks, y).sse - fit.sse,
            ss_blocks=least_squares(levels, y).sse - fit.sse,
            ss_within=fit.sse,
            df_within=fit.df,
        )


def f_test(groups: Groups | BlockedGroups) -> tuple[float, float]:
    """The ANOVA's F and p."""
    return significance.f_test(groups.ss_between, groups.df_between, groups.ss_within, groups.df_within)


def bartlett_p(groups: Groups) -> float:
    """Bartlett's test for equal variances. Levels whose readings were rounded to one value are left out."""
    scattered = groups.sd > 0
    df = groups.n[scattered] - 1
    variance = groups.sd[scattered] ** 2
    if len(df) < 2:
        return np.nan
    statistic = df.sum() * np.log(np.average(variance, weights=df)) - df @ np.log(variance)
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / (3 * (len(df) - 1))
    return float(chdtrc(len(df) - 1, max(statistic, 0) / correction))


def welch_p(groups: Groups) -> float:
    """Welch's ANOVA, which does not assume equal variances."""
    if not (groups.sd > 0).all():
        return np.nan
    count = len(groups.n)
    weights = groups.n / groups.sd**2
    between = weights @ (groups.mean - np.average(groups.mean, weights=weights)) ** 2 / (count - 1)
    correction = ((1 - weights / weights.sum()) ** 2 / (groups.n - 1)).sum() / (count**2 - 1)
    f = between / (1 + 2 * (count - 2) * correction)
    return float(fdtrc(count - 1, 1 / (3 * correction), f))


def pairwise_p(groups: Groups | BlockedGroups, test: Test) -> Floats:
    """The lowest significance level at which the test tells two means apart, as (levels, levels)."""
    count = len(groups.mean)
    df = groups.df_within
    covariance = groups.covariance * groups.ss_within / df
    gap_variance = np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance
    mean_variance = gap_variance.sum() / (2 * count * (count - 1))
    order = np.argsort(groups.mean, kind="stable")
    p = np.ones((count, count))
    wider_p = np.zeros(0)
    for span in range(count, 1, -1):  # the pairs that enclose `span` of the ranked means
        low = order[: count - span + 1]
        high = order[span - 1 :]
        gap = groups.mean[high] - groups.mean[low]
        t = gap / np.sqrt(gap_variance[low, high])
        if test == "lsd":
            span_p = 2 * stdtr(df, -t)
        elif test == "tukey":
            span_p = 1 - studentized_range_cdf(t * np.sqrt(2), count, df)
        else:
            # Duncan tests a range at the level 1 − (1 − α)^(span − 1), with the harmonic mean of the sizes.
            q = gap / np.sqrt(mean_variance)
            span_p = 1 - studentized_range_cdf(q, span, df) ** (1 / (span - 1))
            # No two means differ if they lie within a range that does not.
            span_p = np.maximum.reduce([span_p, np.r_[wider_p, 0], np.r_[0, wider_p]])
            wider_p = span_p
        p[low, high] = span_p
        p[high, low] = span_p
    return p


def letters(differ: Bools, order: Ints) -> list[str]:
    """Each level's letters. Two levels share one exactly if they do not differ, and the first of `order` gets `a`."""
    marks = [""] * len(order)
    for index, members in enumerate(_alike_sets(~differ[np.ix_(order, order)])):
        lap, letter = divmod(index, len(ascii_letters))  # after Z comes a1
        for member in members:
            marks[order[member]] += f"{ascii_letters[letter]}{lap or ''}"
    return marks


def _alike_sets(alike: Bools) -> list[list[int]]:
    """Sets of levels that are all alike, such that each pair that is alike lies in one of them."""
    covered = np.zeros_like(alike)
    sets = []
    for first, second in zip(*np.nonzero(np.triu(alike)), strict=True):
        if covered[first, second]:
            continue
        members = [first, second]
        may_join = alike[first] & alike[second]
        # Growing towards the later levels first gives the usual unbroken runs of letters.
        for other in np.roll(np.arange(len(alike)), -first):
            if may_join[other]:
                members.append(other)
                may_join = may_join & alike[other]
        covered[np.ix_(members, members)] = True
        sets.append(sorted(set(members)))
    return sorted(sets)
