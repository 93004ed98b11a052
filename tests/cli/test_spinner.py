"""The sign of work on a terminal."""

import io
import sys
import threading
import time
from contextlib import redirect_stderr, redirect_stdout

import pytest

import extractml
from extractml.cli import spinner
from extractml.stages import counted, stage, stages_under_way


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def wait_for(self, text):
        for _ in range(5000):
            if text in self.getvalue():
                return
            time.sleep(0.002)
        pytest.fail(f"{text!r} was never shown")

    def screen(self):
        """What is left to be seen, once each carriage return has had its effect."""
        lines = []
        for line in self.getvalue().split("\n"):
            seen = ""
            for part in line.split("\r"):
                seen = part + seen[len(part) :]
            lines.append(seen.rstrip())
        return lines


def on_terminal(command, **arguments):
    terminal = Terminal()
    with redirect_stdout(terminal), redirect_stderr(terminal):
        spinner.with_spinner(command)(terminal=terminal, **arguments)
    return terminal


def test_stages_are_shown_by_name_and_leave_only_what_was_printed(monkeypatch):
    monkeypatch.setattr(spinner, "_SECONDS_BEFORE_SHOWING", 0.2)
    monkeypatch.setattr("extractml.stages._SECONDS_BEFORE_NAMING", 0)
    monkeypatch.setattr(spinner, "_SECONDS_BETWEEN_FRAMES", 0.002)

    def command(terminal, quiet):
        terminal.wait_for("Working")
        with stage("Reading the table"):
            terminal.wait_for("Reading the table")
            sys.stdout.write("a\n")
            for step in counted("Drawing", range(4)):
                terminal.wait_for(f"Drawing {'█' * 5 * step}{'░' * (20 - 5 * step)} {25 * step}%")
        sys.stderr.write("b\n")
        with stage("Saving"):
            terminal.wait_for("Saving")

    assert on_terminal(command, quiet=False).screen() == ["a", "b", ""]


@pytest.mark.parametrize("arguments", [{"quiet": True}, {}, {"quiet": False, "table": "-"}])
def test_no_spinner_if_quiet_or_while_a_table_is_typed(arguments, monkeypatch):
    monkeypatch.setattr(sys, "stdin", Terminal())
    before = set(threading.enumerate())
    started = []
    on_terminal(lambda **_: started.extend(set(threading.enumerate()) - before), **arguments)
    assert not started


def test_a_stage_ends_with_its_error():
    before = stages_under_way()
    with pytest.raises(ZeroDivisionError), stage("Dividing"):
        divmod(1, 0)
    assert set(stages_under_way()) <= set(before)


def test_the_callback_gets_the_count_of_the_stage(study, pomelo):
    calls = []

    def note(done, total):
        current = stages_under_way()[-1]
        calls.append((done, total))
        assert (current.name, current.done, current.total) == ("Fitting", done, total)

    extractml.fit(study(pomelo, models={"rsm": {"family": "rsm"}}), jobs=1, progress=note)
    assert calls[0][0] == 0 and calls[-1][0] == calls[-1][1] > 0
