"""The base image of a company's services. It runs in their pods, beside code that a candidate may write."""
