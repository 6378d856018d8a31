"""English that every part of Catalog needs."""


def plural(noun: str, number: int) -> str:
    """static/loader.js has the same rules."""
    if number == 1:
        return noun
    if noun.endswith("sis"):
        return f"{noun[:-2]}es"
    return f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s"


def count(number: int, noun: str) -> str:
    """Such as "1 test" or "1,200 analyses"."""
    return f"{number:,} {plural(noun, number)}"


def kind_name(resource_type: str) -> str:
    return resource_type.replace("_", " ")


def how_to_install(extra: str, beside: str | None = None) -> str:
    """Catalog is on no package index, and uv drops any extra that the latest install doesn't name."""
    command = f"uv tool install '.[{extra}]'" + (f" --with '{beside}'" if beside else "")
    return f"in Catalog's clone, run `{command}`, adding any other extras that you use"
