"""What a service may import. A pod sees none of this machine's files, so these are loaded beforehand."""

STANDARD = (
    *("__future__", "abc", "base64", "bisect", "calendar", "collections", "collections.abc", "contextlib"),
    *("copy", "csv", "dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "glob", "gzip"),
    *("hashlib", "heapq", "hmac", "io", "itertools", "json", "logging", "math", "operator", "os", "os.path"),
    *("pathlib", "random", "re", "secrets", "shutil", "statistics", "string", "sys", "textwrap", "time"),
    *("traceback", "types", "typing", "urllib", "urllib.parse", "uuid", "zlib"),
)
LOADED_LATE = ("_strptime", "encodings.ascii", "encodings.idna", "encodings.latin_1", "encodings.utf_8_sig")
"""What those import only when they are used."""
