"""nginx, which runs inside its own pod, as one process."""

from daytwo.platform.programs.spec import Packaged

SPEC = Packaged(
    name="nginx",
    pin="nginx 1.*",
    asks_version=("-v",),
    folder="sbin",
    image="nginx:1.31",
    arguments=(
        *("-p", "/tmp", "-e", "stderr", "-c", "/etc/nginx/nginx.conf"),
        *("-g", "daemon off; master_process off; error_log stderr notice;"),
    ),
    says_it_is_up=r"getrlimit\(RLIMIT_NOFILE\)",
    log_time=(r"^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d", "%Y/%m/%d %H:%M:%S"),
)
