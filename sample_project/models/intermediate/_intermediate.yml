models:
  - name: int_order_items_priced
    description: Order lines with their price, discount and cost worked out.
    columns:
      - name: gross_amount
        description: The price of the line before discounts, in dollars.
      - name: discount_amount
        description: The discount on the line, in dollars.
      - name: line_total
        description: What the customer was charged for the line, in dollars.
      - name: cost_of_goods
        description: What the units cost us, at today's supplier prices, in dollars.

  - name: int_order_items_refunded
    description: Priced order lines with their return, if there was one.
    columns:
      - name: order_item_id
        data_tests: [unique]
      - name: refund_amount
        description: What we paid back for the line, in dollars. Zero if it was kept.

  - name: int_order_totals
    description: The lines of each order, added up.
    columns:
      - name: units
        description: How many units the order holds.
      - name: gross_amount
        description: The price of the order before discounts, in dollars.
      - name: discount_amount
        description: All discounts on the order, in dollars.
      - name: refund_amount
        description: What we paid back for returned lines of the order, in dollars.
      - name: cost_of_goods
        description: What the order's units cost us, at today's supplier prices, in dollars.

  - name: int_order_payments
    description: The money captured for each order, in total and by payment method.
    columns:
      - name: amount_paid
        description: All captured payments for the order, in dollars.

  - name: int_customer_orders
    description: The buying history of each customer who has completed an order.
    columns:
      - name: order_count
        description: How many orders the customer has completed.
      - name: first_order_date
        description: The day of the customer's first completed order.
      - name: latest_order_date
        description: The day of the customer's latest completed order.
      - name: total_spent
        description: What the customer paid and did not get back, in dollars.

  - name: int_recent_product_sales
    description: How fast each product has been selling in each store.
    columns:
      - name: units_sold_90d
        description: The units sold in the 90 days up to the latest order.
