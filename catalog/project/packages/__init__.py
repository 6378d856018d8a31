"""`deps`: resolving and installing the packages that a project declares."""
