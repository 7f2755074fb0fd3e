SELECT id, amount_cents FROM orders
