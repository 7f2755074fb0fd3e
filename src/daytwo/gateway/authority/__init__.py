"""Who the candidate is, and what it may do: tokens, policy and approvals."""
