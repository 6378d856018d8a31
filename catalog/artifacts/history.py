"""`.catalog/history.json`: for each target, every node's latest result and a bounded record of earlier ones."""

from collections.abc import Container

from msgspec import Struct
from msgspec.structs import replace

from catalog.artifacts.metadata import Record

VERSION = 2  # version 1 had no trends
KEPT = 20  # how many builds, row counts and test runs are kept for a node
RECENT_COUNTS = 3  # how many earlier row counts the latest is compared with
_TEST_IDS = ("test.", "unit_test.")
BUILT_IDS = ("model.", "seed.", "snapshot.")


class Outcome(Record, kw_only=True, omit_defaults=True):
    status: str
    at: str  # when a build ended or a test started
    checksum: str = ""  # of the node's file at the time; empty if it has none or it is unknown
    fingerprint: str = ""  # of the rest of its definition; see `definitions.py`
    edited: bool = False  # the node is known to have changed since
    skipped_at: str = ""  # when a later command skipped it
    partial_flag: str = ""  # `--empty` or `--sample`, if it was built with one
    message: str | None = None
    failures: int | None = None
    seconds: float | None = None
    max_loaded_at: str | None = None  # sources only


Outcomes = dict[str, Outcome]  # by unique id


class Build(Struct, array_like=True, gc=False):
    at: str
    seconds: float
    succeeded: bool


class RowCount(Struct, array_like=True, gc=False):
    at: str
    rows: int


class Streak(Struct, array_like=True, gc=False):
    """Consecutive runs of a test with the same result, so that a steady test takes one record."""

    until: str
    runs: int
    passed: bool


class Trend(Record, kw_only=True, omit_defaults=True):
    """A node's recent past, oldest first."""

    builds: list[Build] = []
    counts: list[RowCount] = []
    streaks: list[Streak] = []
    changed_at: str = ""  # when its current definition first ran, if an earlier one is known


Trends = dict[str, Trend]  # by unique id


class History(Record, kw_only=True):
    history_schema_version: int = VERSION
    targets: dict[str, Outcomes] = {}
    trends: dict[str, Trends] = {}  # by target

    def upgraded(self) -> "History":
        """Each result of a version 1 file becomes the first point of its node's trend."""
        if self.history_schema_version >= VERSION:
            return self
        upgraded = History()
        for target, outcomes in self.targets.items():
            ledger = upgraded.ledger(target)
            for id_, outcome in outcomes.items():
                ledger.add(id_, outcome)
        return upgraded

    def ledger(self, target: str) -> "Ledger":
        return Ledger(self.targets.setdefault(target, {}), self.trends.setdefault(target, {}))


class Ledger:
    """One target's results, changed in place. Adding a result twice, or an older one, changes nothing."""

    def __init__(self, outcomes: Outcomes, trends: Trends) -> None:
        self.outcomes, self.trends = outcomes, trends
        self.has_news = False

    def add(self, id_: str, outcome: Outcome) -> None:
        earlier = self.outcomes.get(id_)
        if earlier and outcome.at <= earlier.at:
            return
        if earlier and earlier.status != "skipped" and outcome.status == "skipped":
            if outcome.at <= earlier.skipped_at:
                return
            outcome = replace(earlier, skipped_at=outcome.at)  # which still says what the table holds
        elif earlier and earlier.status == "success" and outcome.status == "reused":
            return  # dbt left the table as it was
        elif outcome.status != "skipped" and id_.startswith(_TEST_IDS + BUILT_IDS):
            self._extend_trend(id_, outcome, earlier)
        self.outcomes[id_], self.has_news = outcome, True

    def count_rows(self, id_: str, at: str, rows: int) -> None:
        """Record a row count. An unchanged one is kept only after a build, or daily while recent counts differ."""
        counts = self.trends.setdefault(id_, Trend()).counts
        built_at = outcome.at if id_.startswith(BUILT_IDS) and (outcome := self.outcomes.get(id_)) else ""
        if at < built_at or (counts and at <= counts[-1].at):
            return
        if counts and counts[-1].rows == rows and counts[-1].at >= built_at:
            has_settled = all(each.rows == rows for each in counts[-RECENT_COUNTS - 1 :])
            if has_settled or counts[-1].at[:10] == at[:10]:
                return
        counts.append(RowCount(at, rows))
        del counts[:-KEPT]
        self.has_news = True

    def forget_trends(self, *, but: Container[str], before: str) -> None:
        """Drops the trends of removed nodes, unless they ran lately, as on another branch."""
        for id_ in [id_ for id_ in self.trends if id_ not in but]:
            if id_ not in self.outcomes or self.outcomes[id_].at < before:
                del self.trends[id_]

    def _extend_trend(self, id_: str, outcome: Outcome, earlier: Outcome | None) -> None:
        trend = self.trends.setdefault(id_, Trend())
        if earlier and _definitions_differ(earlier, outcome):
            trend.changed_at = outcome.at
        if id_.startswith(_TEST_IDS):
            _add_run(trend.streaks, outcome.at, passed=outcome.status == "pass")
        elif outcome.status != "reused":
            seconds = round(outcome.seconds or 0, 3)
            trend.builds.append(Build(outcome.at, seconds, outcome.status == "success"))
            del trend.builds[:-KEPT]


def _definitions_differ(old: Outcome, new: Outcome) -> bool:
    pairs = ((old.checksum, new.checksum), (old.fingerprint, new.fingerprint))
    return old.edited or any(before and after and before != after for before, after in pairs)


def _add_run(streaks: list[Streak], at: str, *, passed: bool) -> None:
    earlier_runs = streaks.pop().runs if streaks and streaks[-1].passed == passed else 0
    streaks.append(Streak(at, earlier_runs + 1, passed))
    if sum(streak.runs for streak in streaks) > KEPT:
        streaks[0].runs -= 1
        if not streaks[0].runs:
            del streaks[0]
