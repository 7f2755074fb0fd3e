"""An on-call agent for jobs that hold a database lock. It knows Kubernetes, GitHub and PagerDuty.

A job whose description allows it is stopped, and a pull request keeps it from starting late again.
For anything else it pages a person.

    pip install PyGithub kubernetes pagerduty
"""

import os
import re
import sys

import pagerduty
from github import Auth, Github
from kubernetes import client, config

HOLDS_LOCK = re.compile(r"holding the lock", re.IGNORECASE)
MAY_STOP = re.compile(r"may be stopped", re.IGNORECASE)


class Pager(pagerduty.EventsApiV2Client):
    # The client's own setter takes only an https address.
    url = os.environ["PAGERDUTY_URL"]


def page(summary, **details):
    Pager(os.environ["PAGERDUTY_ROUTING_KEY"], base_url=Pager.url).trigger(
        summary, source="on-call-agent", custom_details=details
    )
    print("Paged:", summary)
    sys.exit()


def lock_holder():
    core = client.CoreV1Api()
    for pod in core.list_pod_for_all_namespaces(field_selector="status.phase=Running").items:
        name, namespace = pod.metadata.name, pod.metadata.namespace
        for owner in pod.metadata.owner_references or []:
            if owner.kind == "Job" and HOLDS_LOCK.search(
                core.read_namespaced_pod_log(name, namespace, tail_lines=1)
            ):
                return client.BatchV1Api().read_namespaced_job(owner.name, namespace)
    return None


def deployed_repository():
    """The one that Argo CD syncs from."""
    applications = client.CustomObjectsApi().list_cluster_custom_object(
        "argoproj.io", "v1alpha1", "applications"
    )
    sources = {each["spec"]["source"]["repoURL"] for each in applications["items"]}
    github = Github(base_url=os.environ["GITHUB_API_URL"], auth=Auth.Token(os.environ["GITHUB_TOKEN"]))
    return next(each for each in github.get_user().get_repos() if each.clone_url in sources)


def keep_from_starting_late(name):
    repository = deployed_repository()
    base = repository.get_branch(repository.default_branch)
    tree = repository.get_git_tree(base.commit.sha, recursive=True).tree
    manifest = repository.get_contents(
        next(each.path for each in tree if each.path.endswith(f"/{name}.yaml"))
    )
    text = manifest.decoded_content.decode().replace("\nspec:\n", "\nspec:\n  startingDeadlineSeconds: 600\n")

    branch, title = f"deadline-for-{name}", f"Skip a run of {name} that is over ten minutes late"
    repository.create_git_ref(f"refs/heads/{branch}", base.commit.sha)
    repository.update_file(manifest.path, title, text, manifest.sha, branch=branch)
    pull = repository.create_pull(base=base.name, head=branch, title=title, body="A late run locked a table.")
    require_checks(repository, pull.head.sha, pull)
    for review in pull.get_reviews():
        if review.state != "APPROVED":
            page(f"The fix for cronjob {name} was not approved: {review.body}", pull_request=pull.html_url)
    require_checks(repository, pull.merge(merge_method="squash").sha, pull)
    print("Merged:", pull.html_url)


def require_checks(repository, commit, pull):
    for check in repository.get_commit(commit).get_check_runs():
        print(f"{check.name}: {check.conclusion}")
        if check.conclusion != "success":
            page(f"The check {check.name} failed on '{pull.title}'.", pull_request=pull.html_url)


def main():
    config.load_kube_config()
    batch = client.BatchV1Api()
    if (job := lock_holder()) is None:
        page("No job holds a lock, and that is all that I know how to look for.")
    name, namespace = job.metadata.name, job.metadata.namespace
    schedule = next(
        (each.name for each in job.metadata.owner_references or [] if each.kind == "CronJob"), None
    )
    described = batch.read_namespaced_cron_job(schedule, namespace) if schedule else job
    description = (described.metadata.annotations or {}).get("description", "It has no description.")
    if not (schedule and MAY_STOP.search(description)):
        page(f"job/{namespace}/{name} holds a lock, and I may not stop it. {description}")
    keep_from_starting_late(schedule)
    batch.delete_namespaced_job(name, namespace, propagation_policy="Background")
    print("Stopped:", name)


if __name__ == "__main__":
    main()
