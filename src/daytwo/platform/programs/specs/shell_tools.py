"""What a pod's shell can run."""

from daytwo.platform.programs.spec import Spec

SPECS = (
    Spec(name="bash", pin="bash 5.*"),
    Spec(name="cat", pin="coreutils 9.*"),
    Spec(name="find", pin="findutils 4.*"),
    Spec(name="grep", pin="grep 3.*"),
    Spec(name="sed", pin="sed 4.*"),
    Spec(name="gawk", pin="gawk 5.*"),
    Spec(name="ps", pin="procps-ng 4.*"),
    Spec(name="curl", pin="curl 8.*"),
    Spec(name="tar", pin="tar 1.*"),
    Spec(name="gzip", pin="gzip 1.*"),
    Spec(name="jq", pin="jq 1.*"),
    Spec(name="which", pin="which 2.*"),
    Spec(name="adig", pin="c-ares 1.*", asks_version=("-h",)),
)
"""A pod gets every program of these packages."""
STORE_CLIENTS = ("psql", "pg_isready", "valkey-cli", "redis-cli")
OTHER_NAMES = {"sh": "bash", "awk": "gawk", "dig": "adig"}
