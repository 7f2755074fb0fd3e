"""Signs an episode's folder, and finds what has changed in it since."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import ValidationError

from daytwo.errors import UsageError
from daytwo.record.audit import mismatches
from daytwo.record.base import FORMAT_VERSION, Stored
from daytwo.record.chain import broken_link, fingerprint, first_difference, ledger_lines
from daytwo.record.folder import EPISODES, LEDGER, RUN, SEAL, DamagedRecordError, read_record
from daytwo.record.ledger import GENESIS, line_hash

CHANGED_RUN = f"{RUN} was changed"


class Seal(Stored):
    format_version: int = FORMAT_VERSION
    public_key: str
    ledger_head: str
    """The hash of the ledger's last line, which the chain ties to every line before it."""
    entries: list[str]
    """A fingerprint of each line, to name the first that differs."""
    files: dict[str, str]
    run: str | None = None
    """The digest of the run's `run.json`."""


class SigningKey:
    def __init__(self, private: Ed25519PrivateKey) -> None:
        self._private = private
        self.public = private.public_key().public_bytes_raw().hex()

    @classmethod
    def load_or_create(cls, path: Path) -> Self:
        """The key in this PEM file. Of two first runs at once, both get the key that one of them made."""
        try:
            if not path.exists():
                _create_key(path)
            private = serialization.load_pem_private_key(path.read_bytes(), password=None)
        except OSError as error:
            raise UsageError(f"the signing key {path} cannot be used: {error.strerror}.") from error
        except (ValueError, TypeError, UnsupportedAlgorithm):
            private = None
        if not isinstance(private, Ed25519PrivateKey):
            raise UsageError(f"{path} is not an Ed25519 key in plain PEM. Move it away to get a new one.")
        return cls(private)

    def sign(self, message: bytes) -> str:
        return self._private.sign(message).hex()


def _create_key(path: Path) -> None:
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft, suppress(FileExistsError):
        draft.write(pem)
        os.link(draft.name, path)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _canonical(content: dict[str, Any]) -> bytes:
    """The one spelling of a seal, so that no byte of the file is free to change."""
    return (json.dumps(content, sort_keys=True, indent=1) + "\n").encode()


def _files(folder: Path) -> dict[str, Path]:
    paths = (path for path in sorted(folder.rglob("*")) if not path.is_dir() and path != folder / SEAL)
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _run_digest(folder: Path) -> str | None:
    parent = folder.resolve().parent
    header = parent.parent / RUN
    return file_digest(header) if parent.name == EPISODES and header.is_file() else None


def seal(folder: Path, key: SigningKey) -> None:
    """Covers every file in the folder. Call it last."""
    lines = ledger_lines(folder / LEDGER)
    content = Seal(
        public_key=key.public,
        ledger_head=line_hash(lines[-1]) if lines else GENESIS,
        entries=[fingerprint(line) for line in lines],
        files={name: file_digest(path) for name, path in _files(folder).items() if path.is_file()},
        run=_run_digest(folder),
    ).model_dump()
    draft = folder / f".{SEAL}.{os.getpid()}"
    try:
        draft.write_bytes(_canonical({**content, "signature": key.sign(_canonical(content))}))
        draft.replace(folder / SEAL)
    finally:
        draft.unlink(missing_ok=True)


def read_seal(folder: Path) -> Seal:
    """The seal, if its signature holds."""
    if not (folder / SEAL).is_file():
        raise DamagedRecordError(f"{SEAL} is missing: it was removed, or the episode did not finish")
    try:
        stored = (folder / SEAL).read_bytes()
        content = json.loads(stored)
        signature = bytes.fromhex(content.pop("signature"))
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(content["public_key"])).verify(
            signature, _canonical(content)
        )
        if stored != _canonical({**content, "signature": signature.hex()}):
            raise DamagedRecordError(f"{SEAL} was changed: it is not laid out as it was written")
        return Seal.model_validate(content)
    except OSError as error:
        raise DamagedRecordError(f"{SEAL} cannot be read: {error.strerror}") from error
    except InvalidSignature as error:
        raise DamagedRecordError(f"{SEAL} was changed: its signature does not hold") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, ValidationError) as error:
        raise DamagedRecordError(f"{SEAL} was changed: it cannot be read as a seal") from error


def alterations(folder: Path) -> list[str]:
    """A sentence for each way in which an episode's folder is not as it was signed."""
    try:
        return _changes(folder, read_seal(folder))
    except DamagedRecordError as error:
        return [str(error)]
    except OSError as error:
        return [f"{Path(error.filename or folder).name} cannot be read: {error.strerror}"]


def verify(folder: Path) -> list[str]:
    """Its alterations or, with none, where the record disagrees with itself. Empty when all is well."""
    try:
        return alterations(folder) or _inconsistencies(folder)
    except DamagedRecordError as error:
        return [str(error)]


def _changes(folder: Path, sealed: Seal) -> list[str]:
    present = _files(folder)
    problems = []
    for name, digest in sealed.files.items():
        if name not in present:
            problems.append(f"{name} was removed")
        elif not present[name].is_file() or file_digest(present[name]) != digest:
            where = first_difference(ledger_lines(present[name]), sealed.entries) if name == LEDGER else None
            problems.append(f"{name}: {where}" if where else f"{name} was changed")
    problems += [f"{name} was added" for name in present if name not in sealed.files]
    if sealed.run and _run_digest(folder) not in (None, sealed.run):
        problems.append(CHANGED_RUN)
    return problems


def _inconsistencies(folder: Path) -> list[str]:
    """What a valid signature cannot vouch for: that the record agreed with itself when it was sealed."""
    if link := broken_link(ledger_lines(folder / LEDGER)):
        return [f"{LEDGER}: {link}"]
    record = read_record(folder)
    return mismatches(record.entries, record.aftermath.audit) if record.aftermath else []
