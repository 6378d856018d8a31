"""Commands that read the project, and change nothing in the warehouse."""

import json
from typing import TYPE_CHECKING, Any

import click

from catalog.cli import options
from catalog.cli.arguments import Command
from catalog.cli.early_worker import ready_to_parse
from catalog.cli.terminal.console import finish, opened_project
from catalog.cli.terminal.layout import echo_exactly, printable

if TYPE_CHECKING:
    from catalog.artifacts.concealer import Replacer
    from catalog.artifacts.nodes import GraphNode

_JSON_KEYS = (
    "name", "resource_type", "package_name", "original_file_path", "unique_id", "alias", "config", "tags",
    "depends_on", "source_name",
)  # fmt: skip
_inline = click.option("--inline", metavar="SQL", help="A query to use in place of a node.")
_output = click.option("--output", type=click.Choice(["text", "json"]), default="text")


def _concealer(flags: dict[str, Any]) -> "Replacer":
    """In CI, an answer is a log. Rows carry no taint, so they are searched for the secrets."""
    from catalog.artifacts.concealer import Replacer, searchable_secrets
    from catalog.masking.redaction import REDACTED, secrets_in

    return Replacer(dict.fromkeys(searchable_secrets(secrets_in(flags["vars"])), REDACTED), {})


@click.command(cls=Command)
@options.project
def parse(**flags: Any) -> None:
    """Check the project and write its manifest, without connecting."""
    with ready_to_parse(flags), opened_project(flags) as project:
        project.parse()


@click.command(cls=Command)
@options.selection
@click.option("--output", type=click.Choice(["selector", "name", "path", "json"]), default="selector")
@click.option(
    "--output-keys", multiple=True, help="The fields that --output json prints, such as config.tags."
)
@options.project
def ls(output: str, output_keys: tuple[str, ...], **flags: Any) -> None:
    """List the selected nodes."""
    with opened_project(flags, answers_only=True) as project:
        keys = " ".join(output_keys).split() or _JSON_KEYS
        nodes = project.ls(without_secrets=output == "json")
        lines = [_as_json(node, keys) if output == "json" else _as_text(node, output) for node in nodes]
    if lines:
        echo_exactly("\n".join(lines))


def _as_text(node: "GraphNode", output: str) -> str:
    name = ".".join(filter(None, [getattr(node, "source_name", None), node.name]))
    if output == "path":
        return node.original_file_path
    if output == "name":
        return name + (f".{node.fqn[-1]}" if node.resource_type == "model" and node.fqn[-1] != name else "")
    if node.resource_type in ("model", "seed", "snapshot", "test", "analysis", "operation", "function"):
        return ".".join(node.fqn)
    return f"{node.resource_type}:{node.package_name}.{name}"


def _as_json(node: "GraphNode", keys: Any) -> str:
    import msgspec

    from catalog.artifacts.manifest import published_node

    fields, chosen = msgspec.to_builtins(published_node(node), enc_hook=str), {}
    for key in keys:
        *outer, last = key.split(".")
        level = fields
        for name in outer:
            level = level.get(name) if isinstance(level, dict) else None
        if isinstance(level, dict) and last in level:
            chosen[key] = level[last]
    return json.dumps(chosen)


@click.command("compile", cls=Command)
@options.together(options.selection, _inline, _output, options.full_refresh, options.empty, options.project)
def compile_(inline: str | None, output: str, **flags: Any) -> None:
    """Write each node's SQL under the target path, and print that of a node selected by name."""
    names = " ".join(flags["select"]).split()
    with opened_project(flags, answers_only=bool(inline or names)) as project:
        compilation = project.compile(inline)
    for id_, code in compilation.printable_code.items():
        name = id_ if inline else compilation.manifest.nodes[id_].name
        if inline or name in names:
            echo_exactly(json.dumps({"node": name, "compiled": code}, indent=2) if output == "json" else code)
    finish(compilation.success)


@click.command(cls=Command)
@options.together(options.selection, _inline, _output, options.full_refresh)
@click.option("--limit", type=int, default=5, show_default=True, help="How many rows; -1 for all.")
@options.project
def show(inline: str | None, output: str, limit: int, **flags: Any) -> None:
    """Preview the rows of a node's query, without building it."""
    import msgspec
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    conceal = _concealer(flags)

    def cell(value: object) -> Text:
        return Text("" if value is None else printable(conceal(str(value).replace("\r\n", "\n"))))

    with opened_project(flags, answers_only=True) as project:
        previews = project.show(inline, limit)
    for preview in previews:
        if output == "json":
            rows = [dict(zip(preview.columns, row, strict=True)) for row in preview.rows]
            encoder = msgspec.json.Encoder(enc_hook=str, decimal_format="number")
            echo_exactly(
                conceal(msgspec.json.format(encoder.encode({"node": preview.name, "show": rows})).decode())
            )
            continue
        table = Table(title=cell(preview.name))
        for name in preview.columns:
            table.add_column(cell(name), overflow="fold")
        for row in preview.rows:
            table.add_row(*map(cell, row))
        console = Console()
        (console if console.is_terminal else Console(width=10_000)).print(table)


COMMANDS = [
    parse,
    ls,
    Command("list", callback=ls.callback, params=ls.params, help=ls.help, hidden=True),
    compile_,
    show,
]
