name: retail
version: "1.0.0"
profile: retail

asset-paths: [assets]
clean-targets: [target]

vars:
  first_trading_day: "2024-01-01"
  trading_days: 731
  low_stock_days: 30

# Stands in for the loaders of a real warehouse, so that the project builds from nothing.
on-run-start:
  - "{{ load_raw_data() }}"

seeds:
  retail:
    +schema: reference

snapshots:
  retail:
    +schema: history

models:
  retail:
    +meta:
      owner: Data Platform
    staging:
      +materialized: view
      +schema: staging
    intermediate:
      +materialized: view
      +schema: staging
    marts:
      +materialized: table
      core:
        +access: public
        +tags: [core]
      finance:
        +group: finance
        +tags: [finance]
        +meta:
          owner: Finance Analytics
      marketing:
        +group: marketing
        +tags: [marketing]
        +meta:
          owner: Growth Analytics
      operations:
        +group: operations
        +tags: [operations]
        +meta:
          owner: Supply Chain
