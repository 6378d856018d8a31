"""Tests, freshness and row counts: how far each table can be trusted."""
