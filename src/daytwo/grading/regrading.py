"""Compares a new scorecard with a stored one, and puts back one that is lost."""

import hashlib
from pathlib import Path

from daytwo.record import folder as files
from daytwo.record.scorecard import Scorecard
from daytwo.record.seal import read_seal


def differences(stored: Scorecard, new: Scorecard) -> list[str]:
    """The fields in which they differ."""
    was, now = stored.model_dump(mode="json"), new.model_dump(mode="json")
    return [field for field in now if was[field] != now[field]]


def put_back(folder: Path, card: Scorecard) -> bool:
    """Into a sealed folder, only a scorecard that is byte for byte the one that was signed."""
    try:
        if (folder / files.SEAL).exists():
            digest = hashlib.sha256(files.serialized(card).encode()).hexdigest()
            if read_seal(folder).files.get(files.SCORECARD) != digest:
                return False
        files.write(folder / files.SCORECARD, card)
    except (files.DamagedRecordError, OSError):
        return False
    return True
