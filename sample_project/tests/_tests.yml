data_tests:
  - name: completed_orders_are_paid_in_full
    description: The payment processor captured exactly what the shop charged for each completed order.
  - name: refunds_never_exceed_sales
    description: No customer got back more for an item than they paid.
