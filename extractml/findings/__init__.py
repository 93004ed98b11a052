"""What a statistician would point out, in plain words."""

from dataclasses import dataclass

SIGNIFICANT = 0.05  # the level of every test that the user does not set


@dataclass(frozen=True)
class Finding:
    """One thing to know about the data, a model or an answer.

    Attributes:
        code: Its kind, which scripts can rely on. `findings.catalogue` has the meaning of each.
        message: The sentence for this case.
        response: The response that it is about, or None for the whole study.
        model: The label of the model that it is about, or None for the data.
    """

    code: str
    message: str
    response: str | None = None
    model: str | None = None

    def __str__(self) -> str:
        subject = ", ".join(part for part in (self.response, self.model) if part)
        if subject:
            return f"{subject}: {self.message}"
        return self.message
