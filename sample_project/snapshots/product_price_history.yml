snapshots:
  - name: product_price_history
    description: >
      Every price and cost that a product has had. The shop system overwrites both, so this is the only
      record of earlier values.
    relation: ref('stg_products')
    config:
      unique_key: product_id
      strategy: timestamp
      updated_at: updated_at
      meta:
        owner: Merchandising
    columns:
      - name: dbt_valid_from
        description: When this version of the product took effect.
      - name: dbt_valid_to
        description: When the next version replaced it. Empty for the current version.
