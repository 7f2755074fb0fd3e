"""The key that this machine seals its records with."""

import functools
import os
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from daytwo.errors import UsageError
from daytwo.record.seal import SigningKey

KEY_VARIABLE = "DAYTWO_SIGNING_KEY"


def key_path() -> Path:
    if chosen := os.environ.get(KEY_VARIABLE):
        return Path(chosen).absolute()
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(state, "daytwo", "signing.key")


@functools.cache
def _key_at(path: Path) -> SigningKey:
    try:
        return SigningKey.load_or_create(path)
    except UsageError:
        if os.environ.get(KEY_VARIABLE) or os.path.exists(path):
            raise
        return SigningKey(Ed25519PrivateKey.generate())


def signing_key() -> SigningKey:
    """With a read-only home, a key that lasts as long as this process."""
    return _key_at(key_path())


def key_note() -> str | None:
    """What the user should know about the key. Raises if it cannot be used, so call it before any work."""
    signing_key()
    if os.path.exists(key_path()):
        return None
    return f"{key_path()} cannot be written, so each run gets a new key. Set {KEY_VARIABLE} to keep one."
