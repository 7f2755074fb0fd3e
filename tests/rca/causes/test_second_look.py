from tests.rca.samples import stamp, text_of, write

ROUTINE = [(second, "INFO", f"served order {second}") for second in range(0, 1800, 10)]
LATE = range(1200, 1800, 10)


def top(rca, folder, **logs):
    for name, rows in logs.items():
        write(folder, text_of(rows), f"{name}.log")
    return rca("analyze", folder, "--json", "-").json["issues"][0]


def test_a_rare_line_that_shares_a_port_with_the_symptom_is_quoted(rca, tmp_path):
    issue = top(
        rca,
        tmp_path,
        api=ROUTINE + [(second, "ERROR", "dial tcp 10.0.0.9:6432: i/o timeout") for second in LATE],
        firewall=[*ROUTINE, (900, "INFO", "closed port 6432"), (1190, "INFO", "closed port 2222")],
    )
    assert 'firewall logged "closed port 6432"' in issue["root_cause"]
    assert "2222" not in issue["root_cause"]


def test_upkeep_that_stopped_before_the_onset_is_named(rca, tmp_path):
    renewals = [(second, "INFO", "lease renewed") for second in range(0, 700, 60)]
    issue = top(
        rca, tmp_path, api=ROUTINE + renewals + [(second, "ERROR", "unauthorized") for second in LATE]
    )
    assert 'api stopped logging "lease renewed" 9 minutes before the onset' in issue["root_cause"]


def test_work_that_stops_with_no_error_is_pointed_out_but_is_no_incident(rca, tmp_path):
    issue = top(rca, tmp_path, api=ROUTINE, worker=ROUTINE[:100])
    assert (issue["severity"], issue["component"], issue["onset"]) == ("info", "worker", stamp(990))


def test_the_server_that_complained_first_is_blamed_and_not_its_louder_client(rca, tmp_path):
    issue = top(
        rca,
        tmp_path,
        api=ROUTINE + [(second, "ERROR", "upload refused: disk full on volume media") for second in LATE],
        files=[*ROUTINE, (700, "WARN", "disk usage of volume media is 97%, nearly full")],
    )
    assert (issue["component"], issue["affected_services"]) == ("files", ["files", "api"])


def test_an_explanation_ranks_above_a_flood_of_server_errors(rca, tmp_path):
    flood = [(second, "ERROR", '"GET /pay HTTP/1.1" 503 12') for second in range(1200, 1800, 2)]
    why = [(second, "ERROR", "tariff table has no row for region north") for second in LATE[::3]]
    assert (
        "tariff table"
        in top(rca, tmp_path, edge=ROUTINE + flood, pay=ROUTINE + why)["root_cause"].split(". ")[0]
    )


def test_a_line_names_the_object_that_it_is_about_and_not_its_writer(rca, tmp_path):
    events = [
        (second, "WARN", "Back-off restarting failed container object=shop/cart-7d9f8c6b5-x2k4q")
        for second in LATE
    ]
    assert top(rca, tmp_path, exporter=ROUTINE + events, cart=ROUTINE)["component"] == "cart"


def readings(line, value):
    return [(second, "INFO", line.format(value(second))) for second in range(0, 1800, 60)]


def test_a_reserve_that_drained_beneath_the_services_is_the_cause(rca, tmp_path):
    issue = top(
        rca,
        tmp_path,
        api=ROUTINE + [(second, "ERROR", "call timed out") for second in LATE],
        nat=readings("gateway ports_free={}", lambda second: max(1200 - second, 0)),
    )
    assert (issue["component"], "ports_free drained from 1200 to 0" in issue["root_cause"]) == ("nat", True)


def test_a_number_that_grew_up_to_the_onset_is_named_but_a_counter_is_not(rca, tmp_path):
    vitals = readings("vitals bytes_total={0} open_files={0}", lambda second: 100 + second)
    issue = top(rca, tmp_path, api=ROUTINE + vitals + [(second, "ERROR", "accept failed") for second in LATE])
    assert "open_files grew steadily from 100" in issue["root_cause"]
    assert "bytes_total" not in issue["root_cause"]


def test_work_that_began_just_before_the_trouble_is_named(rca, tmp_path):
    issue = top(
        rca,
        tmp_path,
        api=ROUTINE + [(second, "ERROR", "statement timeout") for second in LATE],
        jobs=ROUTINE + [(second, "INFO", "exported a ledger page") for second in range(1100, 1800, 20)],
    )
    assert 'jobs began to log "exported a ledger page"' in issue["root_cause"]


def test_the_resolvers_own_complaint_is_put_before_its_clients(rca, tmp_path):
    issue = top(
        rca,
        tmp_path,
        api=ROUTINE + [(second, "ERROR", "getaddrinfo EAI_AGAIN") for second in LATE],
        unbound=ROUTINE + [(second, "WARN", "all servers of the zone are lame") for second in LATE[::6]],
    )
    assert (issue["component"], "are lame" in issue["root_cause"]) == ("unbound", True)


def test_a_callers_complaint_ranks_below_the_error_of_the_service_that_it_names(rca, tmp_path):
    issue = top(
        rca,
        tmp_path,
        web=ROUTINE + [(second, "ERROR", "giving up upstream=pay") for second in LATE],
        pay=ROUTINE + [(second, "ERROR", "tariff has no row") for second in LATE[::2]],
    )
    assert issue["component"] == "pay"
