"""A project's consumers, for `docs generate` and `check`. A project without any loads no reader."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from catalog.api.consumers_file import chosen_consumers, consumers_in
from catalog.artifacts.lineage import Lineage
from catalog.artifacts.reader import Artifacts, read_artifacts
from catalog.consumers.kept import keep_consumers
from catalog.consumers.nodes import ConsumerNode, Fault
from catalog.consumers.project import with_consumers
from catalog.consumers.record import Consumer
from catalog.events import Event, Report
from catalog.lineage.project import Tracer, runner_for
from catalog.lineage.relations import Relations
from catalog.lineage.runner import Runner
from catalog.wording import count

if TYPE_CHECKING:
    from catalog.api.docs.options import DocsOptions
    from catalog.api.invocation import Invocation
    from catalog.checking.subject import Subject


def add_consumers(
    artifacts: Artifacts,
    lineage: Lineage,
    relations: Relations,
    runner: Runner,
    options: "DocsOptions",
    report: Report,
) -> tuple[Artifacts, Lineage, frozenset[str] | None]:
    """The artifacts and lineage with the consumers added, and the ids of the nodes to publish."""
    from catalog.dictionary.build.consumers import with_published_consumers

    listed = chosen_consumers(options.consumers, options.settings.consumers)
    project = options.project_dir or (options.artifacts_dir and options.artifacts_dir.absolute().parent)
    consumers = consumers_in(listed, project or Path(), options.secrets, report)
    keep_consumers(options.target_path, consumers, artifacts.manifest.projects.each)
    artifacts, lineage = with_consumers(artifacts, lineage, relations, runner, consumers)
    selected = options.selected
    if selected is not None and options.publishes_consumers:
        selected = with_published_consumers(artifacts.manifest, selected)
    if nodes := {id_: node for id_, node in _nodes(artifacts).items() if selected is None or id_ in selected}:
        fields = sum(
            column.kind != "unknown" for id_ in nodes for column in lineage.nodes[id_].columns.values()
        )
        faulty = sum(bool(node.faults) for node in nodes.values())
        caveat = f"; parts of {faulty:,} aren't resolved, and their pages say why" if faulty else ""
        report(Event(f"Traced {count(fields, 'field')} in {count(len(nodes), 'consumer')}{caveat}"))
    return artifacts, lineage, selected


def with_checked_consumers(
    subject: "Subject", invocation: "Invocation", runner: Runner, flag: Sequence[str | Path]
) -> "Subject":
    """Under a selection, only those that read a selected node are checked."""
    from catalog.api.settings_file import read_settings
    from catalog.graph.narrowing import asks_to_narrow

    workspace, state = invocation.workspace, invocation.state
    listed = chosen_consumers(flag, read_settings(workspace.root.folder, workspace.report).consumers)
    consumers = consumers_in(
        listed, workspace.root.folder, tuple(workspace.secrets), workspace.report, for_pages=False
    )
    artifacts, lineage = with_consumers(
        subject.artifacts,
        subject.lineage,
        subject.relations,
        runner,
        consumers,
        state.manifest if state else None,
    )
    selected, is_narrowed = set(subject.selected or ()), asks_to_narrow(invocation.flags)
    for id_, node in _nodes(artifacts).items():  # parents first
        has_lost_a_table = any(fault.problem.code == "unknown_table" for fault in node.faults)
        if not is_narrowed or has_lost_a_table or not selected.isdisjoint(node.depends_on.nodes):
            selected.add(id_)
    subject = dataclasses.replace(subject, artifacts=artifacts, lineage=lineage, selected=selected)
    if state:
        was_broken = _broken_in(state.folder, consumers, workspace.target_path / "cache" / "consumers-before")
        subject = dataclasses.replace(subject, was_broken=was_broken)
    return subject


def _broken_in(state: Path, consumers: Sequence[Consumer], cache_dir: Path) -> Callable[[str, Fault], bool]:
    """The state is traced only once something is found broken."""

    @cache
    def faults() -> set[tuple[str, str | None, str]]:
        artifacts = read_artifacts(state)
        runner = runner_for(artifacts.manifest, cache_dir)
        tracer = Tracer(artifacts, runner, None)
        with runner:
            artifacts, _ = with_consumers(artifacts, tracer.trace_all(), tracer.relations, runner, consumers)
        return {
            (id_, f.field, f.problem.reason) for id_, node in _nodes(artifacts).items() for f in node.faults
        }

    return lambda id_, fault: (id_, fault.field, fault.problem.reason) in faults()


def _nodes(artifacts: Artifacts) -> dict[str, ConsumerNode]:
    return {id_: node for id_, node in artifacts.manifest.exposures.items() if isinstance(node, ConsumerNode)}
