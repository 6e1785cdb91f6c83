"""How large a rule file may make things. The limits keep a stranger's file harmless."""

from logic_puzzles.core.errors import Place, PuzzleError

RULE_FILE_BYTES = 1_000_000
DATA_FILE_BYTES = 50_000_000
NESTING = 100
DIGITS = 1_000
ITEMS = 1_000_000
MOVES = 200_000
VARIABLES = 100_000
WORK = 6_000_000


def exceeded(what: str, limit: int, place: Place | None) -> PuzzleError:
    return PuzzleError(f"this passes the limit on {what}, which is {limit:,}", place)
