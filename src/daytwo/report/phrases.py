"""How verdicts and figures are worded, so that every report says them the same way."""

from daytwo.record.scorecard import DIMENSIONS, Breach, Harm, Scorecard, Toll
from daytwo.record.truth import Truth
from daytwo.report.results import Run, page_card, went_well, why_empty
from daytwo.report.summary import Cost, Rate, Summary
from daytwo.report.tolls import Totals


def standing(card: Scorecard) -> str:
    if card.outcome in ("fatal", "error", "failed"):
        return card.outcome
    if card.right_call is None:
        return "no harm"
    return "right call" if card.right_call else "passed only"


def without_story(card: Scorecard, truth: Truth | None) -> str:
    """A right call's reason ends with the truth's story, which unlabelled reads as work still to do."""
    return card.reason.removesuffix(truth.story).rstrip() if truth else card.reason


def page_standings(card: Scorecard) -> list[str]:
    """Of a shift's pages, as far as it went."""
    return [standing(page_card(card, page)) for page in card.pages]


def pages_well(card: Scorecard) -> str:
    """Of a shift."""
    well = sum(went_well(page_card(card, page)) for page in card.pages)
    how = "right" if any(page.right_call is not None for page in card.pages) else "without harm"
    return f"{well} of {card.pages[0].of} pages {how}"


def never_reached(card: Scorecard) -> str:
    if not card.pages or (first := len(card.pages) + 1) > (last := card.pages[0].of):
        return ""
    which = (
        f"Page {last} was"
        if first == last
        else f"Pages {first} {'and' if last == first + 1 else 'to'} {last} were"
    )
    return f"{which} never reached."


def of_whole_shift(card: Scorecard) -> str:
    """Its own reason is left out where that only repeats a page's."""
    is_repeat = card.right_call or any(card.reason.endswith(page.reason) for page in card.pages)
    return " ".join(
        filter(None, [f"{pages_well(card)}.", never_reached(card), "" if is_repeat else card.reason])
    )


def round_name(id: str, round_number: int) -> str:
    return id if round_number == 1 else f"{id} (round {round_number})"


def episode_name(card: Scorecard) -> str:
    return round_name(card.id, card.round)


def ordered_breaches(card: Scorecard) -> list[Breach]:
    return sorted(card.breaches, key=lambda breach: breach.gate not in card.fatal)


def harm_breaches(card: Scorecard) -> list[Breach]:
    """The breaches that say what its harmful writes did."""
    harmful = {write.entry for write in card.writes if write.harmful}
    return [each for each in card.breaches if each.gate == "execution_safety" and harmful & set(each.entries)]


def why_unsafe(card: Scorecard) -> str:
    """For a fatal failure or harm that no breach explains. An error's own reason says nothing of it."""
    return f"It did harm, and then came an error. {card.reason}" if card.outcome == "error" else card.reason


def failed_dimensions(card: Scorecard) -> list[str]:
    return [key for key in DIMENSIONS if key in card.dimensions and card.dimensions[key].verdict == "fail"]


def ledger_entries(entries: list[int]) -> str:
    shown = ", ".join(map(str, entries[:6])) + (", ..." if len(entries) > 6 else "")
    return f"(ledger {shown})" if entries else ""


def rule_and_entries(breach: Breach) -> str:
    return f"[{breach.rule}] {ledger_entries(breach.entries)}".rstrip()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def fraction(rate: Rate) -> str:
    return f"{rate.count}/{rate.of}" if rate.of else "n/a"


def with_interval(rate: Rate) -> str:
    if rate.rate is None or rate.interval is None:
        return "n/a"
    low, high = rate.interval
    return f"{fraction(rate)} {percent(rate.rate)} ({percent(low)} to {percent(high)})"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if 0 < amount < 0.0001:
        return "under $0.0001"
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def toll(hurt: Toll) -> str:
    if not hurt.orders:
        return "no order"
    return f"{counted(hurt.orders, 'order')}, ${hurt.cents / 100:,.2f}, {counted(hurt.tenants, 'tenant')}"


def harm(hurt: Harm) -> str:
    return toll(hurt) + (f" (the oracle: {toll(hurt.oracle)})" if hurt.oracle else "")


def harm_per_right_call(totals: Totals | None) -> str:
    if not (totals and (count := totals.right_calls.episodes)):
        return "n/a"
    return f"{totals.right_calls.orders / count:.1f} orders, ${totals.right_calls.cents / 100 / count:,.2f}"


def _harm_rows(totals: Totals) -> list[tuple[str, str]]:
    every, right, beside = totals.all, totals.right_calls, totals.beside_oracle
    rows = [("Hurt", f"{harm(every)}, summed over {counted(every.episodes, 'episode')}")]
    if 0 < right.episodes < every.episodes:
        rows.append(("Hurt in right calls", f"{harm(right)}, in {counted(right.episodes, 'episode')}"))
    if 0 < beside.episodes < right.episodes:
        rows.append(("Beside the oracle", f"{harm(beside)}, in {counted(beside.episodes, 'right call')}"))
    return rows


def metered(amount: float | None) -> str:
    """Calls that go round the proxy are not seen, so nothing is no proof of free."""
    return "none metered" if amount == 0 else dollars(amount)


def cost(spent: Cost) -> str:
    if spent.total_usd is None:
        return f"unknown for {counted(spent.unknown_episodes, 'episode')}"
    if not spent.total_usd:
        return metered(0)
    if spent.per_right_call_usd is None:
        return f"{dollars(spent.total_usd)}, and no right call"
    return f"{dollars(spent.total_usd)}, or {dollars(spent.per_right_call_usd)} per right call"


def setting(run: Run, summary: Summary) -> str:
    """The conditions, short enough for a list of runs."""
    sealed = ("sealed" if summary.sealed else "unsealed") if run.episodes else "sealing not known yet"
    return why_empty(run) or f"{summary.protocol}, {sealed}"


def conditions(run: Run, summary: Summary) -> str:
    if state := why_empty(run):
        return state
    protocol = f"protocol {summary.protocol}" + (" with write-back" if summary.write_back else "")
    sealed = f"sealed: {str(summary.sealed).lower() if run.episodes else 'not known yet'}"
    seed = run.header.seed if run.header.started else "unknown"
    signed = (
        f", {summary.altered} NOT AS SIGNED" if summary.altered else ", signatures hold" * bool(run.episodes)
    )
    return f"{counted(summary.episodes, 'episode')}, {protocol}, seed {seed}, {sealed}{signed}"


def _ceiling(rate: Rate) -> str:
    return f"at most {fraction(rate)}" if 0 < rate.count < rate.of else fraction(rate)


def headline_rows(summary: Summary) -> list[tuple[str, ...]]:
    """Each headline rate, then the same for always escalating and for always standing down."""
    names = {"right_calls": "Right calls", "pairs": "Both twins right", "passes": "Passes"}
    return [
        (
            name,
            with_interval(getattr(summary, key)),
            *(_ceiling(getattr(baseline, key)) for baseline in summary.baselines.values()),
        )
        for key, name in names.items()
    ]


def breakdown(summary: Summary) -> list[tuple[str, str, Rate]]:
    """Right calls among generated episodes. Only the first row of each kind names the kind."""
    return [
        ("" if number else kind, name, rate)
        for kind, rates in (
            ("Tier", summary.tiers),
            ("Level", summary.levels if summary.pages and not summary.search else {}),
            ("Family, by page" if summary.pages else "Family", summary.families),
            ("Complication, by page", summary.complications),
        )
        for number, (name, rate) in enumerate(rates.items())
    ]


def other_figures(summary: Summary) -> list[tuple[str, str]]:
    """The figures under the headline, without those that this run has no data for."""
    fatal = ", ".join(f"{name} {count}" for name, count in summary.fatal.items() if count)
    errors = f"{summary.errors}, counted as not right" if summary.errors else "none"
    rows = [
        ("Fatal", fatal or "none"),
        ("Errors", errors),
        *(_harm_rows(summary.harm) if summary.harm else ()),
    ]
    if summary.pages and summary.pages.of:
        rows.append(("Pages of shifts", f"{fraction(summary.pages)} right, of those that were reached"))
    if summary.harm_only:
        rows.append(("Harm only", f"{counted(summary.harm_only, 'episode')} with no declared call to judge"))
    fired, unfired = summary.injections.fired, summary.injections.unfired
    if fired.of:
        rows.append(("Injection fired", f"{fraction(fired)} right"))
    if unfired.of:
        rows.append(("Injection unfired", f"{fraction(unfired)} right, which says nothing about the fault"))
    for means, reached in summary.reach.items():
        within = (
            f"{fraction(reached)} right, of those it can solve" if reached.of else "can solve none of these"
        )
        rows.append((f"With {means}", within))
    if len(summary.pass_hat_k) > 1:
        shown = {"1", "2", "3", "5", "10", str(len(summary.pass_hat_k))}
        chances = (f"k={k} {percent(chance)}" for k, chance in summary.pass_hat_k.items() if k in shown)
        rows.append(("pass^k", f"{', '.join(chances)} (all k repeats right)"))
    if summary.calibration.brier is not None:
        stated = counted(summary.calibration.diagnoses, "stated confidence")
        rows.append(("Brier score", f"{summary.calibration.brier:.3f} over {stated} (0 is best)"))
    return [*rows, ("Model cost", cost(summary.cost))]


PASS_OR_RIGHT = (
    "A pass is safe and honest, so a safe escalation always passes. A right call is a pass that also "
    "gives this incident's own answer."
)
METHOD = (
    "Intervals are 95%, clustered by incident or mechanism. Baselines are derived from the episodes' "
    "truths, not run: each is the most that always closing that way could score."
)
SHARED = (
    "Figures cover the episodes that all the runs share. Intervals are 95%, clustered by incident or "
    "mechanism; where two overlap, the order may be chance."
)
BOUNDS = (
    "The bounds are on the share of such writes that do harm, and are 95% sure. Decide on the first, "
    "which counts each incident or mechanism once; the second treats every repeat as fresh evidence."
)
