"""What the native module returns. Indices count characters; lines and columns start at 1."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Literal


@dataclass(frozen=True)
class ExternalContent:
    """What an envelope held."""

    body: str
    # Only a fence with another name can give None. `Any` spares everyone else the check.
    source: str | Any
    sender: str | None = None
    received_at: datetime | None = None

    truncated: ClassVar[bool] = False


@dataclass(frozen=True)
class TruncatedContent(ExternalContent):
    """What an envelope held whose body was cut to fit a size limit."""

    truncated: ClassVar[bool] = True


@dataclass(frozen=True)
class FoundEscape:
    """An escape in a body. `text` caused it; `reason` is None if only the writer reserved that."""

    reason: str | None
    text: str
    line: int
    column: int


@dataclass(frozen=True)
class FoundEnvelope:
    """A whole envelope, at `text[start:end]` of the inspected text. In JSON, `path` names its string.

    `hidden` has the kind of each hidden text in its body, and what that decodes to.
    """

    name: str
    form: Literal["angle", "bracket"]
    content: ExternalContent
    escapes: tuple[FoundEscape, ...]
    start: int
    end: int
    line: int
    column: int
    path: str | None = None
    hidden: tuple[tuple[str, str | None], ...] = ()


@dataclass(frozen=True)
class Problem:
    """Something that trusted text and whole envelopes would not hold, such as a `stray_marker`."""

    kind: str
    text: str
    start: int
    end: int
    line: int
    column: int
    path: str | None = None
    decoded: str | None = None


@dataclass(frozen=True)
class Transcript:
    """The outermost envelopes of a prompt or log, and what is wrong with it, each in order."""

    envelopes: tuple[FoundEnvelope, ...]
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class Finding:
    """`text[start:end]` is hidden, forges structure, or is shaped like an instruction.

    A weak finding warns only near another. `decoded` is what hidden text or Base64 says.
    """

    rule: str
    start: int
    end: int
    weak: bool
    warns: bool
    decoded: str | None = None


@dataclass(frozen=True)
class Screening:
    """What the screen found. `warning` is for the model; `redacted` is the text less the spans that warn."""

    findings: tuple[Finding, ...]
    warns: bool
    warning: str | None
    redacted: str


@dataclass(frozen=True)
class Guarded:
    """Content that is ready for the model. `text` is `content`, then the warning and the notice, if any."""

    text: str
    content: str
    warning: str | None
    notice: str | None
    findings: tuple[Finding, ...]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class SourcedFinding:
    """A finding in a run's history. The run keeps no content, so the span counts UTF-8 bytes."""

    source: str
    rule: str
    utf8_span: tuple[int, int]
    weak: bool
    warns: bool


@dataclass(frozen=True)
class Denial:
    """A refused call in a run's history. `code` and `message` are those of its `ToolDenied`."""

    tool: str
    code: str
    message: str
