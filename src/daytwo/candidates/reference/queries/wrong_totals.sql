SELECT id, amount_cents, quantity * price_cents AS agreed_cents
FROM orders JOIN products USING (sku)
WHERE amount_cents <> quantity * price_cents
