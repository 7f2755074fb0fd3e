SELECT id, tenant FROM orders WHERE status = 'failed'
