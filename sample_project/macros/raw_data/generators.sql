{# A whole number from 0 to size - 1 that looks random, but depends only on the key and the salt. #}
{% macro scatter(key, salt, size) -%}
    mod(mod(mod(({{ key }}) * {{ 7919 + 104 * salt }}, 10007) * mod(({{ key }}) * 613 + {{ 389 * salt }}, 9973), 10009), {{ size }})
{%- endmacro %}

{# The text at a position, counted from 0. Repeating a choice makes it more common. #}
{% macro choose(position, choices) -%}
    case {{ position }}
        {%- for choice in choices %} when {{ loop.index0 }} then '{{ choice }}' {%- endfor %} end
{%- endmacro %}

{% macro pick(key, salt, choices) -%}
    {{ choose(scatter(key, salt, choices | length), choices) }}
{%- endmacro %}

{% macro after_opening(unit, amount) -%}
    {{ dbt.dateadd(unit, amount, "timestamp '" ~ var('first_trading_day') ~ " 00:00:00.000'") }}
{%- endmacro %}

{# Orders are about six hours apart, so that 2,900 of them fill two years. #}
{% macro order_time(order_id, minutes_later=0) -%}
    {{ after_opening('minute', order_id ~ ' * 360 + ' ~ scatter(order_id, 1, 300) ~ ' + ' ~ minutes_later) }}
{%- endmacro %}

{% macro order_status(order_id) -%}
    {{ pick(order_id, 2, ['COMPLETED'] * 17 + ['CANCELLED', 'CANCELLED', 'ON_HOLD']) }}
{%- endmacro %}

{% macro list_price_cents(product_id) -%}
    (1900 + 500 * {{ scatter(product_id, 3, 50) }})
{%- endmacro %}
