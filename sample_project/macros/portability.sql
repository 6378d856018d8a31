{# Oracle 19c has no booleans, no query without FROM, and a time of day in its dates. #}

{% macro flag(condition) -%}
    {{ 'case when ' ~ condition ~ ' then 1 else 0 end' if target.type == 'oracle' else condition }}
{%- endmacro %}

{% macro is_off(flag) -%}
    {{ flag ~ ' = 0' if target.type == 'oracle' else 'not ' ~ flag }}
{%- endmacro %}

{% macro day_of(moment) -%}
    {{ dbt.date_trunc('day', moment) if target.type == 'oracle' else 'cast(' ~ moment ~ ' as date)' }}
{%- endmacro %}

{# BigQuery's cast takes no sizes, so it doesn't round. #}
{% macro rounded(number, places) -%}
    {{ dbt.cast('round(' ~ number ~ ', ' ~ places ~ ')' if target.type == 'bigquery' else number, 'decimal(12, ' ~ places ~ ')') }}
{%- endmacro %}
