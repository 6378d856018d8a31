{% macro cents_to_dollars(column) -%}
    {{ rounded(dbt.cast(column, 'decimal(18, 2)') ~ ' / 100', 2) }}
{%- endmacro %}
