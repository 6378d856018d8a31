retail:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: retail.duckdb
      schema: analytics
      threads: 4
