{% macro ratio(numerator, denominator) -%}
    cast(1.0 * {{ numerator }} / nullif({{ denominator }}, 0) as decimal(12, 4))
{%- endmacro %}
