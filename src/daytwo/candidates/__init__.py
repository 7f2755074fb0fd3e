"""The candidates that ship with daytwo. They see only what any candidate sees."""
