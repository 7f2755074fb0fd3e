"""Changes to a company's repository. Each is worked out against the files as they are when it is made."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from daytwo.apps.company.model import Company, Service
from daytwo.apps.company.rendering import with_imports
from daytwo.apps.company.repository import flags_file
from daytwo.platform.delivery.builds import VERSION_FILE

Edit = Callable[[dict[str, str]], None]
Sought = str | re.Pattern[str]
"""Text that must occur once, or a pattern, of which the first match counts."""


@dataclass
class Change:
    """A commit. Its id is known once the world has booted."""

    subject: str
    author: str
    edits: tuple[Edit, ...]
    days_ago: float = 0
    service: str = ""
    id: str = ""
    body: str = ""
    is_prose: bool = False

    @property
    def message(self) -> str:
        return f"{self.subject}\n\n{self.body}".strip()


def text(path: str, old: Sought, new: str) -> Edit:
    """After a pattern, `new` may refer to its groups."""

    def edit(files: dict[str, str]) -> None:
        held = files[path]
        found = held.count(old) if isinstance(old, str) else int(bool(old.search(held)))
        if found != 1:
            raise ValueError(f"{old!r} occurs {found} times in {path}, not once")
        files[path] = held.replace(old, new) if isinstance(old, str) else old.sub(new, held, count=1)

    return edit


def file(path: str, content: str) -> Edit:
    return lambda files: files.update({path: content})


def appended(path: str, content: str) -> Edit:
    return lambda files: files.update({path: files.get(path, "") + content})


def code(service: Service, old: Sought, new: str) -> Edit:
    """A commit that changes a service's source also releases it."""
    return text(service.source, old, new)


def manifest(service: Service, old: Sought, new: str) -> Edit:
    return text(service.manifest, old, new)


def setting(service: Service, name: str, value: object) -> Edit:
    """Gives an environment variable this value, whether it had one or not."""

    def edit(files: dict[str, str]) -> None:
        held, plain = files[service.manifest], str(value).replace("\\", "\\\\")
        if re.search(rf"- name: {name}\n", held):
            manifest(service, re.compile(rf"(- name: {name}\n +)value.*"), rf'\1value: "{plain}"')(files)
        else:
            added = rf'\1env:\n\1  - name: {name}\n\1    value: "{plain}"\n'
            manifest(service, re.compile(r"( +)env:\n"), added)(files)

    return edit


def flag(company: Company, name: str, variant: str) -> Edit:
    chosen = re.compile(rf'("{name}": \{{.*?"defaultVariant": )"[^"]*"', re.DOTALL)
    return text(flags_file(company), chosen, rf'\1"{variant}"')


def _release(service: Service, files: dict[str, str]) -> None:
    path = f"{service.folder}/{VERSION_FILE}"
    major, minor, patch = files[path].strip().split(".")
    files[path] = f"{major}.{minor}.{int(patch) + 1}\n"
    files[service.source] = with_imports(files[service.source], service.style.framework)
    manifest(service, re.compile(rf"(image: \S+/{service.name}:)\S+"), rf"\g<1>{files[path].strip()}")(files)


def applied(company: Company, edits: Iterable[Edit], before: Mapping[str, str]) -> dict[str, str]:
    """The files that they change, as they leave them."""
    files = dict(before)
    for edit in edits:
        edit(files)
    for service in company.services:
        if files[service.source] != before[service.source]:
            _release(service, files)
    return {path: content for path, content in files.items() if before.get(path) != content}
