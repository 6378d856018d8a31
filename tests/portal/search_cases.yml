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
  clv: Lifetime value
  clv type:column: dim_customers.customer_lifetime_value
  ltv: dim_customers.customer_lifetime_value
  lifetime value: dim_customers.customer_lifetime_value
  customerLifetimeValue: dim_customers.customer_lifetime_value
  ifetime value: dim_customers.customer_lifetime_value
  shoppers: dim_customers
  stg_orders.status: stg_orders.status
  shop.customers.email: shop.customers.email
  fct_orders status: fct_orders.status
  the number on the receipt: fct_orders.order_id
  weekly trading: weekly_trading_dashboard
  net revenue type:metric: net_revenue
  receipt layer:staging: stg_orders.order_id
  tag:core type:model customers: dim_customers
  tag:pii hash: newsletter_signups.audience_key
  cents_to_dollars: cents_to_dollars
  life time value: dim_customers.customer_lifetime_value
  What is the customer lifetime value?: dim_customers.customer_lifetime_value
  monthly refunds: store_performance_monthly.net_revenue
  refunding: revenue_daily.refunds
  order qty: fct_order_items.quantity
  revenue zzzqqq: revenue_daily
  lifetime value type:model customers: dim_customers
  device.os: stg_events.payload.device.os
  payload email: stg_events.payload.user.email
  payload tag:pii type:column user: stg_events.payload.user
  email tag:pii layer:staging type:column: stg_customers.email
  how much did we refund type:column: revenue_daily.refunds
nothing: ["device.os tag:pii type:column", zzzqqq, best, "revenue tag:no_such_tag", "revenue AND zzzqqq", "(*", "__proto__ constructor"]
# Questions on the sample project, and the tables that must be among the first five. Model-labelled.
questions:
  Which customers' orders were cancelled (or refunded)?: [fct_orders, dim_customers]
  How many units of each product did we sell?: [fct_order_items, dim_products]
  Did each store meet its monthly target?: [store_performance_monthly]
  Which payment methods fail most often? layer:marts: [fct_payments]
  who are our best customers: [dim_customers]
# A sentence, and one without its punctuation that finds the same.
sentences:
  Which orders are NOT "gift wrapped" AND (still) open?: which orders are gift wrapped still open
  What's the customer's e-mail? Show it - or don't.: what is the customer e mail show
  Is the refund -5 [dollars] or count(*)^2?: is the refund 5 dollars count 2
  orders from the "zzzqqq" store: orders from the zzzqqq store
# Queries on the `school` project of tests/lookups/test_search.py: the first hit, then the words that it lacks.
meanings:
  lifetime: [pupils.life_time_value]
  ltv: [pupils.life_time_value]
  date of birth: [pupils.dob]
  seat quantities: [courses.seat_qty]
  customer amount: [rooms.cust_amt]
  pupil price: [pupils.unitprice]
  scoring: [pupils.test_score]
  tset: [pupils.test_score]
  Ada Park: [pupils]
  What does Ada own?: [pupils]
  Which courses were cancelled in Paris?: [courses, paris]
  seats per course: [courses.seat_qty]
  pupils in rooms with seats: [pupils, rooms, seats]
  売上: [sales]
  額 売上: [sales, 額]
  顧客の売上はいくらですか: [sales]
  客户的销售额是多少: [sales.total, 是多少]
  额: [sales.total]
# Questions on the `clubs` project of tests/lookups/test_search.py, and the tables that come first, in any order.
routes:
  Which members had a trainer?: [members, trainers, x1]  # the table between two, and not their other neighbours
  Which members are female?: [members]  # a common value suggests its column
  Which sites are in Germany?: [sites]
  What happened in 2021?: [receipts]
  What is the largest capacity?: [sites]  # `cap`
  How many hours did they work?: [trainers]  # `hrs`
  State the fees in ascending order.: [receipts]  # and neither `state` nor `orders`
  What fees did Trainor pay?: [receipts]  # a name isn't corrected to `trainer`
# Text, and the words that both the index and a query make of it.
words:
  net_revenue: [net, revenue]
  "Größe, CAFÉ!": [große, cafe]
  "order-2024/Q1": [order, "2024", q1]
  "顧客 数": [顧客, 数]
  "dbtで売上データ": [dbt, で売, 売上, 上デ, デー, ータ]
  "고객 수": [고객, 수]
  "ﬁrst": [first]
  "": []
# Queries on the `library` project of tests/lookups/test_search.py, and all the hits of each.
language:
  net revenue: [ledger.net_revenue, ledger.test_revenue, ledger.gross, visits.takings, ledger, visits]
  '"net revenue"': [ledger.net_revenue, ledger.test_revenue, visits.takings]
  '"revenue trials"~2': [ledger.test_revenue]
  'tag:finance type:column "net revenue" -test*': [ledger.net_revenue]
  revenue NOT tag:finance: [visits.takings]
  revenue ANDNOT tag:finance: [visits.takings]
  revenue -net: []
  revenue -trials -quokka: [ledger.net_revenue, ledger.gross]
  revenue -net_revenue: [ledger.gross]
  gross - revenue: [ledger.gross, ledger]
  shared -tag:finance: [visits.shared]
  shared TAG:Web: [visits.shared]
  tag:finance tag:daily type:model: [ledger]
  tag:daily tag:web type:model: [visits]
  tag:finance tag:web type:model: []
  tag:finance OR tag:web type:model: [ledger, visits]
  (gross OR takings) AND net: [ledger.gross, visits.takings]
  gross AND net OR quokka: [ledger.gross, visits.takings]
  name:revenue: [ledger.net_revenue, ledger.test_revenue]
  name:(gross OR quokka): [ledger.gross]
  description:trials: [ledger.test_revenue]
  'owner:"Ada Park" type:model': [ledger]
  owner:park type:model: [ledger]
  owner:b* type:model: [visits]
  owner:finance: []
  shared -owner:park: [visits.shared]
  gr?ss: [ledger.gross]
  net_rev*: [ledger.net_revenue]
  "*okka": [visits.takings]
  grass~: [ledger.gross]
  -type:column: [ledger, visits]
  quokka?: [visits.takings]
  Where is the revenue? -tag:finance: [visits]
  where is the revenue -ledger: [visits]
  Where is the revenue tag:web OR tag:finance: [ledger, visits]
  # Unfinished, as while typing.
  (gross OR: [ledger.gross]
  '"quokka': [visits.takings]
  quokka) NOT: [visits.takings]
