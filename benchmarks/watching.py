"""Runs Python as if in a Unix terminal, and notes its time, its memory and how long it shows nothing."""

import os
import pty
import select
import subprocess
import sys
import time
from dataclasses import dataclass

import psutil

_SECONDS_BETWEEN_LOOKS = 0.05


@dataclass(frozen=True)
class Watched:
    seconds: float
    megabytes: float  # at the peak, with its workers'
    silence: float  # the most seconds for which the terminal showed no sign of work
    failure: str  # empty if it succeeded


def watched(*arguments: object, patience: float = 600) -> Watched:
    """Runs Python with these arguments, and stops it after `patience` seconds."""
    screen, terminal = pty.openpty()
    start = time.perf_counter()
    process = psutil.Popen(
        [sys.executable, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"},
    )
    last_sign = start
    last_look = start
    silence = 0.0
    peak = 0
    shown = b""
    while process.poll() is None:
        has_news = select.select([screen], [], [], 0.005)[0]
        now = time.perf_counter()
        silence = max(silence, now - last_sign)
        if has_news:
            shown = shown[-400:] + os.read(screen, 65536)
            last_sign = now
        if now - last_look > _SECONDS_BETWEEN_LOOKS:
            peak = max(peak, _resident_bytes(process))
            last_look = now
        if now - start > patience:
            process.kill()
            process.wait()
            shown = b"stopped unfinished"
    seconds = time.perf_counter() - start
    os.close(screen)
    os.close(terminal)
    failure = ""
    if process.returncode:
        failure = " ".join(shown.decode(errors="replace").split())[-200:] or f"status {process.returncode}"
    return Watched(seconds, peak / 1e6, silence, failure)


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return sum(part.memory_info().rss for part in (process, *process.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0
