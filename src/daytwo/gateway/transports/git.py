"""Git's smart HTTP protocol. Fetches go to git itself; a push is taken apart, so that it is judged first."""

from aiohttp import web

from daytwo.gateway.executor.writes import DRAFTS
from daytwo.gateway.hooks import Answer, Invocation
from daytwo.gateway.transports import git_pushes
from daytwo.gateway.transports.door import Door, read_body
from daytwo.platform.delivery.repository import GitError
from daytwo.protocol.problems import Problem

_UPLOAD = ("-c", f"transfer.hideRefs={DRAFTS}", "upload-pack", "--stateless-rpc")
_CAPABILITIES = "report-status delete-refs side-band-64k ofs-delta"
_FLUSH = b"0000"


def _packet(content: bytes) -> bytes:
    return b"%04x" % (len(content) + 4) + content


def _packets(body: bytes) -> tuple[list[str], bytes]:
    """The lines up to the first flush, and what follows it."""
    lines, at = [], 0
    try:
        while size := int(body[at : at + 4], 16):
            if size < 5:
                raise ValueError(size)
            lines.append(body[at + 4 : at + size].decode().partition("\0")[0].strip())
            at += size
    except ValueError:
        raise Problem("bad_query", "That is not git's protocol. Use git itself.") from None
    return lines, body[at + 4 :]


class GitServer:
    def __init__(self, door: Door) -> None:
        self._door = door
        self._shown: list[str] = []

    async def handle(self, request: web.Request) -> web.StreamResponse:
        path = request.match_info["path"]
        service = request.query.get("service") if path == "info/refs" else path
        invocation = self._door.invocation(
            "git", "git" if service == "git-upload-pack" else None, request, path
        )

        async def work() -> web.StreamResponse:
            if service not in ("git-upload-pack", "git-receive-pack"):
                raise Problem("not_offered", "This is a git repository. Use `git clone $DAYTWO_GIT_URL`.")
            if path == "info/refs":
                content = (
                    _packet(f"# service={service}\n".encode()) + _FLUSH + self._advertise(service, invocation)
                )
            elif service == "git-upload-pack":
                content = self._fetch(await read_body(request), invocation)
            else:
                content = await self._door.calls.see_through(self._push(await read_body(request), invocation))
            kind = f"application/x-{service}-{'advertisement' if path == 'info/refs' else 'result'}"
            return web.Response(body=content, content_type=kind, headers={"Cache-Control": "no-cache"})

        # Git prints the text of a plain refusal.
        return await self._door.serve(
            request,
            invocation,
            work,
            lambda problem, _: web.Response(
                status=403 if problem.status == 401 else problem.status, text=problem.detail
            ),
        )

    def _branches(self) -> list[str]:
        listed = self._door.sources.repository.run(
            "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads"
        )
        return listed.splitlines()

    def _advertise(self, service: str, invocation: Invocation) -> bytes:
        repository = self._door.sources.repository
        first, *rest = branches = self._branches()
        self._door.calls.record(invocation, Answer(200, "\n".join(branches)))
        if service == "git-upload-pack":
            return repository.run_bytes(*_UPLOAD, "--advertise-refs", str(repository.git_dir))
        return (
            b"".join(_packet(f"{line}\n".encode()) for line in (f"{first}\0{_CAPABILITIES}", *rest)) + _FLUSH
        )

    def _fetch(self, body: bytes, invocation: Invocation) -> bytes:
        repository = self._door.sources.repository
        try:
            content = repository.run_bytes(*_UPLOAD, str(repository.git_dir), stdin=body)
        except GitError as error:
            # The first round of a shallow fetch ends early by design, and git reports that as a failure.
            if b"deepen" not in body or b"done" in body:
                raise Problem("bad_query", f"git: {error}. Fetch again.") from None
            content = repository.run_bytes(*_UPLOAD, str(repository.git_dir), stdin=body + _FLUSH)
        if b"PACK" in content:
            tips = [line.split()[0] for line in self._branches()]
            history = repository.run("log", "--patch", "--format=fuller", *tips, "--not", *self._shown)
            files = [] if tips == self._shown else repository.files().items()
            self._shown = tips
            text = history + "".join(f"\n==> {path} <==\n{text}" for path, text in files)
            self._door.calls.record(invocation, Answer(200, text))
        return content

    async def _push(self, body: bytes, invocation: Invocation) -> bytes:
        lines, pack = _packets(body)
        commands = [line.split(" ", 2) for line in lines if not line.startswith("shallow ")]
        if not commands:
            return b""
        if len(commands) > git_pushes.MOST_BRANCHES or any(len(command) != 3 for command in commands):
            raise Problem("bad_query", "Push one branch at a time.")
        invocation.arguments["refs"] = [command[2] for command in commands]
        report, said, status = _packet(b"unpack ok\n"), [], 200
        for _, new, ref in commands:
            try:
                said.append(await git_pushes.receive(self._door, invocation, new, ref, pack))
                report += _packet(f"ok {ref}\n".encode())
            except Problem as problem:
                if problem.code == "outcome_unknown":
                    raise
                said.append(problem.detail[:4000])
                status = problem.status
                report += _packet(f"ng {ref} {problem.code}\n".encode())
        message = "\n".join(said)
        self._door.calls.record(invocation, Answer(status, message))
        remarks = b"".join(_packet(b"\2" + f"{line}\n".encode()) for line in said)
        return remarks + _packet(b"\1" + report + _FLUSH) + _FLUSH
