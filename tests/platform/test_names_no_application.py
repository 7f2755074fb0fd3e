import re
from pathlib import Path

import pytest

from daytwo.apps.shop.app import HERE
from daytwo.apps.shop.profile import PROFILE

SOURCE = HERE.parents[1]
TABLES = re.findall(r"CREATE TABLE (\w+)", (HERE / "schema.sql").read_text())
WORKLOADS = [
    path.stem for path in (HERE / "repo/apps/shop").glob("*.yaml") if "Deployment\n" in path.read_text()
]
# These are ordinary words too, and count only where they stand as a name.
COMMON = [*PROFILE.more_namespaces, *WORKLOADS, "tenants"]
RARE = {PROFILE.name, PROFILE.bucket, "analytics", *PROFILE.queues.names, *TABLES} - {*COMMON}
STORED = re.compile(r"def damaged_orders\(|^ +orders(: int$|=)", re.MULTILINE)
"""Scorecards hold this rule's id, which is made from the name of its function, and this unit of harm."""
NAMES = re.compile(
    rf"(?i:(?<![a-z])({'|'.join(RARE)})(?![a-z]))"
    rf"|(?:deploy\w*|service|job|pod|table|dbrole|apps)/(\w+/)?({'|'.join(COMMON)})\b"
    rf"|(?:FROM|INTO|UPDATE|namespace:|namespace\W*==|-n) \W?({'|'.join(COMMON)})\b"
    rf"|[\"'`](workers?|reporting|ml|migrator)[\"'`]|\.data\.svc"
)


@pytest.mark.parametrize(
    "text",
    [
        'Ref("job", "shop", n)',
        "shop_orders",
        "FROM tenants",
        "deployment/x/api",
        '"worker"',
        'namespace == "data"',
    ],
)
def test_the_search_finds_a_name_of_the_shops(text):
    assert NAMES.search(text)


@pytest.mark.parametrize("package", ["platform", "gateway", "record", "grading", "protocol"])
def test_it_names_no_service_queue_table_or_namespace_of_the_shop(package):
    files = [path for path in (SOURCE / package).rglob("*") if path.is_file() and path.suffix != ".pyc"]
    found = [
        f"{Path(path).name}: {hit[0]}"
        for path in files
        for hit in NAMES.finditer(STORED.sub("", path.read_text()))
    ]
    assert files and found == []
