"""Whether the optional SDK is installed."""

from importlib import import_module

from catalog.errors import CatalogError
from catalog.wording import how_to_install


def require_sdk() -> None:
    try:
        import_module("mcp_types")  # only the SDK's second major version has it
        import_module("mcp.server")
    except ImportError:
        raise CatalogError(f"MCP needs the extra `mcp`: {how_to_install('mcp')}") from None
