"""Postgres, Valkey and S3, as far as an application has them."""
