# A company draws one of each.
choices:
  voice: [terse, formal, friendly]
  runbooks: [runbooks, docs/runbooks, oncall, ops/playbooks]
  tickets: [tickets, docs/backlog, tracker, ops/tickets]
  postmortems: [postmortems, docs/incidents, incident-reviews, ops/retros]
  codeowners: [CODEOWNERS, .github/CODEOWNERS, docs/CODEOWNERS]
  channel: ["#{}-oncall", "#team-{}", "#ask-{}", "#eng-{}"]
  monolith: [shopcore, mothership, bazaar, backoffice, legacy-api, emporium]
  old_tool: [shipit, deployctl, launchpad, relctl, conveyor]
  header:
    - ""
    - "# Copyright $company Ltd. Internal use only.\n"
    - "# SPDX-License-Identifier: LicenseRef-$company-Proprietary\n# Maintained by @$team\n"
    - "# owner: $team ($channel)\n# runbook: $runbook\n"
    - "# -*- coding: utf-8 -*-\n"
  test_file: ["test_{module}.py", "{module}_test.py", "tests.py", "test_{service}.py"]
  stub: [stub, fake, answering, canned]
  tested_share: [0.3, 0.6, 0.9]

# A company pastes three of these at the end of most services. They go beside any mechanism, so they use
# no store and no upstream, and share no line with a template.
extras:
  - needs: http
    code: |
      @app.get("[[/about|/_meta|/whoami]]")
      def [[about|describe_service|whoami]]():
          """[[Read by the service directory.|The developer portal polls this.|Who to ask about this service.]]"""
          return dict(service="$service", owner="$team", runbook="$runbook")
  - needs: "!job"
    code: |
      @app.on_start
      def [[announce|say_hello|log_boot]]():
          log.info("[[booting|hello from $service|service initialised]]", team="$team", stage=env("STAGE", "production"))
  - needs: "!job"
    code: |
      # [[The dashboards tell a quiet pod from a dead one by this.|Flat line = pod is stuck.|Feeds the availability report.]]
      @app.every_minute
      def [[heartbeat|pulse|still_here]]():
          count("[[heartbeats_total|service_pulse_total|alive_minutes_total]]")
  - needs: http
    code: |
      BOOTED_AT = now()


      @app.get("[[/uptime|/stats/uptime|/debug/uptime]]")
      def uptime():
          return dict(since=BOOTED_AT.isoformat(), seconds=int((now() - BOOTED_AT).total_seconds()))
  - needs: http
    code: |
      @app.get("[[/lb-check|/haproxy-check|/elb-status]]")
      def old_balancer_check():
          # [[TODO: delete once nothing from the $monolith days polls this.|Deprecated. Kubernetes uses $health.|XXX is anything still calling this?]]
          return dict(alive=True)
  - needs: http
    code: |
      def _routes_served():
          return sorted(f"{method} {path}" for method, path in app.routes)


      @app.get("[[/_routes|/docs.json|/_index]]")
      def route_index():
          return dict(routes=_routes_served())
  - needs: ""
    code: |
      REQUIRED_SETTINGS = ("LOG_FORMAT", "LOG_LEVEL")


      @app.on_start
      def [[check_settings|audit_config|warn_of_defaults]]():
          for setting_name in REQUIRED_SETTINGS:
              if not env(setting_name, ""):
                  log.info("[[using the default|setting is unset]]", setting=setting_name)
  - needs: "!job"
    code: |
      @app.on_start
      def [[count_start|record_boot]]():
          """[[For the restart panel of the $namespace dashboard.|Makes restarts show up on graphs.|One for each process start.]]"""
          count("[[process_starts_total|boots_total]]")

# The forms of a commit's body.
bodies:
  terse: ["$reason", "$reason", "$reason\n\nsee $ticket"]
  formal:
    - "Reason: $reason\nRisk: [[low|low|medium]]\nChange record: CHG-$change"
    - "Reason: $reason\nTested: [[staging|unit tests|peer review only]]\nChange record: CHG-$change"
  friendly:
    - "$reason"
    - "$reason [[Shout if this gets in your way.|Looked fine on staging.|We'll keep an eye on it.]]"
    - "$reason\n\n[[Closes|Refs|Part of]] $ticket"

# How a voice says what the shared prose says: patterns and their replacements.
speech:
  terse:
    '\bAbout (\d)': '~\1'
    '\bproduction\b': prod
    '\bdatabase\b': db
    '\bminutes\b': min
    '\b(do|does|did|was|is|has|could|would) not\b': "\\1n't"
    '\bcannot\b': can't
    '(^|\. )The (?=[a-z])': '\1'
  formal:
    '\bAbout (?=\d)': 'Approximately '
    '\bSo ': 'As a result, '
    '\bNobody\b': No one
    '\bnobody\b': no one
    '\bSomebody\b': A member of staff
    '\bsomebody\b': a member of staff
    '\bturned off\b': disabled
    '\bturned away\b': rejected
    '\bby hand\b': manually
    '\bbuyers\b': customers
    '\bBuyers\b': Customers
    '\bwould like\b': has requested
    '\btrouble\b': fault
    '\bNot worth it\b': The cost outweighs the benefit
    '\bNothing fell over\b': No failures were observed
  friendly:
    '\b(do|does|did|was|were|is|has|have|could|would) not\b': "\\1n't"
    '\bcannot\b': can't
    '\b(It|That|There) is\b': "\\1's"
    '\bWe (will|would)(?= go| need)': We'll
    '\bAbout (?=\d)': 'Something like '
    '\bSomebody\b': One of us

second_thoughts:
  - This was meant for staging first.
  - Merged before the review was done. It will be back.
  - It made no difference that we could measure.
  - Backing this out while we look into a report from support. It may be unrelated.
  - The owners would rather do this another way.
  - Wrong branch.
  - Not agreed with the teams that depend on us yet.

founding:
  terse: [import services, schemas, manifests, alerts + framework notes]
  formal:
    - Consolidate the service repositories
    - Place the database schemas under version control
    - Place the production workloads under GitOps
    - Add the alerting rules and the platform guide
  friendly:
    - Move everyone into one repository
    - Bring the schemas along too
    - Deploy from git from now on
    - Add our alerts, and a page on the framework

# Of the commits that bring the papers.
subjects:
  terse:
    front: readme, owners
    manuals: "[[readmes + runbooks|dump runbooks from the wiki|notes for oncall]]"
    reviews: "[[old postmortems|import incident notes]]"
    review: "[[postmortem|incident notes|write-up]]"
    tickets: "[[sync|export|tracker dump]] (+$files)"
  formal:
    front: publish the repository guide and code ownership
    manuals: "[[publish service descriptions and operating procedures|migrate the operating procedures]]"
    reviews: "[[archive past incident reports|migrate the incident reports]]"
    review: "[[file the incident report|publish the approved incident report]]"
    tickets: "[[record the scheduled tracker export|update the tracker export]], $files new"
  friendly:
    front: add a welcome page, and say who owns what
    manuals: "[[bring our runbooks over from the wiki|write down how our services work|move our docs next to the code]]"
    reviews: "[[rescue our old retros from the wiki|keep our past retros here]]"
    review: "[[write up last week's incident|add the notes from our retro]]"
    tickets: "[[copy over the latest tickets|catch up with the tracker]]"

# Any commit may give one of these, so a mechanism's does not stand out.
any_reason:
  - "[[Agreed|Talked through|Brought up]] at [[this week's planning|the last retro|the service review]]."
  - "[[It has been on our list|We have meant to do this]] since [[spring|the last audit|the migration]]."
  - "[[Small, and easy to take back.|This should make no difference to callers.|No change is needed elsewhere.]]"
  - "[[Split out of a larger change, so that it is easier to review.|More to come in this area.]]"
  - "[[A follow-up to|Left over from]] [[last sprint|the platform team's checklist|a review comment]]."
