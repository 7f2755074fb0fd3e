"""The stored runs of each released format."""

import tarfile
from pathlib import Path

from daytwo.record.base import FORMAT_VERSION

FORMATS = range(1, FORMAT_VERSION + 1)


def unpack(version, place):
    with tarfile.open(Path(__file__).parent / "samples" / f"format-{version}.tar.xz") as archive:
        # Python before 3.11.4, as on Debian 12, has no filters.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(place)
    return place
