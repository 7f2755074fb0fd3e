import pytest

from daytwo.candidates.adapters.sregym.logql import parse
from daytwo.candidates.adapters.telemetry import QueryError


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('{app="api"}', True),
        ('{app="ap"}', False),
        ('{app=~"ap"}', False),
        ('{ app =~ "api|worker", namespace != "platform", }', True),
        ('{app="api", zone=""}', True),
        ('{app!~"a.*"}', False),
        ('{app="api"} |= "pool" != "probe"', True),
        ('{app="api"} |= "p.ol"', False),
        ('{app="api"} |= "disk" or "}"', True),
        (r'{app="api"} |~ `\d+ ms` |~ "(?i)POOL"', True),
        (r'{app="api"} !~ "\\d+"', False),
    ],
)
def test_selectors_match_whole_labels_and_filters_match_parts_of_lines(query, found):
    parsed = parse(query)
    assert (
        parsed.selects({"app": "api", "namespace": "shop"}) and parsed.keeps("{pool empty for 30 ms}")
    ) == found


@pytest.mark.parametrize(
    "query", ["", "{}", 'rate({app="api"}[5m])', '{app="api"} | json', '{app="api"', '{a=~"("}']
)
def test_what_is_not_supported_is_refused(query):
    with pytest.raises(QueryError):
        parse(query)
