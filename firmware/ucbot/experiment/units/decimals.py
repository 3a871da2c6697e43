"""Numbers of six significant digits, each held as one whole number: its code.

A number is `digits` times ten to the power `exponent`, with `digits` from 100000 to 999999. The
code counts such numbers outwards from 0, so codes are in the same order as their numbers, and the
code of -x is minus that of x. Arithmetic is done in ticks: whole numbers of some power of ten.
"""

FINEST = -104  # the exponent of 1e-99, the least number above 0
_COARSEST = 94  # and that of 9.99999e99, the greatest
_LEAST_DIGITS = 100_000
_PER_DECADE = 900_000


def encode(number: "int | float") -> int:
    """The code of the nearest number of six digits. Raises OverflowError if there is none."""
    if isinstance(number, int):
        return from_ticks(number, 0)
    if number - number != 0:  # infinite, or not a number
        raise OverflowError
    digits, exponent = ("%.5e" % number).split("e")
    return from_ticks(int(digits.replace(".", "")), int(exponent) - 5)


def decode(code: int) -> float:
    """The same float as typing the number would give."""
    return float(text(code))


def text(code: int) -> str:
    """The number as a person would type it, such as 0.46 or 1200."""
    if code <= 0:
        return "-" + text(-code) if code else "0"
    digits, exponent = split(code)
    figures = str(digits).rstrip("0")
    before_point = 6 + exponent
    if not -4 < before_point < 13:
        return "%se%d" % ((figures[0] + "." + figures[1:]).rstrip("."), before_point - 1)
    if before_point <= 0:
        return "0." + "0" * -before_point + figures
    if before_point >= len(figures):
        return figures + "0" * (before_point - len(figures))
    return figures[:before_point] + "." + figures[before_point:]


def split(code: int) -> "tuple[int, int]":
    """The digits, with the number's sign, and the exponent."""
    if not code:
        return 0, FINEST
    decades, rest = divmod(abs(code) - 1, _PER_DECADE)
    digits = _LEAST_DIGITS + rest
    return digits if code > 0 else -digits, FINEST + decades


def to_ticks(code: int, unit: int) -> int:
    """The number in ticks of 10**unit, rounded down."""
    digits, exponent = split(code)
    if exponent >= unit:
        return digits * 10 ** (exponent - unit)
    return digits // 10 ** (unit - exponent) if digits else 0


def from_ticks(ticks: int, unit: int) -> int:
    """The code nearest to `ticks` times 10**unit."""
    if ticks <= 0:
        return -from_ticks(-ticks, unit) if ticks else 0
    spare = len(str(ticks)) - 6
    digits = (ticks + 10**spare // 2) // 10**spare if spare > 0 else ticks * 10**-spare
    exponent = unit + spare
    if exponent > _COARSEST:
        raise OverflowError
    if exponent < FINEST:
        return 0
    # Digits that have been rounded up to a million give the first code of the next decade.
    return (exponent - FINEST) * _PER_DECADE + digits - _LEAST_DIGITS + 1


def shared_unit(one: int, other: int) -> int:
    """A unit in which the larger of two numbers has nine digits."""
    _, exponent = split(max(abs(one), abs(other)))
    return exponent - 3


def between(start: int, end: int, part: int, whole: int) -> int:
    """The code of the number that lies `part` / `whole` of the way from one to another."""
    unit = shared_unit(start, end)
    first = to_ticks(start, unit)
    last = to_ticks(end, unit)
    return from_ticks(first + (last - first) * part // whole, unit)
