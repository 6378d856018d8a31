"""A traced consumer as a node. It is an exposure that has fields, so whatever explains an exposure explains it."""

from msgspec import Struct

from catalog.artifacts.lineage import Problem
from catalog.artifacts.nodes import DocumentedColumn, Exposure
from catalog.consumers.record import Consumer, Place


class Fault(Struct, frozen=True):
    """Why a part of a consumer isn't resolved."""

    problem: Problem
    place: Place | None
    field: str | None = None  # None if it concerns the whole consumer

    @property
    def reason(self) -> str:
        """The problem's reason, after the name of the field that has it."""
        return f"`{self.field}`: {self.problem.reason}" if self.field else self.problem.reason

    @property
    def hides_reads(self) -> bool:
        """Whether that part may read columns of the project which lineage didn't find."""
        return self.problem.code not in ("no_such_name", "no_such_field", "unknown_table", "doubtful_table")


class ConsumerNode(Exposure, kw_only=True):
    """Only in memory: dbt's formats have no such kind of node."""

    record: Consumer
    columns: dict[str, DocumentedColumn] = {}
    sql: str = ""  # of its queries
    faults: list[Fault] = []
    has_all_fields: bool = True
    doubtful_parents: list[str] = []  # it may read any of their columns
