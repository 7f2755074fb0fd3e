import bz2
import gzip
import io
import lzma

import lz4.frame
import pytest

from daytwo.rca.logs import archives
from daytwo.rca.logs.archives import tarfile, zipfile, zstd
from tests.rca.samples import incident_rows, stamp, text_of, write

LOG = text_of(incident_rows()).encode()


def tar(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return out.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


ONE = {"./logs/basket.log": LOG}
PACKED = {
    "basket.log.2.zst": zstd.compress(LOG[:500]) + zstd.compress(LOG[500:]),
    "basket.log.lz4": lz4.frame.compress(LOG),
    "basket.log.bz2": bz2.compress(LOG, 1),
    "basket.log.lzma": lzma.compress(LOG, lzma.FORMAT_ALONE),
    "basket.log.gz.gz": gzip.compress(gzip.compress(LOG)),
    "plain.tar": tar(ONE),
    "bundle.tgz": gzip.compress(tar(ONE)),
    "bundle.tar.xz": lzma.compress(tar(ONE)),
    "bundle.tar.zst": zstd.compress(tar(ONE)),
    "rotated.tar": tar({"basket.log.1.gz": gzip.compress(LOG)}),
    "windows.zip": zipped({"logs\\basket.log": LOG.decode().encode("utf-16")}),
    "zstandard.zip": zipped(ONE, zipfile.ZIP_ZSTANDARD),
    "mac.zip": zipped(ONE | {"__MACOSX/logs/._basket.log": b"\0\5\26\7", "logs/.DS_Store": b"x"}),
    "nested.zip": zipped({"node1.tar.gz": gzip.compress(tar({"inner.zip": zipped(ONE)}))}),
    "folders.zip": zipped({"pods/basket/stdout.log": LOG}),
}


@pytest.mark.parametrize("name", PACKED)
def test_a_packed_log_reads_like_the_plain_one(rca, tmp_path, name):
    result = rca("analyze", write(tmp_path, PACKED[name], name), "--json", "-").json
    [file], issue = result["input"]["files"], result["issues"][0]
    assert (file["records"], file["notes"]) == (len(incident_rows()), {})
    assert (issue["component"], issue["onset"]) == ("basket", stamp(1200))


@pytest.mark.parametrize("pack", [tar, zipped])
def test_each_file_of_a_piped_archive_is_accounted_for(rca, pack):
    files = {"a.log": LOG, "core": bytes(range(7)) * 99, "../b.log": LOG}
    result = rca("analyze", "-", "--json", "-", stdin=pack(files)).json
    assert [
        (each["name"], bool(each["records"]), bool(each["notes"])) for each in result["input"]["files"]
    ] == [
        ("stdin/a.log", True, False),
        ("stdin/core", False, True),
        ("stdin/b.log", True, False),
    ]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_tar_that_was_cut_keeps_its_first_files_and_says_so(rca, tmp_path, pack):
    whole = pack(tar({"a.log": LOG, "b.log": b"".join(b"INFO %d\n" % (n * 7919) for n in range(9000))}))
    result = rca("analyze", write(tmp_path, whole[: len(whole) // 2], "cut"), "--json", "-").json
    first, second = result["input"]["files"]
    assert first["records"] == len(incident_rows())
    assert "cut short" in " ".join(second["notes"])


def encrypted():
    content = bytearray(zipped(ONE))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


def in_layers(count):
    return gzip.compress(in_layers(count - 1)) if count else LOG


REFUSED = {
    "fetch it again": zipped(ONE)[:-40],
    "encrypted": encrypted(),
    "empty archive": zipped({}),
    "save it as CSV": zipped({"[Content_Types].xml": b"<Types/>"}),
    "7-Zip": b"7z\xbc\xaf\x27\x1c\0\4",
    "journalctl --file": b"LPKSHHRH" + bytes(200),
    "layers deep": in_layers(9),
}


@pytest.mark.parametrize("advice", REFUSED)
def test_what_cannot_be_unpacked_is_refused_with_the_reason(rca, tmp_path, advice):
    ran = rca("analyze", write(tmp_path, REFUSED[advice]))
    assert (ran.code, advice in ran.err) == (2, True)


@pytest.mark.parametrize("pack", [zstd.compress, bz2.compress, lambda data: zipped({"a": data})])
def test_a_file_that_expands_out_of_all_proportion_is_refused(rca, tmp_path, monkeypatch, pack):
    monkeypatch.setattr(archives, "FREE_EXPANSION", 1 << 16)
    ran = rca("analyze", write(tmp_path, pack(b"a" * (1 << 22))))
    assert (ran.code, "500 times its size" in ran.err) == (2, True)


def test_an_archive_of_too_many_files_is_refused(rca, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_MEMBERS", 3)
    ran = rca("analyze", write(tmp_path, tar({f"{number}.log": LOG for number in range(4)})))
    assert (ran.code, "more than 3 files" in ran.err) == (2, True)


@pytest.mark.parametrize("packed", [False, True])
def test_a_web_servers_two_logs_are_one_service(rca, tmp_path, packed):
    files = {
        "access.log": b'10.0.0.1 - - [14/Mar/2026:09:00:00 +0000] "GET / HTTP/1.1" 502 5 "-" "curl"\n',
        "error.log": b"2026/03/14 09:00:00 [error] 7#7: *1 no live upstreams while connecting to upstream\n",
    }
    for name, content in ({"web.tar": tar(files)} if packed else files).items():
        write(tmp_path, content, f"saved/{name}")
    assert "Services: nginx\n" in rca("analyze", tmp_path / "saved", "--dry-run").out
