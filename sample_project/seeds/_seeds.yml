seeds:
  - name: stores
    description: The five stores and the web shop. Retail Operations adds a row when a store opens.
    config:
      meta:
        owner: Retail Operations
    columns:
      - name: store_id
        description: The number of the store in the till system. The web shop is store 1.
        data_tests: [unique, not_null]
      - name: store_name
        description: The name that staff and reports use for the store.
      - name: sales_channel
        description: "`online` for the web shop, `store` for the others."
      - name: city
        description: The city that the store is in. Empty for the web shop.
      - name: region
        description: The sales region that the store reports to.
      - name: opened_on
        description: The store's first day of trading.

  - name: product_categories
    description: The category and department behind each category code.
    config:
      meta:
        owner: Merchandising
    columns:
      - name: category_code
        description: The three-letter code that the shop system puts on a product.
        data_tests: [unique, not_null]
      - name: category_name
        description: The category as customers see it in the web shop.
      - name: department
        description: The buying department, Apparel or Equipment.

  - name: sales_targets
    description: Each store's revenue target, from the annual budget.
    config:
      meta:
        owner: Finance Analytics
    columns:
      - name: store_id
        description: The store that the target is for.
        data_tests:
          - unique
          - relationships:
              arguments: {to: ref('stores'), field: store_id}
      - name: monthly_target
        description: The net revenue that the store should make in a month, in dollars.
