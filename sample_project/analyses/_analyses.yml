analyses:
  - name: return_reasons_by_category
    description: Why goods come back, by category. The buyers ask for it before each season's order.
