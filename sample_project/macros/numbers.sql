{% macro numbers(count) -%}
    {%- set places = (count - 1) | string | length -%}
    {%- set dual = ' from dual' if target.type == 'oracle' else '' -%}
    (
        select n
        from (
            select 1 {%- for place in range(places) %} + {{ 10 ** place }} * d{{ place }}.digit {%- endfor %} as n
            from {% for place in range(places) -%}
                (select 0 as digit{{ dual }} {%- for digit in range(1, 10) %} union all select {{ digit }}{{ dual }} {%- endfor %}) d{{ place }}
                {%- if not loop.last %}
            cross join {% endif %}
            {%- endfor %}
        ) candidates
        where n <= {{ count }}
    )
{%- endmacro %}
