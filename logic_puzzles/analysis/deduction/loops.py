"""What a person deduces from there being only one loop."""

from collections.abc import Iterable
from typing import NamedTuple

from logic_puzzles.analysis.deduction.candidates import Change, Changes, Domains
from logic_puzzles.analysis.deduction.formulas import Survey
from logic_puzzles.analysis.deduction.graphs import Board
from logic_puzzles.analysis.deduction.propagators import Propagator
from logic_puzzles.analysis.deduction.values import NO, OPEN, YES

_PRESENT = bytes(truth == YES for truth in range(256))


class _Lines(NamedTuple):
    """The lines that some links form."""

    links: int  # a byte for each link, which is 1 if it is present
    far_end: dict[int, int]  # for each end of a line that is not closed
    inner: int  # a bit set of the nodes that have two links
    closed: int
    closing: list[int]  # the links that join the two ends of a line


class OneLoop(Propagator):
    """A line may not close while there are lines elsewhere, and once it has, there are no others.

    What follows from the number of links at each node is left to other propagators.
    """

    is_global = True

    def __init__(self, board: Board) -> None:
        self._board, self.scope = board, tuple(sorted(board.scope))
        self._numbers = {link: number for number, link in enumerate(board.graph.links)}
        self._known = [_Lines(0, {}, 0, 0, [])]  # each has the links of the one before, and more

    def _lines(self, truths: bytes) -> _Lines | None:
        """It goes on from known lines, as most questions add few links. None at a branch."""
        present, known = int.from_bytes(truths.translate(_PRESENT), "little"), self._known
        while known[-1].links | present != present:
            known.pop()
        had, far_end, inner, closed, closing = known[-1]
        if had == present:
            return known[-1]
        new, far_end = (present ^ had).to_bytes(len(truths), "little"), far_end.copy()
        links, closing, number = self._board.graph.links, closing.copy(), -1
        while (number := new.find(1, number + 1)) >= 0:
            u, v = links[number]
            if inner & (1 << u | 1 << v):
                return None
            inner |= (u in far_end) << u | (v in far_end) << v
            a, b = far_end.pop(u, u), far_end.pop(v, v)
            if a == v:
                closed += 1
            else:
                far_end[a], far_end[b] = b, a
                if (link := self._numbers.get((a, b) if a < b else (b, a), number)) != number:
                    closing.append(link)
        closing = [i for i in closing if far_end.get(links[i][0]) == links[i][1]]
        known.append(_Lines(present, far_end, inner, closed, sorted(closing)))
        return known[-1]

    def narrow(self, domains: Domains) -> Changes:
        truths, survey = self._board.read_links(domains), Survey(domains)
        if (lines := self._lines(truths)) is None or not (YES in truths or OPEN in truths):
            return None
        closed, unclosed = lines.closed, len(lines.far_end) // 2
        if closed and closed + unclosed > 1:
            return None
        for i in range(len(truths)) if closed else lines.closing if unclosed > 1 else ():
            if truths[i] == OPEN:
                survey.record(self._board.links[i].imposed(survey, NO))
        return survey.changes()

    def suspects(self, domains: Domains) -> Iterable[Change]:
        """Closing the only line ends the puzzle, so it is plain to see whether it is too soon."""
        lines = self._lines(truths := self._board.read_links(domains))
        for i in lines.closing if lines else ():
            if truths[i] == OPEN:
                yield from self._board.links[i].imposed(Survey(domains), YES) or ()
