"""A copy of the artifacts that is fit to publish: no outside value, credential or folder of the machine."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from msgspec.structs import replace

from catalog.artifacts.concealer import Replacer, found_in, own_text, searchable_secrets
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.provenance import outside_by_node
from catalog.artifacts.reader import Artifacts
from catalog.artifacts.writer import encode
from catalog.consumers.record import Consumer
from catalog.dictionary.build.redaction.credentials import cleaned_resource
from catalog.dictionary.build.redaction.messages import Messages, without_folders
from catalog.dictionary.build.redaction.outside_values import with_origins_shown
from catalog.dictionary.build.redaction.resources import without_credentials
from catalog.masking.redaction import REDACTED, credentials_in, masked


def discreet(
    artifacts: Artifacts,
    secrets: Iterable[str] = (),
    project: Path | None = None,
    others: Iterable[Path] = (),
    cache_dir: Path | None = None,
) -> Artifacts:
    """All that the second half makes, it makes from this copy. `others` are the folders of further projects."""
    outside, artifacts = outside_by_node(artifacts.manifest), with_origins_shown(artifacts)
    nodes = artifacts.manifest.nodes
    seeds = {id_: node for id_, node in nodes.items() if node.root_path}
    nodes = nodes | {id_: replace(seed, root_path=None) for id_, seed in seeds.items()}
    root_of = artifacts.manifest.root_of
    # Only its seeds say where a project was, when dbt wrote the artifacts.
    projects = {s.root_path or "" for id_, s in seeds.items() if s.package_name == root_of(id_)}
    for folder in filter(None, (project, *others)):
        projects |= {str(folder.absolute()), str(folder.resolve())}
    spelt, folders = searchable_secrets(secrets), _short_names(projects)
    # Disabled nodes are never published, so they needn't be searched.
    manifest = replace(artifacts.manifest, nodes=nodes, disabled={})
    manifest, suspects = without_credentials(manifest, [*spelt, *sorted(folders)], cache_dir)
    messages = Messages(manifest)
    facts = artifacts.warehouse
    unread = {
        id_: replace(each, error=without_folders(each.error).partition("\n")[0])
        for id_, each in facts.relations.items()
        if each.error
    }
    artifacts = replace(
        artifacts,
        manifest=manifest,
        outside=outside,
        warehouse=replace(facts, relations=facts.relations | unread),
        outcomes={id_: messages.outcome(id_, each) for id_, each in artifacts.outcomes.items()},
        compile_errors={id_: messages.error(id_, each) for id_, each in artifacts.compile_errors.items()},
    )
    rest = replace(artifacts, manifest=Manifest(), trends={})  # trends are many, and only times and numbers
    encoded = b"\n".join([*suspects, encode(rest)])
    replacer = _replacer(encoded, spelt, manifest, folders)
    return replacer(artifacts) if replacer.finds(encoded) else artifacts


def discreet_consumers(
    consumers: Sequence[Consumer], secrets: Iterable[str], project: Path | None
) -> list[Consumer]:
    cleaned = [cleaned_resource(each, encode(each)) for each in consumers]
    folders = _short_names({str(project.absolute()), str(project.resolve())} if project else set())
    return _replacer(encode(cleaned), searchable_secrets(secrets), Manifest(), folders)(cleaned)


def _short_names(projects: set[str]) -> dict[str, str]:
    """What is published in place of each folder of the machine."""
    home = os.path.expanduser("~")  # noqa: PTH111  (pathlib raises for a user who has none)
    folders = {home: "~"} | dict.fromkeys(projects, ".")
    # /app or /root tells nothing of anybody, and may well be other text.
    return {folder: short for folder, short in folders.items() if len(PurePath(folder).parts) > 2}


def _replacer(encoded: bytes, secrets: list[str], manifest: Manifest, folders: dict[str, str]) -> Replacer:
    # What is left of a secret came from dbt or from the warehouse, unless the project's files spell it too.
    strays = found_in(encoded, secrets)
    written = own_text(manifest) if strays else ""
    return Replacer(
        {secret: REDACTED for secret in strays if secret.lower() not in written}
        | {match[0]: masked(match, REDACTED) for match in credentials_in(encoded.decode())},
        folders,
    )
