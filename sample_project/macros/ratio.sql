{% macro ratio(numerator, denominator) -%}
    {{ rounded(dbt.cast(numerator, 'decimal(24, 8)') ~ ' / nullif(' ~ denominator ~ ', 0)', 4) }}
{%- endmacro %}
