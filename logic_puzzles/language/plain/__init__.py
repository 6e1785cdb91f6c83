"""The plain evaluator: what the rule text means when every variable has an ordinary value.

It is the reference for the grounder, so it shares none of the grounder's symbolic machinery.

- `puzzle` gives the start, the moves and the rules of a whole file.
- `evaluator` gives the value of any expression in it.
- `statements` makes closures of the body of a move.
- `expressions` compiles an expression to a Python function. `translation`, `comprehensions`,
  `operators` and `calls` choose its code, by the `shapes` of its values, and `writer` collects it.
- `arithmetic`, `comparison` and `indexing` are the *general operations*, which take any values.
  With the plain meanings in `language.builtins`, they define the language and raise its errors.
  Compiled code calls them, mostly through `runtime`, wherever it knows of nothing quicker.
"""
