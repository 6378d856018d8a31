# The tables that the cases read, with DuckDB's types.
orders: {id: int, customer_id: int, amount: int, status: text, ordered_at: date}
customers: {customer_id: int, name: text, region: text, signed_up: date}
payments: {payment_id: int, order_id: int, paid: int, method: text}
refunds: {refund_id: int, order_id: int, refunded: int, reason: text}
web_orders: {id: int, amount: int, status: text, channel: text}
shop_orders: {id: int, total: int, status: text, till: text}
staff: {emp_id: int, boss_id: int, full_name: text, dept: text, salary: int, hired_on: date}
sales: {shop: text, qtr: text, units: int, revenue: int}
budget: {shop: text, jan: int, feb: int, mar: int}
trades: {ticker: text, traded_on: date, qty: int, desk: text}
quotes: {ticker: text, quoted_on: date, price: int, venue: text}
periods: {starts_on: date, ends_on: date, day: int, month: int, year: int}
posts: {post_id: int, author: text, tags: "text[]", scores: "int[]"}
carts: {cart_id: int, buyer: text, items: "struct(sku text, qty int)[]"}
people: {person_id: int, nick: text, address: "struct(city text, zip int)"}
events: {event_id: int, kind: text, payload: json}
props: {prop_id: int, attrs: "map(text, int)", sizes: "int[]"}
Ledger: {EntryId: int, Net Amount: int, Posted: boolean, Memo: text}
t: {a: int, b: int, c: int}
u: {a: int, d: int, e: int}
v: {d: int, a: int, f: int}
