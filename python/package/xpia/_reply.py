"""The reply filter's report, and the streams that the adapters make with it."""

from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from ._native import Run


@dataclass(frozen=True)
class Defused:
    """Something in a reply that was turned into text. `target` may hold what was to be leaked."""

    kind: Literal["link", "image", "html", "unchecked"]
    target: str


OnDefused = Callable[[Defused], object] | None
# Some text, and the id of the message that it belongs to.
Piece = tuple[str, object]


class Cleaner:
    """Filters the messages of one turn as one text, with a blank line between them."""

    def __init__(self, run: Run, on_defused: OnDefused) -> None:
        self._filter, self._on_defused = run.reply_filter(), on_defused
        self._last: Piece | None = None
        self._reported = 0

    def stream(self, pieces: Iterable[Piece]) -> Iterator[str]:
        for piece in pieces:
            if shown := self._push(piece):
                yield shown
        if shown := self._report(self._filter.finish()):
            yield shown

    async def astream(self, pieces: AsyncIterable[Piece]) -> AsyncIterator[str]:
        async for piece in pieces:
            if shown := self._push(piece):
                yield shown
        if shown := self._report(self._filter.finish()):
            yield shown

    def _push(self, piece: Piece) -> str:
        text, message = piece
        if not text:
            return ""
        gap = "\n\n" if self._last and self._last[1] != message else ""
        self._last = piece
        return self._report(self._filter.push(gap + text))

    def _report(self, shown: str) -> str:
        if self._on_defused and (count := self._filter.defused_count) > self._reported:
            new, self._reported = self._filter.defused[self._reported :], count
            for defused in new:
                self._on_defused(defused)
        return shown
