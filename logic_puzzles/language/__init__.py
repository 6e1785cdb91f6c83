"""From the text of a rule file to a ground puzzle.

    text -> syntax (with layout and mistakes) -> check (with outline) -> rulefile -> ground

Grounding runs the file in the `interpreter`, on a state that is not known: see `kinds` for its
values and `context` for what is undefined. `parameters` reads what the caller gives, and `source`
is the way back from the puzzle to the file.
"""
