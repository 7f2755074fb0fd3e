import json

import pytest

from tests.rca.samples import read, write

T = "2026-03-14T09:00:00.000Z"
ENVOY = '[{}] "GET /a HTTP/1.1" {} 0 91 3 - "-" "curl" "1-a" "stock:8080" "10.0.0.7:8080"'
ISTIO = '[{}] "- - -" {} - - "-" 0 0 3 - "-" "-" "-" "-" "-" outbound|5432||stock.shop.svc.cluster.local - -'
HAPROXY = "Mar 14 09:00:00 lb haproxy[7]: 10.0.0.1:5 [14/Mar/2026:09:00:00.000] "
HAPROXY += 'web stock/s1 {} 1/1/0/0/0 0/0 "GET / HTTP/1.1"'
FIELDS = {
    "start_time": T,
    "response_code": 503,
    "upstream_cluster": "outbound|80||stock.shop.svc.cluster.local",
}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (ENVOY.format(T, "503 UO"), "circuit breaker overflowed"),
        (ENVOY.format(T, "404 NR"), "no route"),
        (ENVOY.format(T, "503 URX,UF"), "could not connect; the proxy gave up"),
        (ISTIO.format(T, "0 UH"), "no healthy upstream"),
        (json.dumps(FIELDS | {"response_flags": "UO"}), "circuit breaker overflowed"),
        (HAPROXY.format("0/0/1/-1/30001 504 194 - - sH--"), "answer timed out"),
        (HAPROXY.format("0/5000/-1/-1/5000 503 212 - - sQ--"), "in the queue"),
    ],
)
def test_a_proxys_code_is_put_into_words_and_names_the_upstream(tmp_path, line, reason):
    [record], _ = read(write(tmp_path, line + "\n"))
    said = record.message.partition(" | ")[0]
    assert (record.level, reason in said, said.endswith("upstream=stock")) == ("error", True, True)


@pytest.mark.parametrize(
    "line",
    [
        ENVOY.format(T, "200 -"),
        ENVOY.format(T, "200 DC"),
        json.dumps(FIELDS | {"response_code": 200, "response_flags": "-"}),
        HAPROXY.format("0/0/1/2/3 200 194 - - ----"),
    ],
)
def test_a_request_that_was_served_or_given_up_by_its_client_is_routine(tmp_path, line):
    [record], _ = read(write(tmp_path, line + "\n"))
    assert record.level == "info"
