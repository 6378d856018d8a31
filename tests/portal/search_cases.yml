# Queries on the sample project, and the first hit that each must have. Model-labelled.
first_hits:
  dim_customers: dim_customers
  customers: dim_customers
  dim_cust: dim_customers
  fct_odrers: fct_orders
  reveune: revenue_daily
  reveu: revenue_daily
  REVENUE DAILY: revenue_daily
  net_revenue: revenue_daily.net_revenue
  net reveune: revenue_daily.net_revenue
  clv: dim_customers.customer_lifetime_value
  ltv: dim_customers.customer_lifetime_value
  lifetime value: dim_customers.customer_lifetime_value
  customerLifetimeValue: dim_customers.customer_lifetime_value
  ifetime value: dim_customers.customer_lifetime_value
  shoppers: dim_customers
  stg_orders.status: stg_orders.status
  fct_orders status: fct_orders.status
  the number on the receipt: fct_orders.order_id
  weekly trading: weekly_trading_dashboard
  net revenue type:metric: net_revenue
  receipt layer:staging: stg_orders.order_id
  tag:pii type:model customers: dim_customers
  cents_to_dollars: cents_to_dollars
nothing: [zzzqqq, "revenue tag:no_such_tag", "revenue zzzqqq", "(*", "__proto__ constructor"]
# Text, and the words that both the index and a query make of it.
words:
  net_revenue: [net, revenue]
  "Größe, CAFÉ!": [große, cafe]
  "order-2024/Q1": [order, "2024", q1]
  "顧客 数": [顧客, 数]
  "ﬁrst": [first]
  "": []
