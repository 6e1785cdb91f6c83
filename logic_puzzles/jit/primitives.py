"""What kernels need beyond Python's operators, each as plain Python beside its LLVM assembly."""

from array import array
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from logic_puzzles.jit.memory import I64

_MIXER = 0x61C8864680B583EB  # odd, and close to 2^64 over the golden ratio squared
_MASK = (1 << 64) - 1
_Function = TypeVar("_Function", bound=Callable[..., Any])

# The body of each primitive, in which `%name` is a parameter.
ASSEMBLY: dict[Callable[..., Any], str] = {}
DECLARATIONS = """
declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.cttz.i64(i64, i1)
declare i64 @llvm.ctlz.i64(i64, i1)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
"""


class Routine(Protocol):
    """Code made for one puzzle, which a kernel calls with two 64-bit buffers and three integers."""

    @property
    def compile_seconds(self) -> float:
        """Roughly how long its machine code takes to make."""

    @property
    def halt(self) -> "array[int] | None":
        """If one call may take long, a word that ends it: after -1, every result is void."""

    def __call__(self, a: I64, i: int, b: I64, j: int, k: int, /) -> int: ...

    def llvm(self) -> str:
        """The same function in LLVM's assembly, named `entry`."""


def _primitive(assembly: str) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        ASSEMBLY[function] = assembly
        return function

    return register


@_primitive(f"""
    %high = ashr i64 %seed, 29
    %both = xor i64 %seed, %word
    %folded = xor i64 %both, %high
    %product = mul i64 %folded, {_MIXER}
    %hash = lshr i64 %product, 1
    ret i64 %hash""")
def mix(seed: int, word: int) -> int:
    """Folds a word into a 63-bit hash, whose *high* bits are the good ones."""
    return ((seed ^ word ^ (seed >> 29)) * _MIXER & _MASK) >> 1


@_primitive("""
    %count = call i64 @llvm.ctpop.i64(i64 %word)
    ret i64 %count""")
def bit_count(word: int) -> int:
    return (word & _MASK).bit_count()


@_primitive("""
    %position = call i64 @llvm.cttz.i64(i64 %word, i1 0)
    ret i64 %position""")
def lowest_bit(word: int) -> int:
    """The position of the lowest set bit of a word that is not 0."""
    return (word & -word).bit_length() - 1


@_primitive("""
    %above = call i64 @llvm.ctlz.i64(i64 %word, i1 0)
    %position = sub i64 63, %above
    ret i64 %position""")
def highest_bit(word: int) -> int:
    """The position of the highest set bit of a word that is not 0."""
    return (word & _MASK).bit_length() - 1


@_primitive("""
    %item = getelementptr i64, ptr %buffer, i64 %index
    call void @llvm.prefetch.p0(ptr %item, i32 0, i32 3, i32 1)
    ret void""")
def prefetch(buffer: I64, index: int) -> None:
    """Asks the processor to have an item at hand soon."""


# Atomic operations, for buffers that several threads write. In the interpreter, the lanes of a
# kernel run one after another, so that plain Python is atomic enough.
_ITEM = "%item = getelementptr i64, ptr %buffer, i64 %index"


@_primitive(f"""{_ITEM}
    %value = load atomic i64, ptr %item acquire, align 8
    ret i64 %value""")
def atomic_load(buffer: I64, index: int) -> int:
    """An item. Whatever its writer had written before `compare_and_swap` is visible too."""
    return buffer[index]


@_primitive(f"""{_ITEM}
    %pair = cmpxchg ptr %item, i64 %expected, i64 %value acq_rel acquire
    %old = extractvalue {{ i64, i1 }} %pair, 0
    ret i64 %old""")
def compare_and_swap(buffer: I64, index: int, expected: int, value: int) -> int:
    """Sets an item if it is as expected, and returns what it was."""
    if (old := buffer[index]) == expected:
        buffer[index] = value
    return old


@_primitive(f"""{_ITEM}
    %old = atomicrmw add ptr %item, i64 %value monotonic
    ret i64 %old""")
def fetch_add(buffer: I64, index: int, value: int) -> int:
    """Adds to an item, and returns what it was."""
    old = buffer[index]
    buffer[index] = old + value
    return old


@_primitive(f"""{_ITEM}
    %old = atomicrmw or ptr %item, i64 %bits monotonic
    ret i64 %old""")
def fetch_or(buffer: I64, index: int, bits: int) -> int:
    """Sets some bits of an item, and returns what it was."""
    old = buffer[index]
    buffer[index] = old | bits
    return old


# The processor rounds a quotient towards zero, and Python rounds it down. They differ where the
# remainder is not 0 and its sign is not the divisor's.
_DIVISION = """
    %by_zero = icmp eq i64 %b, 0
    %dividend = select i1 %by_zero, i64 0, i64 %a
    %divisor = select i1 %by_zero, i64 1, i64 %b
    %truncated = sdiv i64 %dividend, %divisor
    %rest = srem i64 %dividend, %divisor
    %inexact = icmp ne i64 %rest, 0
    %signs = xor i64 %rest, %divisor
    %opposed = icmp slt i64 %signs, 0
    %too_high = and i1 %inexact, %opposed"""


@_primitive(f"""{_DIVISION}
    %down = sext i1 %too_high to i64
    %floor = add i64 %truncated, %down
    ret i64 %floor""")
def quotient(a: int, b: int) -> int:
    """The operator `//`, which in machine code gives 0 for a divisor of 0."""
    return b and a // b


@_primitive(f"""{_DIVISION}
    %up = select i1 %too_high, i64 %divisor, i64 0
    %modulus = add i64 %rest, %up
    ret i64 %modulus""")
def remainder(a: int, b: int) -> int:
    """The operator `%`, which in machine code gives 0 for a divisor of 0."""
    return b and a % b
