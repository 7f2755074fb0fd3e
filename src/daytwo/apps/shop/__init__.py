"""The shop: a storefront, a payment worker and a reporting client, with their customers and provider."""
