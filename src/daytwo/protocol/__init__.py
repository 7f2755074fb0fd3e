"""What a candidate sees: the models, the tool table and the client."""
