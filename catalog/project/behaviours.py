"""How a project changes dbt's behaviour. Each flag or override is followed, makes no difference, or is reported."""

from collections.abc import Iterator

import msgspec

from catalog.errors import CatalogError, did_you_mean
from catalog.project.settings import Package
from catalog.templating import lacking
from catalog.templating.macros import MacroTable

# The project's `flags` that set a default for a flag of the command line.
COMMAND_FLAGS = ("fail_fast", "indirect_selection", "version_check", "warn_error", "write_json")


class Behaviours(msgspec.Struct, frozen=True):
    """dbt's behaviour flags that Catalog follows, with dbt's defaults."""

    require_explicit_package_overrides_for_builtin_materializations: bool = True
    require_generic_test_arguments_property: bool = True
    require_ref_searches_node_package_before_root: bool = False
    skip_nodes_if_on_run_start_fails: bool = False
    source_freshness_run_project_hooks: bool = True


# Catalog always behaves as dbt does with this value.
_FIXED: dict[str, object] = {
    "debug": False,
    "log_format": "default",
    "log_level": "info",
    "use_colors": True,
    "require_all_warnings_handled_by_warn_error": True,
    "require_batched_execution_for_custom_microbatch_strategy": True,
    "require_nested_cumulative_type_params": False,
    "require_resource_names_without_spaces": False,
    "require_unique_project_resource_names": True,
    "require_yaml_configuration_for_mf_time_spines": False,
    "state_modified_compare_more_unrendered_values": True,
    "state_modified_compare_vars": True,
    "validate_macro_args": False,
}
# These tune parts of dbt that Catalog has no counterpart of.
_IDLE = (
    "cache_selected_only", "log_format_file", "log_level_file", "partial_parse", "populate_cache", "printer_width",
    "require_event_names_in_deprecations", "send_anonymous_usage_stats", "static_parser", "use_colors_file",
    "use_experimental_parser",
)  # fmt: skip


def read_behaviours(root: Package) -> Behaviours:
    return root.file.convert(root.settings.flags, Behaviours, "flags")


def unfollowed_flags(root: Package) -> Iterator[CatalogError]:
    known = (*COMMAND_FLAGS, "warn_error_options", *Behaviours.__struct_fields__, *_FIXED, *_IDLE)
    for name, value in root.settings.flags.items():
        if name not in known:
            message = f"Catalog doesn't follow the flag `{name}`.{did_you_mean(name, known)}"
            yield root.file.error(message, "flags", name)
        elif value is not None and value != _FIXED.get(name, value):
            fixed = str(_FIXED[name]).lower()
            message = f"Catalog doesn't follow the flag `{name}` here, and behaves as if it were {fixed}."
            yield root.file.error(message, "flags", name)


def unfollowed_overrides(macros: MacroTable) -> Iterator[CatalogError]:
    written = {macro.name.rpartition("__")[2] for macro in macros.written}
    for name in sorted(written & (lacking.MACROS | lacking.UNCALLED_MACROS)):
        if macro := macros.override_of(name, macros.root):
            message = (
                f"Catalog's own steps never call `{name}`, so only templates that do will see this override."
            )
            yield CatalogError(message, *macro.location)
