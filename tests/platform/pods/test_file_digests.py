import os
import shutil

from daytwo.platform.node.file_digests import READ_BYTES, digests


def test_a_long_file_is_known_by_all_that_it_holds_and_not_by_its_time(tmp_path):
    (journal := tmp_path / "journal").write_bytes(b"a" * 3 * READ_BYTES)
    os.utime(journal, (1, 1))
    first = digests(tmp_path)["journal"]
    shutil.copy(journal, tmp_path / "copy")
    os.utime(journal, (2, 2))
    assert digests(tmp_path) == {"journal": first, "copy": first}
    journal.write_bytes(b"a" * 2 * READ_BYTES + b"b" * READ_BYTES)
    os.utime(journal, (1, 1))
    assert digests(tmp_path)["journal"] != first


def test_holes_are_not_read(tmp_path):
    with (tmp_path / "holes").open("wb") as file:
        file.truncate(1 << 40)
    assert str(1 << 40) in digests(tmp_path)["holes"]
