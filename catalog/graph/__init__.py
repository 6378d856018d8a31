"""The DAG and dbt's selector language."""
