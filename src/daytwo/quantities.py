"""Kubernetes' quantities, such as 250m and 128Mi."""

import re

_QUANTITY = re.compile(r"([+-]?[\d.]+(?:[eE][+-]?\d+)?)([a-zA-Z]{0,2})")
_LARGEST = 1e100
"""Kubernetes takes any exponent, and infinity is no number of bytes."""
_FACTORS = {
    "": 1.0,
    "n": 1e-9,
    "u": 1e-6,
    "m": 1e-3,
    **{letter: 1000.0**power for power, letter in enumerate("kMGTPE", 1)},
    **{f"{letter}i": 1024.0**power for power, letter in enumerate("KMGTPE", 1)},
}


def amount(quantity: object) -> float:
    """In cores or bytes. Raises ValueError."""
    found = _QUANTITY.fullmatch(str(quantity))
    if not found or found[2] not in _FACTORS:
        raise ValueError(f"{quantity!r} is no quantity; write it as 250m or 128Mi")
    return min(float(found[1]) * _FACTORS[found[2]], _LARGEST)
