"""A tiered just-in-time compiler: a search loop starts in the interpreter, and carries on in
machine code once it takes long.

A *kernel* is a plain function `loop(data, fuel) -> int`, written once for both tiers.

- `data` is a NamedTuple. Its fields are `int`s, buffers (`I8`, `I16`, `I32`, `I64`), the records of
  `jit.records` (`Struct`, `Records`, `Overlay`), `Routine`s, and other such tuples.
- All that changes lives in the buffers and records. The kernel does about `fuel` units of work,
  each of them microseconds at most, and returns `MORE` to be called again, or a code of its own.
  So limits and Ctrl-C are seen between calls, and the next call may be in the other tier.

A kernel, and each function that it calls, keeps to this subset of Python. The compiler refuses
anything else, and names the line.

- Parameters and results are annotated, with the types above, `bool`, `float`, `None`, or a
  `tuple[...]` of them. A local variable keeps the type of its first value.
- Statements: assignment (to names, items, fields and tuples of them; also `+=` and the like), `if`,
  `while`, `for ... in range(...)`, `break`, `continue`, `return`, `pass` and calls.
- Expressions: `+ - * / // % & | ^ ~ << >>`, comparisons, `and`, `or`, `not`, `a if c else b`,
  `min`, `max`, `abs`, `int`, `bool`, `float`, numbers that the module or a class names, items of
  buffers, fields, tuples, and calls with positional arguments.

The programmer keeps three promises that machine code does not check: an index is within its
buffer and not negative, a shift is by 0 to 63, and an integer that is stored, compared or divided
fits its type. Bits that pass the 64th on the way may be masked off again.
"""

from logic_puzzles.jit.memory import I8, I16, I32, I64, Memory
from logic_puzzles.jit.primitives import (
    Routine,
    atomic_load,
    bit_count,
    compare_and_swap,
    fetch_add,
    fetch_or,
    highest_bit,
    lowest_bit,
    mix,
    prefetch,
)
from logic_puzzles.jit.records import Field, Overlay, Records, Struct
from logic_puzzles.jit.tiers import MORE, Machine, work_time
from logic_puzzles.jit.variants import without

__all__ = [
    "I8",
    "I16",
    "I32",
    "I64",
    "MORE",
    "Field",
    "Machine",
    "Memory",
    "Overlay",
    "Records",
    "Routine",
    "Struct",
    "atomic_load",
    "bit_count",
    "compare_and_swap",
    "fetch_add",
    "fetch_or",
    "highest_bit",
    "lowest_bit",
    "mix",
    "prefetch",
    "without",
    "work_time",
]
