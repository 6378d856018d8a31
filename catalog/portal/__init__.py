"""The dictionary as a static site, and its server."""
