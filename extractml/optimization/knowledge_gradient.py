"""The knowledge gradient: how much better the final choice of conditions is expected to be after a batch of rows.

A row's worth is not its own result, but what it teaches about which of the probable optima is the best. Everything is
worked out from joint draws of the surfaces. After measurements y, the expected utilities u move by
Cov(u, y) Var(y)⁻¹ (y - E y), and the gradient is the expected rise of the highest one (Frazier, Powell and Dayanik,
2009). A batch's rows share an unknown shift, so it prefers rows whose differences are telling.
"""

import numpy as np

from extractml.arrays import Floats, Ints

_MOST_RIVALS = 64  # probable optima among which the final choice is made
_OUTCOMES = 48  # simulated results of a batch; each is also taken with its signs turned
_PART_WAY = 0.5  # optima of surfaces that are only this far from the expected one are rivals too
_LEAST_VARIANCE = 1e-12  # in squared ramps: keeps exact data from making a matrix singular


class KnowledgeGradient:
    """Values rows at given points.

    Args:
        utility: Draws of how good each point is, (draws, points).
        responses: The same draws of each measured response, in ramps, (responses, draws, points).
        noise: The variance of one row's own error, (responses, points).
        shift: The variance of a batch's shift, (responses,).
        pending: The points at which rows are already planned, in an earlier batch.
        count: The most rows that the batch will have.
        rng: Decides the simulated results.
    """

    def __init__(
        self,
        utility: Floats,
        responses: Floats,
        noise: Floats,
        shift: Floats,
        pending: Ints,
        count: int,
        rng: np.random.Generator,
    ) -> None:
        expected = utility.mean(axis=0)
        rivals = _rivals(utility, rng)
        deviations = responses - responses.mean(axis=1, keepdims=True)
        self._expected = expected[rivals] - expected.max()
        self._with_rivals = (utility - expected)[:, rivals].T @ deviations / len(utility)  # (responses, rivals, points)
        self._deviations = deviations / np.sqrt(len(utility))
        self._noise = noise + _LEAST_VARIANCE
        self._shift = shift[:, None, None]
        self._variances = np.square(self._deviations).sum(axis=1) + self._noise + shift[:, None]
        self._pending = pending
        self._scores = _normal_scores(len(responses), len(pending) + max(count, 1), rng)

    def of_batch(self, batch: list[int]) -> float:
        """The gain from a whole batch, beyond that from the pending rows."""
        before, _, _ = self._after([])
        after, _, _ = self._after(batch)
        return max(float(after.max(axis=1).mean() - before.max(axis=1).mean()), 0.0)

    def of_one_more(self, batch: list[int]) -> Floats:
        """The gain from adding a row at each point to a batch."""
        expected, with_rivals, variances = self._after(batch)
        moves = (with_rivals / np.sqrt(variances)[:, None]).astype(np.float32)
        scores = self._scores[:, :, len(self._pending) + len(batch)].T.astype(np.float32)  # (outcomes, responses)
        highest = np.full((len(scores), variances.shape[1]), -np.inf, np.float32)
        # One rival at a time, so that the work stays in the processor's cache.
        for rival, its_expected in enumerate(expected.T.astype(np.float32)):
            moved = np.dot(scores, moves[:, rival])
            moved += its_expected[:, None]
            np.maximum(highest, moved, out=highest)
        return highest.mean(axis=0, dtype=float) - expected.max(axis=1).mean()

    def _after(self, batch: list[int]) -> tuple[Floats, Floats, Floats]:
        """What will be known once the pending rows and the batch are measured.

        Returns:
            The rivals' expected utilities under each simulated result, (outcomes, rivals). And for one more row of
            the batch at each point, its covariances with the rivals and its variances.
        """
        planned = np.array([*self._pending, *batch], int)
        in_batch = np.arange(len(planned)) >= len(self._pending)
        with_points = self._deviations[:, :, planned].mT @ self._deviations
        among_planned = with_points[:, :, planned] + self._shift * (in_batch[:, None] == in_batch)
        among_planned += self._noise[:, planned, None] * np.eye(len(planned))
        root = np.linalg.cholesky(among_planned)
        whitening = np.linalg.inv(root)
        points = whitening @ (with_points + self._shift * in_batch[:, None])
        rivals = whitening @ self._with_rivals[:, :, planned].mT
        expected = self._expected + (self._scores[:, :, : len(planned)] @ rivals).sum(axis=0)
        variances = np.maximum(self._variances - np.square(points).sum(axis=1), self._noise)
        return expected, self._with_rivals - rivals.mT @ points, variances


def _rivals(utility: Floats, rng: np.random.Generator) -> Ints:
    """The point that is expected to be best, and some that are best in a draw."""
    expected = utility.mean(axis=0)
    part_way = expected + _PART_WAY * (utility - expected)
    winners = rng.permutation(np.concatenate([utility.argmax(axis=1), part_way.argmax(axis=1)]))
    return np.array(list(dict.fromkeys([expected.argmax(), *winners]))[:_MOST_RIVALS])


def _normal_scores(responses: int, rows: int, rng: np.random.Generator) -> Floats:
    """Standard normal scores, (responses, outcomes, rows), freed of chance correlations where there is room."""
    scores = rng.standard_normal((_OUTCOMES, responses * rows))
    if scores.shape[1] <= _OUTCOMES:
        scores = np.linalg.qr(scores).Q * np.sqrt(_OUTCOMES)
    return np.vstack([scores, -scores]).reshape(-1, responses, rows).transpose(1, 0, 2)
