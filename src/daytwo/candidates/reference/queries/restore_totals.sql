UPDATE orders SET amount_cents = quantity * price_cents
FROM products
WHERE products.sku = orders.sku AND id IN ({ids})
