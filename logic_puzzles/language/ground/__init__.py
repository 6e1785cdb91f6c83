"""Grounding: from a checked rule file and its parameters to the ground puzzle.

The `interpreter` evaluates expressions on a state that is not known, and `statements` runs the
bodies of moves on it, with `forks` and `loops`. What is constant is left to `language.plain`. See
`kinds` for the values, `context` for what is undefined, and `domains` for how variables are
encoded. `grounder` goes through the lines of the file, and `source` is the way back to them.
"""
