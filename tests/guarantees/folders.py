"""What a folder holds."""


def contents(folder):
    """But for the locks that commands take turns with."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if ".catalog/" not in name}
