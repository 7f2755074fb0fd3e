import ipaddress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daytwo.rca.redaction import Redactor

# Assembled here, so that secret scanners do not take this file for a leak.
GITHUB, AWS = "ghp" + "_" + "a1B2" * 9, "AKIA" + "IOSFODNN7EXAMPLE"
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("to Zoë.O'Neil+x@mail.example.co.uk.", "to <EMAIL_1>."),
        ("GET /u?mail=ann%40example.com&x=1", "GET /u?mail=<EMAIL_1>&x=1"),
        ("from /10.2.3.4:5432, host/10.2.3.4. ip-10-2-3-4", "from /<IP_1>:5432, host/<IP_1>. ip-<IP_1>"),
        ("[2001:db8::1]:443 2001:DB8:0:0:0:0:0:1 fe80::1%eth0", "[<IP_1>]:443 <IP_1> <IP_2>%eth0"),
        ("peer ::ffff:10.0.0.1: gone; ip:2001:db8::2: gone", "peer <IP_1>: gone; ip:<IP_2>: gone"),
        ("bound to /0:0:0:0:0:0:0:0:2181", "bound to /<IP_1>:2181"),
        ("card 4111 1111 1111 1111 12 or 4111111111111111", "card <CARD_1> 12 or <CARD_1>"),
        ("pay DE89 3704 0044 0532 0130 00 now, de89370400440532013000", "pay <IBAN_1> now, <IBAN_1>"),
        ("to BE68 5390 0754 7034 from here", "to <IBAN_1> from here"),
        ("+44 20 7946 0958, (415) 555-0132, phone=4155550132", "<PHONE_1>, <PHONE_2>, phone=<PHONE_2>"),
        ("ssn 078-05-1120, AB 12 34 56 C, passport no: X1234567", "ssn <ID_1>, <ID_2>, passport no: <ID_3>"),
        ("postgres://app:p@ss:w0rd@db:5432/shop", "postgres://<SECRET_1>@db:5432/shop"),
        ('\x1b[36mpassword\x1b[0m="cut off', 'password="<SECRET_1>'),
        ("redis://:hunter22@cache/0", "redis://<SECRET_1>@cache/0"),
        ("Authorization: Bearer abc.DEF-123456", "Authorization: Bearer <SECRET_1>"),
        ("Cookie: sid=abc; theme=dark", "Cookie: <SECRET_1>"),
        ('{"password": "two words", "apiKey":"k"}', '{"password": "<SECRET_1>", "apiKey":"<SECRET_2>"}'),
        (r'{"body":"{\"client_secret\":\"s3\"}"}', r'{"body":"{\"client_secret\":\"<SECRET_1>\"}"}'),
        ("DB_PASSWORD=a;b&c! next", "DB_PASSWORD=<SECRET_1> next"),
        ("Server=db;Pwd=abc;Port=1 --token abc123", "Server=db;Pwd=<SECRET_1>;Port=1 --token <SECRET_2>"),
        (f"using {GITHUB} and {AWS}", "using <SECRET_1> and <SECRET_2>"),
        ("key wJalrXUtnFEMI/K7MDENG/bPxRfiCY3x9MpL2Kq8Y", "key <SECRET_1>"),
        ("Failed password for invalid user oskar from x", "Failed password for invalid user <USER_1> from x"),
        ("user=jdoe full_name=Jane Doe action=login", "user=<USER_1> full_name=<USER_2> action=login"),
        (
            '1.2.3.4 - frank [10/Oct/2026:13:55:36 -0700] "GET /home/x"',
            '<IP_1> - <USER_1> [10/Oct/2026:13:55:36 -0700] "GET /home/x"',
        ),
        ("open /home/oskar/a and C:\\Users\\oskar\\a", "open /home/<USER_1>/a and C:\\Users\\<USER_1>\\a"),
        ("Signed-off-by: Jane Doe <jane@example.com>", "Signed-off-by: <USER_1> <<EMAIL_1>>"),
        ("user=oskar\nthe quota of oskar is used up", "user=<USER_1>\nthe quota of <USER_1> is used up"),
        (
            "- name: DB_PASSWORD\n-  value: old\n+  value: new",
            "- name: DB_PASSWORD\n-  value: <SECRET_1>\n+  value: <SECRET_2>",
        ),
        (
            f"{BEGIN}\n+MIIEow{'Ab1' * 19}\nabc=\n{END}\nafter",
            f"{BEGIN}\n<SECRET_1>\n<SECRET_2>\n{END}\nafter",
        ),
        (f'"{BEGIN}\\nMIIE\\n{END}"', f'"{BEGIN}<SECRET_1>{END}"'),
    ],
)
def test_is_redacted(text, redacted):
    assert Redactor()(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "commit 9f2c41d7a0b35e68c1d4f7a92b6e03c58d1a7f40 and 1234567, sha256:" + "ab12" * 16,
        "v1.2.3 version 10.0.19041.1 version=1.2.3.4 Chrome/120.0.0.0 netty-4.1.2.3.jar "
        "lodash@4.17.21 v1.2.3+20260314",
        "2026-03-14T09:00:00.123+01:00 09:00:00 [14/Mar/2026:09:00:00 +0000] 200 "
        "081109 203615 148 14.03.2026",
        "ts=1773478800 ms=1773478800006 ns=1773478800000000006 at 20260314090008",
        "a :: b, std::vector, Foo::add, [::]:80, dead::beef",
        "libssl.so.3 in payments-api-7d9f8c6b5-x2k4q, getty@tty1.service",
        "request 123e4567-e89b-12d3-a456-426614174000 blk_-6952295868487656571",
        "invalid token: signature has expired; max_tokens=100; (using password: YES)",
        "org.springframework.AbstractAutowireCapableBeanFactory2Configuration "
        "/api/v2/Orders/Recent/ByCustomer/Page1",
        "service=checkout user=checkout; user not found; user_id=42",
    ],
)
def test_survives(text):
    assert Redactor()(text) == text


@settings(derandomize=True, max_examples=200, database=None)
@given(st.lists(st.sampled_from([0, 0, 1, 0xDB8, 0xFE80, 0x2001]), min_size=8, max_size=8).filter(any))
def test_every_spelling_of_an_ipv6_address_is_replaced_whole(groups):
    address = ipaddress.IPv6Address(":".join(f"{group:x}" for group in groups))
    assert (
        Redactor()(f"from {address.compressed} to [{address.exploded}]:80.") == "from <IP_1> to [<IP_1>]:80."
    )


def test_the_command_works_line_for_line(rca):
    ran = rca("redact", stdin="café 10.0.0.1\r\n\n10.0.0.2 10.0.0.1".encode("latin-1"))
    assert (ran.code, ran.out) == (0, "café <IP_1>\r\n\n<IP_2> <IP_1>")
