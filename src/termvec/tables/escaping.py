"""Keeping users' text inert where it is shown."""

import re

# Control characters other than tab and line feed, the marks that reorder a line, and bytes that were not text.
_ACTS_ON_TERMINAL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with whatever a terminal would act on spelled out, as in `\\x1b`."""
    return _ACTS_ON_TERMINAL.sub(lambda found: ascii(found[0])[1:-1], text)
