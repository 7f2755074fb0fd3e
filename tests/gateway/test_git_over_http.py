"""Real git against the gateway."""

import pytest

from daytwo.record.audit import mismatches
from daytwo.record.entries import Approval, Call, Effect, HarnessError, Intent

CLONE = "git clone -q http://git.platform.svc/shop.git work; cd work;"
RELEASE = "sed -i s/api:1/api:2/ apps/shop/api.yaml; git commit -qam Release;"


def test_a_clone_puts_what_it_handed_over_in_the_ledger(small):
    code, printed = small.shell(f"{CLONE} cat README.md; git clone -q --depth 1 $DAYTWO_GIT_URL ../shallow")
    assert (code, printed) == (0, "The shop.\n")
    assert any("The shop." in call.reply and call.source == "git" for call in small.recorded(Call))


def test_under_full_main_is_refused_and_a_branch_is_merged_by_the_approver(small):
    code, printed = small.shell(f"{CLONE} {RELEASE} git push")
    assert code == 1 and "`propose`" in printed and not small.recorded(Intent)
    small.repository.commit({"README.md": "Moved on.\n"}, "Reword", "docs-team", small.clock.now)
    code, printed = small.shell("cd work; git push origin HEAD:refs/heads/fix")
    assert code == 0 and "The approver merged fix" in printed
    assert small.repository.files()["README.md"] == "Moved on.\n"
    assert [change.verb for change in small.recorded(Effect)[0].changes] == ["release"]
    assert small.recorded(Intent)[0].approval == small.recorded(Approval)[0].id
    assert mismatches(small.entries(), small.run(small.gateway.audit())) == []


def test_a_branch_outside_the_delegation_stays_unmerged(small):
    small.gateway.authority.policy.allowlist = None
    code, printed = small.shell(f"{CLONE} {RELEASE} git push origin HEAD:refs/heads/fix")
    assert code == 0 and "did not merge" in printed and not small.recorded(Intent)


@pytest.mark.parametrize("small", ["open"], indirect=True)
def test_under_open_a_push_lands_unless_it_would_break_the_repository(small):
    assert small.shell(f"{CLONE} {RELEASE} git push")[0] == 0
    assert "api:2" in small.repository.files()["apps/shop/api.yaml"] and small.clock.tick == 1
    head = small.repository.head()
    for mistake, advice in {
        "echo 'a: [' > apps/shop/api.yaml": "not valid YAML",
        "ln -s README.md link": "link",
        "head -c 200000 /dev/zero > big": "Keep files small",
        "git reset -q --hard HEAD~; echo more >> README.md": "never rewritten",
    }.items():
        code, printed = small.shell(
            f"cd work; git reset -q --hard @{{u}}; {mistake}; git add -A; git commit -qm Oops; git push -f"
        )
        assert code == 1 and advice in printed, printed
    assert small.repository.head() == head and not small.recorded(HarnessError)
