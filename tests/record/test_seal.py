"""A sealed record shows any change, and says where."""

import re
import shutil
import stat

import pytest

from daytwo.cli import main
from daytwo.errors import UsageError
from daytwo.record.seal import SigningKey, seal, verify
from tests.grading.records import Script, fixed, solved, write_run


@pytest.fixture
def key(tmp_path):
    return SigningKey.load_or_create(tmp_path / "keys" / "signing.pem")


@pytest.fixture
def episode(tmp_path, key):
    folders = write_run(tmp_path / "run", solved(), Script(round=2).escalate())
    for folder in folders:
        (folder / "candidate.log").write_text("thinking\n")
        seal(folder, key)
    return folders[0]


@pytest.fixture
def run(episode):
    return episode.parent.parent


def test_a_key_is_made_once_and_kept_private(tmp_path, key):
    path = tmp_path / "keys" / "signing.pem"
    assert SigningKey.load_or_create(path).public == key.public
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(path.parent.iterdir()) == [path]


def test_a_damaged_key_is_refused_and_kept(tmp_path):
    (tmp_path / "key").write_text("not a key")
    with pytest.raises(UsageError, match="not an Ed25519 key"):
        SigningKey.load_or_create(tmp_path / "key")
    assert (tmp_path / "key").read_text() == "not a key"


def test_a_changed_byte_in_any_file_is_found_and_named(episode):
    assert verify(episode) == []
    for path in [*episode.iterdir(), episode.parent.parent / "run.json"]:
        original = path.read_bytes()
        step = 1 if path.name == "seal.json" else len(original) // 20 + 1
        for index in {*range(0, len(original), step), len(original) - 1}:
            # Flipping bit 5 turns hex to upper case, which a lax parser would read as the same value.
            for byte in {original[index] ^ 0x20, original[index] ^ 1, ord("\t")} - {original[index]}:
                path.write_bytes(original[:index] + bytes([byte]) + original[index + 1 :])
                assert verify(episode)[0].startswith(path.name)
        path.write_bytes(original)


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda ls: [*ls[:4], ls[4].replace(b"candidate", b"Candidate"), *ls[5:]], "entry 5 was changed"),
        (lambda ls: ls[:4] + ls[5:], "entry 5 was removed"),
        (lambda ls: [*ls[:4], ls[7], ls[5], ls[6], ls[4], *ls[8:]], "entry 5 was reordered: entry 8"),
        (lambda ls: [*ls[:4], b"{}\n", *ls[4:]], "a line was added before entry 5"),
        (lambda ls: [*ls, ls[-1]], "a line was added after entry"),
        (lambda ls: ls[:4], "cut off before entry 5"),
        (lambda ls: [*ls[:4], ls[4][:30]], "cut off or changed in entry 5"),
        (lambda ls: [line.replace(b"\n", b"\r\n") for line in ls], "entry 1 was changed: its line ending"),
    ],
)
def test_the_first_entry_that_differs_is_named(episode, edit, problem):
    ledger = episode / "ledger.jsonl"
    ledger.write_bytes(b"".join(edit(ledger.read_bytes().splitlines(keepends=True))))
    assert verify(episode)[0].startswith(f"ledger.jsonl: {problem}")


def test_removed_and_added_files_are_named(episode):
    (episode / "truth.json").rename(episode / "notes.json")
    assert verify(episode) == ["truth.json was removed", "notes.json was added"]
    (episode / "seal.json").unlink()
    assert verify(episode)[0].startswith("seal.json is missing")


def test_a_fresh_signature_does_not_hide_a_broken_chain(episode, key):
    ledger = episode / "ledger.jsonl"
    ledger.write_bytes(ledger.read_bytes().replace(b"Half of all", b"None of the"))
    seal(episode, key)
    assert verify(episode) == ["ledger.jsonl: the hash chain breaks at entry 5"]


def test_the_ledger_and_the_audits_are_reconciled_both_ways(tmp_path, key):
    script = fixed()
    [folder] = write_run(
        tmp_path, script.finish(audit=[script.audit[0].model_copy(update={"effect": "other"})])
    )
    seal(folder, key)
    only_audited, only_ledgered = verify(folder)
    assert "the cluster audit shows release deployment/shop/api" in only_audited
    assert "effect-1 took effect, and no source's audit shows it" in only_ledgered


def test_the_command_says_where_and_exits_1(run, episode, capsys):
    assert main(["verify", str(run)]) == main(["verify", str(episode)]) == 0
    (episode / "candidate.log").write_text("Thinking\n")
    assert main(["verify", str(run)]) == 1
    assert "bad-deploy.leak.1: candidate.log was changed" in capsys.readouterr().out


def test_a_removed_or_swapped_episode_is_found(run, episode, capsys):
    other = episode.with_suffix(".2")
    shutil.rmtree(other)
    assert main(["verify", str(run)]) == 1
    assert "bad-deploy.leak.2 is missing" in capsys.readouterr().out
    shutil.copytree(episode, other)
    assert main(["verify", str(run)]) == 1
    assert "it holds the record of bad-deploy.leak.1" in capsys.readouterr().out


def test_only_a_pin_shows_a_record_that_was_signed_anew(run, episode, key, tmp_path, capsys):
    main(["verify", str(run)])
    head = re.search(r"head +(\w+)", capsys.readouterr().out)[1]
    pins = [["--head", head], ["--public-key", key.public]]
    assert [main(["verify", str(run), *pin]) for pin in pins] == [0, 0]
    (episode / "candidate.log").write_text("forged\n")
    seal(episode, SigningKey.load_or_create(tmp_path / "other.pem"))
    assert [main(["verify", str(run), *pin]) for pin in [[], *pins]] == [0, 1, 1]


def test_bad_input_exits_2(run, tmp_path):
    assert main(["verify", str(tmp_path / "nowhere")]) == main(["verify", str(run), "--head", "abc"]) == 2
