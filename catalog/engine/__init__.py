"""Compiles, schedules, materializes and tests a project's nodes."""
