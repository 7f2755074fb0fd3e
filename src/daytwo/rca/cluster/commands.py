"""What a pasted kubectl command line says about the output below it."""

import re
from dataclasses import dataclass

from daytwo.rca.cluster.objects import kind_named

# A prompt ends in one of these marks. `set -x` writes a plus, and some people paste no prompt at all.
_PROMPT = r"(?:[^\n\"]{0,120}?[$#%>\u276f»➜λ][^\n\"]{0,60}? |\++ )?"
_COMMAND = re.compile(rf"{_PROMPT}(?:sudo )?(?:microk8s[ .]|k3s )?(?:kubectl(?:\.exe)?|k|oc) +(\S.*)")
_VERB = re.compile(r"get|describe|logs|events|top|cluster-info|rollout|exec|version|config")
_TAKES_VALUE = re.compile(
    r"-[nolc]|--(?:namespace|output|selector|container|context|tail|since|sort-by|field-selector|kubeconfig)"
)
SHELL_PROMPT = re.compile(r"(?:[$\u276f]|[\w.-]+@[\w.-]+(?::[~/][^\s$#]*[$#]| [\w~.-]+ %))(?: |$)")


@dataclass(frozen=True)
class Command:
    verb: str = ""
    kind: str = ""
    namespace: str = ""
    subject: str = ""
    """The pod or workload whose log it prints."""
    is_whole: bool = True
    """It lists every object of its kind."""


def command_in(line: str) -> Command | None:
    found = _COMMAND.match(line) if len(line) < 1000 else None
    if not found:
        return None
    own, piped, _ = found[1].partition("|")
    words, options = [], {}
    arguments = iter(own.split())
    for word in arguments:
        if word.startswith("-"):
            name, has_value, value = word.partition("=")
            options[name] = next(arguments, "") if _TAKES_VALUE.fullmatch(name) and not has_value else value
        else:
            words.append(word.strip("'\""))
    verb, first, *names = [*words, "", ""]
    if not _VERB.fullmatch(verb):
        return None
    selector = options.get("-l") or options.get("--selector") or options.get("--field-selector") or ""
    return Command(
        verb,
        kind_named(first.partition("/")[0]) if verb in ("get", "describe") else "",
        (options.get("-n") or options.get("--namespace") or "").strip("'\""),
        (first or selector.rpartition("=")[2]).rpartition("/")[2] if verb == "logs" else "",
        not (piped or selector or any(names) or "/" in first),
    )
