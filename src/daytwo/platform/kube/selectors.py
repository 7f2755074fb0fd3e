"""Label selectors, which the grader reads too."""

from daytwo.label_selectors import parsed, selects

__all__ = ["parsed", "selects"]
