"""Times the collection of garbage, so that a board's heap keeps large gaps.

On CPython, which has no `gc.threshold`, these do nothing.
"""

import gc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ON_BOARD = hasattr(gc, "threshold")
_EARLY_BYTES = gc.mem_free() // 8 if ON_BOARD else 0


def collect_early(after_bytes: int = _EARLY_BYTES) -> int:
    """Collect garbage each time that so many bytes have been taken. Gives the figure it replaces.

    In a heap that is left to fill, what lives on is scattered, and leaves no large gap.
    """
    if not ON_BOARD:
        return after_bytes
    before = gc.threshold()
    gc.threshold(after_bytes)
    return before


def collect_and_hold_off() -> None:
    """Collect garbage now, and then not until the heap is full, so that no move is paused."""
    if ON_BOARD:
        gc.collect()
        gc.threshold(-1)


def release(settings: "dict[str, Any]") -> None:
    """Free outdated settings now. A function that has used them would keep them until it ends."""
    if ON_BOARD:
        settings.clear()
