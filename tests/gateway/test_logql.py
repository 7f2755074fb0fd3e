"""What LogQL queries return, asked through Loki's API."""

import pytest

from tests.gateway.watched_world import LINES

WEB, MAIL, ALL = '{app="web"}', '{app="sender"}', '{namespace=~".+"}'
JSON = f'{MAIL} | json | __error__=""'


def entries(watched, query):
    got = watched.loki("query_range", query=query, direction="forward")
    assert got.status == 200, got.text
    found = [(*value, each["stream"]) for each in got.json["data"]["result"] for value in each["values"]]
    return [(line, labels) for _, line, labels in sorted(found, key=lambda entry: entry[0])]


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        (WEB, [0, 1, 2]),
        ('{app="we"}', []),
        ('{app=~"we"}', []),
        ('{ app =~ "web|proxy", namespace != "edge", zone="", }', [0, 1, 2]),
        ('{job=~".+", job!~"store/.*"} # a comment', [3, 4, 5, 6]),
        (f'{ALL} |= "slots" != "no "', [2]),
        (f'{ALL} |= "s.ots"', []),
        (f'{ALL} |= "sent" or "bounced"', [3, 4]),
        (f'{MAIL} != "sent" or "bounced"', [5]),
        (rf'{ALL} |~ `\d+ms` |~ "(?i)PAGE"', [0]),
        (rf'{ALL} !~ "\\d"', [5]),
        (f'{ALL} |> "<_>GET <_> 404<_>"', [6]),
        (f'{ALL} | detected_level="error"', [1, 2, 5]),
        (f"{WEB} | logfmt | status >= 500", [1, 2]),
        (f"{WEB} | logfmt | took > 1s and took < 2s", [1]),
        (f"{WEB} | logfmt | size > 1MiB", [1]),
        (f'{WEB} | logfmt | status=200 or level="error", status != 500', [0, 2]),
        (f'{WEB} | logfmt | (status==200 or status==500) msg=~"no.*"', [1]),
        (f'{WEB} | logfmt | level="error" != "503"', [1]),
        (f'{WEB} | logfmt | msg > 1 | __error__="LabelFilterErr"', [0, 1, 2]),
        (f'{MAIL} | json | to_host="b.example"', [4]),
        (f'{MAIL} | json | __error__="JSONParserErr"', [5]),
        (f"{MAIL} | json | ms > 2", [4, 5]),
        (f'{MAIL} | logfmt --strict | __error__!=""', [3, 4]),
        (f'({ALL} |= "late")', [6]),
    ],
)
def test_a_query_chooses_its_lines(watched, query, numbers):
    assert [line for line, _ in entries(watched, query)] == [LINES[number][3] for number in numbers]


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        (f"{WEB} | logfmt", {"msg": "page served", "took": "20ms", "job": "store/web", "pod": "web-1"}),
        (f'{WEB} | logfmt code="status", took', {"code": "200", "took": "20ms", "msg": None}),
        (
            JSON,
            {"to_host": "a.example", "ms": "1.50", "tries": None, "pod": "sender-1", "pod_extracted": "x"},
        ),
        (
            f'{MAIL} | json n="tries[1]", all="tries", to',
            {"n": "2", "all": "[1,2]", "to": '{"host":"a.example"}'},
        ),
        ('{app="proxy"} | regexp `"(?P<verb>[A-Z]+) `', {"verb": "GET"}),
        ('{app="proxy"} | pattern `<ip> - "<_> <path>" <code> <_>`', {"path": "/cart", "code": "404"}),
        (
            f'{WEB} | logfmt | label_format a=status, b="{{{{.a}}}}!"',
            {"a": "200", "b": "200!", "status": None},
        ),
        (f'{WEB} | logfmt | drop msg, took="1s"', {"msg": None, "took": "20ms"}),
        (f"{WEB} | logfmt | keep msg", {"msg": "page served", "app": None}),
    ],
)
def test_a_stage_sets_labels(watched, query, labels):
    found = entries(watched, query)[0][1]
    assert {name: found.get(name) for name in labels} == labels


@pytest.mark.parametrize(
    ("template", "line"),
    [
        ("{{.status}}: {{ .msg }}{{.absent}}", "200: page served"),
        ('{{ .msg | upper | trunc 4 }} {{ .absent | default "}}" }}', "PAGE }}"),
        ('{{ printf "%-5s|%3d" .level .status }}', "info |200"),
        ('{{ if eq .status "500" }}a{{ else if contains "page" .msg }}b{{ else }}c{{ end }}', "b"),
        ('a {{- replace "page" "x" (lower .msg) -}} b', "ax servedb"),
        ("{{ __line__ }}", LINES[0][3]),
    ],
)
def test_a_template_rewrites_the_line(watched, template, line):
    assert entries(watched, f"{WEB} | logfmt | line_format `{template}`")[0][0] == line


def test_colours_can_be_taken_out(watched):
    assert entries(watched, '{app="proxy"} | decolorize')[0][0].endswith(" 404 late")


def counted(selector, window="5m"):
    return f"count_over_time({selector}[{window}])"


@pytest.mark.parametrize(
    ("query", "series"),
    [
        (f"sum({counted(ALL)})", {"": 7}),
        (f"sum({counted(ALL, '1m')})", {"": 3}),
        (f"sum(count_over_time({ALL}[1m] offset 90s))", {"": 2}),
        (f"sum by (namespace) ({counted(ALL)})", {"edge": 1, "mail": 3, "store": 3}),
        (f'sum(rate({WEB} |= "error" [100s] )) by (app)', {"web": 0.01}),
        (f'sum(count_over_time({WEB}[5m] |= "error"))', {"": 2}),
        (f"sum by (status) (count_over_time({WEB} | logfmt [5m]))", {"200": 1, "500": 1, "503": 1}),
        (f"count({counted(ALL)})", {"": 6}),
        (f"max by (app) ({counted(WEB)})", {"web": 2}),
        (f"topk(1, sum by (detected_level) ({counted(WEB)}))", {"error": 2}),
        ('sum(bytes_over_time({app="sender"} |= "Trace" [5m]))', {"": len(LINES[5][3])}),
        (f"max_over_time({WEB} | logfmt | unwrap duration(took) [5m]) by (app)", {"web": 3}),
        (f"quantile_over_time(0.5, {JSON} | unwrap ms [5m]) by ()", {"": 20.75}),
        (f"100 * sum({counted(WEB + ' |= `500`')}) / sum({counted(WEB)}) > 30", {"": 100 / 3}),
        (f"sum by (app) ({counted(ALL)}) > bool 2", {"proxy": 0, "sender": 1, "web": 1}),
        (f"sum by (app) ({counted(ALL)}) unless on (app) {counted(MAIL)}", {"proxy": 1, "web": 3}),
        (f"sum({counted(WEB + ' |= `none`')}) or vector(0)", {"": 0}),
        ("vector(1)+vector(1)-2^2^0", {"": 0}),
    ],
)
def test_a_metric_query_counts(watched, query, series):
    got = watched.loki("query", query=query)
    assert got.status == 200, got.text
    found = {"".join(each["metric"].values()): float(each["value"][1]) for each in got.json["data"]["result"]}
    assert found == pytest.approx(series)


def test_a_range_has_a_point_for_each_step_that_holds_lines(watched):
    now = watched.clock.now
    got = watched.loki("query_range", query=f"sum({counted(ALL, '1m')})", since="10m", step="1m").json["data"]
    assert got["resultType"] == "matrix"
    assert got["result"] == [{"metric": {}, "values": [[now - 120, "1"], [now - 60, "3"], [now, "3"]]}]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("", "syntax error: unexpected $end"),
        ('{app="web"', "syntax error: unexpected $end"),
        ("{app=web}", "parse error at line 1, col 6: syntax error: unexpected web"),
        ("{}", "at least one regexp or equality matcher"),
        ('{app=~".*", pod!="a"}', "at least one regexp or equality matcher"),
        ('{app=~"*web"}', "error parsing regexp"),
        (f'{WEB} |~ "(?=a)"', "error parsing regexp"),
        (rf'{WEB} |~ "\d"', "invalid char escape"),
        (f"{WEB} | took > 3parsecs", "no number, duration or size"),
        (f'{WEB} | regexp "a"', "named capture"),
        (f'{WEB} | pattern "<a><b>"', "consecutive"),
        (f'{WEB} | json a="b..c"', "cannot parse expression"),
        (f'{WEB} | line_format "{{{{ .a"', "unclosed"),
        (f'{WEB} | line_format "{{{{ if .a }}}}"', "no {{end}}"),
        (f'{WEB} | line_format "{{{{ upper }}}}"', "wrong number of args"),
        (WEB + ' | line_format "{{__line__}}{{__line__}}"' * 30, "a template gives over"),
        (f"{WEB} | unwrap a", "unwrap belongs"),
        (f"rate({WEB})", "syntax error: unexpected )"),
        (f"rate({WEB}[5])", "not a valid duration"),
        (f"rate({WEB}[5m]) by (app)", "grouping not allowed"),
        (f"avg_over_time({WEB}[5m])", "without unwrap"),
        (f"sum({WEB}[5m])", "takes series"),
        (f"increase({WEB}[5m])", "increase"),
        (counted(f"{MAIL} | json"), "pipeline error: 'JSONParserErr'"),
        (f"{counted(ALL)} / on () {counted(ALL)}", "multiple matches"),
        ("vector(1)" + "+vector(1)" * 600, "input size too long"),
        ("1" + "+1" * 2000, "nested too deeply"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_query_is_refused_with_its_fault(watched, query, said):
    got = watched.loki("query_range", query=query)
    assert got.status == 400 and said in got.text


@pytest.mark.parametrize(
    ("query", "name"),
    [
        (f"{WEB} | unpack", "unpack"),
        (f'{WEB} |= ip("10.0.0.0/8")', "ip"),
        (f"absent_over_time({WEB}[5m])", "absent_over_time"),
        (f'label_replace({counted(WEB)}, "a", "b", "c", "d")', "label_replace"),
        (f"{counted(WEB)} / on (app) group_left (pod) {counted(WEB)}", "group_left"),
        (f'{WEB} | line_format "{{{{ b64dec .a }}}}"', "b64dec"),
        (f'{WEB} | line_format "{{{{ range .a }}}}{{{{ end }}}}"', "range"),
    ],
)
def test_what_is_lacking_is_refused_by_name(watched, query, name):
    got = watched.loki("query_range", query=query)
    assert got.status == 400 and name in got.text.partition(" is not supported")[0] and len(got.text) < 120
