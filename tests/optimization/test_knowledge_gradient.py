"""The knowledge gradient against its closed form for two normal alternatives."""

import numpy as np
import pytest
from scipy import stats

from extractml.optimization.knowledge_gradient import KnowledgeGradient


def gradient(shift):
    """Two independent alternatives with an SD of 1, which lie 0.3 apart and are measured with a variance of 0.5."""
    rng = np.random.default_rng(0)
    draws = rng.normal([0.3, 0], 1, (40_000, 2))
    return KnowledgeGradient(draws, draws[None], np.full((1, 2), 0.5), np.array([shift]), np.zeros(0, int), 2, rng)


def exact(sd):
    """E max(0.3 + sd z, 0) - 0.3"""
    return sd * stats.norm.pdf(0.3 / sd) - 0.3 * stats.norm.sf(0.3 / sd)


@pytest.mark.parametrize("shift", [0, 4])
def test_a_shift_spoils_a_lone_row_but_not_a_comparison(shift):
    assert gradient(shift).of_one_more([]) == pytest.approx([exact(1 / np.sqrt(1.5 + shift))] * 2, rel=0.15)
    assert gradient(shift).of_batch([0, 1]) == pytest.approx(exact(2 / np.sqrt(3)), rel=0.15)
