"""What a statistician would point out, in plain words."""

from dataclasses import dataclass

SIGNIFICANT = 0.05  # the level of every test that the user does not set


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    response: str | None = None
    model: str | None = None

    def __str__(self) -> str:
        subject = ", ".join(part for part in (self.response, self.model) if part)
        return f"{subject}: {self.message}" if subject else self.message
