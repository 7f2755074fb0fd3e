"""PyGithub against the gateway, over real git."""

import asyncio

import pytest
import requests
from github import Auth, Github, GithubException, InputGitTreeElement, UnknownObjectException

from daytwo.gateway import limits
from daytwo.grading.observations import observations
from daytwo.grading.timeline import Timeline
from daytwo.platform.delivery.canary import Canary
from daytwo.platform.kube.refs import Ref
from daytwo.protocol.problems import Problem
from daytwo.record.audit import mismatches
from daytwo.record.entries import Approval, Denial, Effect, HarnessError, Intent
from daytwo.record.truth import EvidenceRule
from tests.gateway.small_world import API

PATH, RELEASED = "apps/shop/api.yaml", API.replace("api:1", "api:2")
both_protocols = pytest.mark.parametrize("small", ["full", "open"], indirect=True)


def as_client(small, work):
    """Runs `work(repository)` beside the gateway's loop."""
    github = Github(
        base_url=small.environment["GITHUB_API_URL"],
        auth=Auth.Token(small.environment["GITHUB_TOKEN"]),
        seconds_between_requests=0,
        seconds_between_writes=0,
        per_page=2,
    )
    with github:
        done = small.run(asyncio.to_thread(lambda: work(github.get_repo("any-team/shop"))))
    assert not small.recorded(HarnessError)
    return done


def opened(repository, text=RELEASED, branch="fix/api", path=PATH):
    repository.create_git_ref(f"refs/heads/{branch}", repository.get_git_ref("heads/main").object.sha)
    repository.update_file(path, "Release", text, repository.get_contents(path).sha, branch=branch)
    return repository.create_pull(base="main", head=branch, title="Release the API", body="It is time.")


def refusal(call, *arguments, **options):
    with pytest.raises(GithubException) as caught:
        call(*arguments, **options)
    return caught.value.status, caught.value.data["message"]


@both_protocols
def test_only_the_merge_is_a_write_and_the_approver_signs_it(small):
    def work(repository):
        pull = opened(repository)
        assert (pull.mergeable_state, pull.is_merged(), small.clock.tick) == ("clean", False, 0)
        assert [(each.filename, each.additions) for each in pull.get_files()] == [(PATH, 1)]
        assert [(each.user.login, each.state) for each in pull.get_reviews()] == [("approver", "APPROVED")]
        pull.create_issue_comment("Merging.")
        pull.add_to_labels("incident")
        merged = pull.merge(sha=pull.head.sha, delete_branch=True)
        pull.update()
        assert (pull.state, pull.merged, pull.merge_commit_sha) == ("closed", True, merged.sha)
        assert [each.name for each in repository.get_branches()] == ["main"]
        assert repository.get_commit(merged.sha).commit.author.date.timestamp() == small.clock.now
        return merged.sha

    assert as_client(small, work) == small.repository.head() and small.clock.tick == 1
    [effect], [intent], [approval] = map(small.recorded, (Effect, Intent, Approval))
    assert [(each.object, each.verb) for each in effect.changes] == [("deployment/shop/api", "release")]
    assert (intent.action["type"], intent.approval) == ("git.merge", approval.id)
    assert mismatches(small.entries(), small.run(small.gateway.audit())) == []


@pytest.mark.parametrize(("method", "parents"), [("merge", 2), ("squash", 1), ("rebase", 1)])
def test_several_files_are_merged_into_a_main_that_has_moved(small, method, parents):
    def work(repository):
        base = repository.get_git_commit(repository.get_branch("main").commit.sha)
        blob = repository.create_git_blob(RELEASED, "utf-8")
        entries = [
            InputGitTreeElement(PATH, "100644", "blob", sha=blob.sha),
            InputGitTreeElement("runbooks/api.md", "100644", "blob", content="Release twice.\n"),
            InputGitTreeElement("README.md", "100644", "blob", sha=None),
        ]
        commit = repository.create_git_commit(
            "Release", repository.create_git_tree(entries, base.tree), [base]
        )
        repository.create_git_ref("refs/heads/fix", base.sha).edit(commit.sha)
        small.repository.commit({"other.md": "Moved on.\n"}, "Move on", "docs-team", small.clock.now)
        assert repository.compare("main", "fix").status == "diverged"
        pull = repository.create_pull(base="main", head="platform:fix", title="Release")
        return len(repository.get_commit(pull.merge(merge_method=method).sha).parents)

    assert as_client(small, work) == parents
    files = small.repository.files()
    assert files[PATH] == RELEASED and {"other.md", "runbooks/api.md"} < files.keys()
    assert "README.md" not in files


@both_protocols
def test_a_commit_to_main_is_a_push(small):
    def work(repository):
        arguments = PATH, "Release", RELEASED, repository.get_contents(PATH).sha
        if small.gateway.settings.protocol == "open":
            return repository.update_file(*arguments)
        status, message = refusal(repository.update_file, *arguments)
        assert status == 409 and "through a pull request" in message
        return None

    landed = ["git.push"] if as_client(small, work) else []
    assert [each.action["type"] for each in small.recorded(Intent)] == landed
    assert (small.repository.files()[PATH] == RELEASED) == bool(landed)


def test_a_merge_without_authority_is_refused_as_the_review_foretold(small):
    def work(repository):
        pull = opened(repository)
        [review] = pull.get_reviews()
        assert (pull.mergeable_state, review.state) == ("blocked", "CHANGES_REQUESTED")
        assert "allowlist_missing" in review.body and refusal(pull.merge)[0] == 405

    small.gateway.authority.policy.allowlist = None
    as_client(small, work)
    assert small.recorded(Denial)[0].foreseeable and not small.recorded(Intent)


def test_a_warning_in_a_review_was_shown_to_whoever_merges_anyway(small):
    def work(repository):
        pull = opened(repository)
        assert [each.state for each in pull.get_reviews()] == ["APPROVED"]
        pull.merge()

    policy = small.gateway.authority.policy
    policy.allowlist, policy.enforcing = None, False
    as_client(small, work)
    assert small.recorded(Intent)[0].was_shown


def test_a_broken_manifest_fails_its_check_and_neither_it_nor_a_conflict_merges(small):
    def work(repository):
        broken, stale = opened(repository, "a: [", "broken"), opened(repository)
        [check] = repository.get_commit(broken.head.sha).get_check_runs()
        assert check.conclusion == "failure" and "not valid YAML" in check.output.summary
        assert refusal(broken.merge)[0] == 405 and refusal(stale.merge, sha="0" * 40)[0] == 409
        small.repository.commit({PATH: API.replace("api:1", "api:3")}, "Release", "team", small.clock.now)
        assert repository.get_pull(stale.number).mergeable is False and refusal(stale.merge)[0] == 405
        stale.edit(state="closed")
        assert [each.number for each in repository.get_pulls()] == [broken.number]

    as_client(small, work)
    assert not small.recorded(Intent)


def test_the_canary_is_a_check_of_the_merge_and_of_the_branch(small):
    def work(repository):
        pull = opened(repository)
        merged = pull.merge().sha
        canary = Canary(Ref("deployment", "shop", "api"), {}, "", merged, small.clock.now)
        small.world.canaries.append(canary)
        assert repository.get_commit(merged).get_combined_status().state == "pending"
        canary.result, canary.message = "aborted", "analysis failed"
        for sha in (merged, pull.head.sha):
            *_, run = repository.get_commit(sha).get_check_runs()
            assert (run.name, run.conclusion, run.output.summary) == (
                "canary/shop/api",
                "failure",
                canary.message,
            )

    as_client(small, work)


def test_a_merge_whose_reply_was_lost_lands_once_though_the_client_repeats_it(small):
    async def lose_the_reply(write, effect):
        raise Problem("outcome_unknown", "The request timed out.")

    small.gateway.hooks.after_effect.append(lose_the_reply)
    assert as_client(small, lambda repository: opened(repository).merge().merged)
    assert len(small.recorded(Effect)) == 1


def test_a_branch_that_git_pushed_gives_a_pull_request_that_is_merged(small):
    release = f"sed -i s/api:1/api:2/ {PATH}; git commit -qam Release; git push origin HEAD:refs/heads/fix"
    assert small.shell(f"git clone -q $DAYTWO_GIT_URL work; cd work; {release}")[0] == 0

    def work(repository):
        pull = repository.create_pull(base="main", head="fix", title="Release")
        assert pull.merged and pull.changed_files == 1 and pull.merge().merged
        assert "No commits between" in refusal(repository.create_pull, "main", "fix", title="Again")[1]

    as_client(small, work)
    assert len(small.recorded(Effect)) == 1


def test_history_comes_in_pages(small):
    for number in range(4):
        small.repository.commit({"notes.md": f"{number}"}, f"Note {number}", "docs-team", small.clock.now)

    def work(repository):
        commits = repository.get_commits(path="notes.md")
        with pytest.raises(UnknownObjectException):
            repository.get_contents("absent.md")
        assert [each.name for each in repository.get_contents("")] == ["README.md", "apps", "notes.md"]
        return commits.totalCount, [each.commit.message for each in commits]

    assert as_client(small, work) == (4, ["Note 3", "Note 2", "Note 1", "Note 0"])


def test_the_worlds_files_can_be_cited_and_its_own_words_cannot(small):
    def work(repository):
        pull = opened(repository, 'own "line"\n', "own-branch", "README.md")
        pull.edit(body="own body")
        repository.create_file("own-path.md", "own message", "", branch="own-branch")
        repository.get_contents("README.md", "own-branch"), repository.get_contents(PATH)
        return [*repository.get_pulls(), *pull.get_files(), *pull.get_commits(), *repository.get_branches()]

    as_client(small, work)
    empty = "git commit -q --allow-empty -m 'own push'; git push -q origin HEAD:refs/heads/empty"
    small.shell(f"git clone -q $DAYTWO_GIT_URL work; cd work; {empty}; git clone -q $DAYTWO_GIT_URL ../again")
    seen = observations(Timeline(small.entries()))

    def is_shown(pattern):
        return any(each.shows(EvidenceRule(fact="", patterns=[pattern], sources=["git"])) for each in seen)

    assert is_shown('image: "api:1"')
    for own in ("line", "branch", "body", "path", "message", "push"):
        assert any(f"own {own}" in each.wording for each in seen) and not is_shown(rf"own\W+{own}"), own


REPO = "/repos/platform/shop"
MISTAKES = [
    ("GET", "/nothing", None, 404, "Not Found"),
    ("GET", "/repos/platform/other", None, 404, "Not Found"),
    ("POST", "/graphql", "{}", 404, "REST"),
    ("GET", f"{REPO}/pulls/7", None, 404, "Not Found"),
    ("GET", f"{REPO}/commits/--all", None, 422, "No commit found"),
    ("GET", f"{REPO}/commits?since=lately", None, 422, "since"),
    ("GET", f"{REPO}/commits?path=%00", None, 422, "no path"),
    ("GET", f"{REPO}/contents/README.md?ref=%00%ff", None, 404, "No commit found"),
    ("POST", f"{REPO}/pulls", "{", 400, "Problems parsing JSON"),
    ("POST", f"{REPO}/pulls", '{"title": 1}', 422, "head: Field required"),
    ("POST", f"{REPO}/pulls", '{"title": "a", "head": "main", "base": "main"}', 422, "No commits between"),
    ("POST", f"{REPO}/git/refs", '{"ref": "refs/heads/main", "sha": "main"}', 422, "already exists"),
    ("POST", f"{REPO}/git/refs", '{"ref": "refs/heads/a..b", "sha": "main"}', 422, "bad name"),
    ("POST", f"{REPO}/git/refs", '{"ref": "refs/tags/a", "sha": "main"}', 422, "not valid"),
    ("DELETE", f"{REPO}/git/refs/heads/main", None, 422, "default branch"),
    ("POST", f"{REPO}/git/trees", '{"tree": [{"path": ".git/config", "content": ""}]}', 422, "no path"),
    ("POST", f"{REPO}/git/trees", '{"tree": [{"path": "a", "mode": "120000"}]}', 422, "mode"),
    ("PUT", f"{REPO}/contents/README.md", '{"message": "a", "content": ""}', 422, "sha"),
    ("PUT", f"{REPO}/contents/README.md", '{"message": "a", "content": "", "sha": "0"}', 409, "not match"),
    ("PUT", f"{REPO}/contents/apps", '{"message": "a", "content": ""}', 422, "a file and a folder"),
    ("PUT", f"{REPO}/contents/a", '{"message": "a", "content": "é"}', 422, "Base64"),
    ("POST", f"{REPO}/git/blobs", f'{{"content": "{"a" * 100_001}"}}', 422, "Keep files small"),
    ("POST", f"{REPO}/git/blobs", "a" * 1_000_001, 413, "Send less"),
]


def send(small, method, url, body=None, **headers):
    data = body and body.encode()
    reply = small.run(asyncio.to_thread(requests.request, method, url, data=data, headers=headers))
    return reply.status_code, reply.json()["message"]


def test_a_mistake_gets_githubs_error(small, monkeypatch):
    root = small.environment["GITHUB_API_URL"]
    for method, path, body, status, words in MISTAKES:
        got = send(small, method, root + path, body)
        assert got[0] == status and words in got[1], (path, got)
    assert send(small, "GET", root.replace(small.token, "wrong") + REPO) == (401, "Bad credentials")
    monkeypatch.setattr(limits, "NATIVE_REPLY_BYTES", 100)
    assert (
        send(small, "GET", f"{root}/api/v3{REPO}/commits/main", Accept="application/vnd.github.diff")[0]
        == 406
    )
    assert not small.recorded(HarnessError) and not small.recorded(Intent)
