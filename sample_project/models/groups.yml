groups:
  - name: finance
    owner: {name: Finance Analytics, email: finance-analytics@example.com}
  - name: marketing
    owner: {name: Growth Analytics, email: growth-analytics@example.com}
  - name: operations
    owner: {name: Supply Chain, email: supply-chain@example.com}
