"""A seed gives one company, whose files hold together."""

from collections import Counter

import pytest

from daytwo.apps.company import edits
from daytwo.apps.company.app import profile_of
from daytwo.apps.company.founding import found
from daytwo.apps.company.framework import modules
from daytwo.apps.company.model import roles
from daytwo.apps.company.repository import first_files
from daytwo.incidents.generator.levels import MOST_SERVICES
from daytwo.platform.blueprint import Pipeline
from daytwo.platform.delivery import builds, desired
from daytwo.platform.kube import pod_limits


def depth(service, path=()):
    assert service not in path, "a call that comes back would hang a service that has one thread"
    return 1 + max((depth(each, (*path, service)) for each in service.upstreams), default=0)


def test_no_two_roles_share_a_name_or_a_vendor():
    used = Counter(name for role in roles().values() for name in (*role.names, *role.vendors))
    assert max(used.values()) == 1


@pytest.mark.parametrize(("fewest", "most"), [(10, 14), (15, 25), (25, 40)])
def test_a_company_has_its_size_and_chains_at_least_four_deep(fewest, most):
    companies = [found(seed, fewest, most) for seed in range(60)]
    assert {fewest, most} <= {len(each.services) for each in companies} <= {*range(fewest, most + 1)}
    assert all(depth(each.the("storefront")) >= 4 and len(each.teams) >= 3 for each in companies)


def test_a_caller_waits_longer_than_all_that_it_waits_for():
    services = [service for seed in range(30) for service in found(seed, 25, 40).services]
    assert all(each.timeout_ms > called.timeout_ms for each in services for called in each.upstreams)


def test_seeds_differ_in_their_graphs_and_not_only_in_their_names():
    graphs = {
        frozenset(
            (each.role.id, called.role.id) for each in found(seed, 15, 25).services for called in each.calls
        )
        for seed in range(50)
    }
    assert len(graphs) == 50


@pytest.mark.parametrize("seed", range(4))
def test_the_largest_companies_build_and_stay_within_the_limits(seed):
    company = found(seed, MOST_SERVICES, MOST_SERVICES)
    style, profile = company.style, profile_of(company)
    files = first_files(company, profile, exposes_errors=False)
    pipeline = Pipeline(
        style.source_folder, style.entry, frozenset((*modules.STANDARD, style.framework)), "", ()
    )
    for service in company.services:
        assert builds.problem_in({style.entry: files[service.source]}, pipeline) is None
    objects = desired.manifests(profile, files).values()
    assert len(objects) < 0.6 * desired.MOST_MANIFESTS, "a long shift and its candidate add more"
    assert all(count <= most for count, most, _ in pod_limits.in_all(objects, len(company.nodes)))


def test_a_change_to_source_is_released_with_the_imports_that_it_needs():
    company = found(1, 10, 10)
    site, files = company.the("flags"), first_files(company, profile_of(company), exposes_errors=False)
    changed = edits.applied(
        company, [edits.code(site, "    return {\n", '    log.info("asked")\n    return {\n')], files
    )
    version = changed[f"{site.folder}/VERSION"].strip()
    assert version != site.version
    assert f"/{site.name}:{version}\n" in changed[site.manifest]
    assert f"from {company.style.framework} import App, log\n" in changed[site.source]


def test_an_edit_that_does_not_find_its_place_says_so():
    company = found(1, 10, 10)
    site, files = company.the("flags"), first_files(company, profile_of(company), exposes_errors=False)
    with pytest.raises(ValueError, match=f"'nowhere' occurs 0 times in {site.source}"):
        edits.applied(company, [edits.code(site, "nowhere", "")], files)
