"""The two sides of CoreDNS: the resolver that it forwards to, and knowing that it has heard of a Service."""

import contextlib
import socket
from collections.abc import Callable

import dns.asyncquery
import dns.exception
import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset

from daytwo.platform.network.addresses import UPSTREAM_DNS
from daytwo.platform.network.relays import CHUNK_BYTES, Listener

DNS_PORT = 53
PATIENCE_S = 1


class Upstream(Listener):
    """Stands for the internet's DNS. It knows the outside services, and no other name."""

    def __init__(self, address_of: Callable[[str], str | None]) -> None:
        super().__init__(socket.socket(type=socket.SOCK_DGRAM), (UPSTREAM_DNS, DNS_PORT))
        self._address_of = address_of

    def take(self) -> None:
        wire, caller = self.socket.recvfrom(CHUNK_BYTES)
        with contextlib.suppress(dns.exception.DNSException, IndexError):
            query = dns.message.from_wire(wire)
            reply, asked = dns.message.make_response(query, recursion_available=True), query.question[0]
            if (address := self._address_of(asked.name.to_text(omit_final_dot=True).lower())) is None:
                reply.set_rcode(dns.rcode.NXDOMAIN)
            elif asked.rdtype == dns.rdatatype.A:
                reply.answer.append(dns.rrset.from_text(asked.name, 30, "IN", "A", address))
            self.socket.sendto(reply.to_wire(), caller)


async def addresses_of(name: str, server: str) -> set[str] | None:
    """None when the server does not answer."""
    try:
        reply = await dns.asyncquery.udp(dns.message.make_query(name, "A"), server, PATIENCE_S)
    except (dns.exception.DNSException, OSError):
        return None
    return {record.to_text() for answer in reply.answer for record in answer}
