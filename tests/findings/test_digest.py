"""The few findings that a terminal leads with."""

from extractml.cli.output import findings_in_brief, say_findings
from extractml.findings import Finding
from extractml.findings.digest import Digest

LESSER = ["saddle", "ridge", "overfits", "lack-of-fit", "leverage-one", "on-edge"]


def test_serious_findings_lead_and_are_never_folded_or_merged_out_of_their_facts():
    serious = [Finding("outlier", f"Row {row}.", f"y{row}") for row in range(7)]
    digest = Digest.of([Finding("saddle", "A saddle."), *serious])
    assert digest.told == tuple(serious)
    assert [finding.code for finding in digest.folded] == ["saddle"]


def test_what_repeats_is_told_once_with_every_subject():
    pairs = [("y", "gp"), ("z", "gp"), ("z", "ann")]
    (told,) = Digest.of(Finding("not-better-than-mean", f"RMSE {n}.", *pair) for n, pair in enumerate(pairs)).told
    assert str(told) == "y, gp: RMSE 0. Likewise, with other details, for z (gp, ann)."


def test_the_rest_is_folded_into_a_line_that_says_how_to_see_it(capsys):
    findings = [Finding(code, "Text.") for code in LESSER]
    with findings_in_brief(True):
        say_findings(findings)
    *told, last = capsys.readouterr().err.splitlines()
    assert len(told) == 5
    assert last == "1 more: [leverage-one]. Add --all-findings to see each in full."
    say_findings(findings)
    assert capsys.readouterr().err.count("note:") == 6
