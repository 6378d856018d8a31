models:
  - name: inventory_health
    description: One row for each product in each store, with how long its stock will last.
    config:
      meta:
        synonyms: [stock levels, availability]
    columns:
      - name: store_id
        data_tests:
          - relationships:
              arguments: {to: ref('dim_stores'), field: store_id}
      - name: product_id
        data_tests:
          - relationships:
              arguments: {to: ref('dim_products'), field: product_id}
      - name: stock_value
        description: What the units on hand cost us, in dollars.
      - name: units_sold_90d
        description: The units sold in the last 90 days of trading. Zero if none.
      - name: days_of_cover
        description: How many days the stock will last at the recent rate of sale. Empty if nothing sold.
      - name: stock_status
        description: "`out_of_stock`, `low` (30 days of cover or less) or `enough`."
        data_tests:
          - accepted_values:
              arguments:
                values: [out_of_stock, low, enough]
