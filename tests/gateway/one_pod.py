"""A gateway with one stand-in pod, whose commands are local processes, for real clients to talk to."""

import asyncio
import contextlib
import dataclasses
import json
import socket
from types import SimpleNamespace

from aiohttp import web
from kubernetes import client, config

from daytwo.platform.kube.refs import Ref
from daytwo.platform.node.shells import Ending, NoShellError
from daytwo.record.entries import Call, HarnessError
from tests.gateway.small_world import SmallWorld

POD = Ref("pod", "shop", "api-1")
ECHO_PORT, FLOOD_PORT, PAGE_PORT = 7, 19, 8080
PAGE = "open_orders 4711"
_PODS = {"name": "pods", "singularName": "pod", "namespaced": True, "kind": "Pod", "verbs": ["get"]}
_DISCOVERY = {
    "/api": {"kind": "APIVersions", "versions": ["v1"]},
    "/apis": {"kind": "APIGroupList", "groups": []},
    "/api/v1": {"kind": "APIResourceList", "groupVersion": "v1", "resources": [_PODS]},
}


def forwarding(port, script, target="api-1"):
    """Runs the script once kubectl listens on $PORT, and then prints what kubectl said."""
    return (
        f"rm -f said; mkfifo said; kubectl port-forward --address 127.0.0.1 {target} :{port} >said 2>&1 & "
        "exec 3<said; read -r first <&3; PORT=${first#*127.0.0.1:}; PORT=${PORT%% *}; "
        f"set +e; {script}; kill $! 2>/dev/null; cat <&3"
    )


async def _api_server(request):
    if request.path in _DISCOVERY:
        return web.json_response(_DISCOVERY[request.path])
    if "/pods/" not in request.path:
        return web.Response(status=404)
    *_, namespace, _, name = request.path.split("/")
    return web.json_response(
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": name, "namespace": namespace},
            "spec": {"containers": [{"name": "api"}]},
            "status": {"phase": "Running"},
        }
    )


async def _program(port, reader, writer):
    with contextlib.closing(writer), contextlib.suppress(ConnectionError):
        if port == PAGE_PORT:
            await reader.readuntil(b"\r\n\r\n")
            writer.write(f"HTTP/1.0 200 OK\r\n\r\n{PAGE}\n".encode())
        while port == FLOOD_PORT:
            writer.write(b"x" * 50_000)
            await writer.drain()
        while port == ECHO_PORT and (data := await reader.read(1 << 16)):
            writer.write(data.upper())


class OnePod(SmallWorld):
    def __init__(self, place):
        super().__init__(place)
        self.inside = place / "pod"
        self.inside.mkdir()
        self.world.shells = SimpleNamespace(find=self._find)
        self.world.telemetry = SimpleNamespace(write_times=None)
        self.gateway.commands.run, self.gateway.commands.tunnel = self._run, self._tunnel
        self.run(self._serve_pods())
        self.use(self.admission.kubeconfig)

    def use(self, kubeconfig):
        (self.place / "kubeconfig").write_text(kubeconfig)
        self.environment = {**self.environment, "KUBECONFIG": str(self.place / "kubeconfig")}
        self.python = client.CoreV1Api(config.new_client_from_config_dict(json.loads(kubeconfig)))

    def stop(self):
        self.run(self._api.cleanup())
        super().stop()

    def in_thread(self, work):
        return self.run(asyncio.wait_for(asyncio.to_thread(work), 60))

    def in_pod(self):
        self.run(self.gateway.calls.drain())
        assert self.recorded(HarnessError) == []
        return [call for call in self.recorded(Call) if call.source == "exec"]

    async def _serve_pods(self):
        self._api, listener = (
            web.ServerRunner(web.Server(_api_server)),
            socket.create_server(("127.0.0.1", 0)),
        )
        await self._api.setup()
        await web.SockSite(self._api, listener).start()
        sources = self.gateway.sources
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        sources.access = dataclasses.replace(sources.access, kube_url=url)

    def _find(self, pod, container=""):
        if pod != POD:
            raise NoShellError(f"{pod} is a system pod, and has no shell")
        return SimpleNamespace(ref=pod, spec={"name": "api"}, name="api")

    async def _run(self, invocation, container, command, *, stdin=None, output, tty=False):
        self.gateway.session.check_open()
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        variables = {"PATH": "/usr/bin:/bin", "HAS_TTY": str(tty)}
        process = await asyncio.create_subprocess_exec(*command, cwd=self.inside, env=variables, **pipes)

        async def feed():
            with contextlib.closing(process.stdin), contextlib.suppress(ConnectionError):
                while stdin and (data := await anext(stdin, b"")):
                    process.stdin.write(data)
                    await process.stdin.drain()

        async def show(descriptor, pipe):
            while data := await pipe.read(1 << 16):
                await output(descriptor, data)

        feeding = asyncio.create_task(feed())
        await asyncio.gather(show(1, process.stdout), show(2, process.stderr))
        code = await process.wait()
        feeding.cancel()
        return Ending(code, "It ran for too long." if code == 137 else "")

    @contextlib.asynccontextmanager
    async def _tunnel(self, invocation, pod, port):
        if port not in (ECHO_PORT, FLOOD_PORT, PAGE_PORT):
            raise ConnectionRefusedError
        near, far = socket.socketpair()
        reader, writer = await asyncio.open_connection(sock=near)
        program = asyncio.create_task(_program(port, *await asyncio.open_connection(sock=far)))

        async def send(data):
            writer.write(data)

        try:
            yield SimpleNamespace(
                send=send, receive=lambda: reader.read(1 << 16), close_sending=writer.write_eof
            )
        finally:
            writer.close()
            await program
