"""The `filter` parameter: matchers, as Alertmanager spells them."""

import re

from aiohttp import web

from daytwo.gateway.transports.fronts import Refused, as_json, encodable
from daytwo.platform.telemetry.matchers import Matcher, PatternError

_MATCHER = re.compile(r'([^\s=!~"{},]+)\s*(=~|!~|!=|=)\s*(?:"((?:[^"\\]|\\.)*)"|([^"]*))', re.DOTALL)


def bad_request(message: str) -> Refused:
    return Refused(as_json(message, 400))


def matcher(name: str, operator: str, value: str) -> Matcher:
    try:
        return Matcher(name, operator, encodable(value))
    except PatternError as error:
        raise bad_request(str(error)) from None


def of(request: web.Request) -> list[Matcher]:
    matchers = []
    for text in filter(None, request.query.getall("filter", [])):
        if not (found := _MATCHER.fullmatch(text.strip())):
            raise bad_request(f'bad matcher format: {text}. Give one to a filter, as alertname="Name"')
        value = re.sub(r'\\(["\\])', r"\1", found[3]) if found[3] else found[4] or ""
        matchers.append(matcher(found[1], found[2], value))
    return matchers
