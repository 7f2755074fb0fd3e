"""The incidents that come with daytwo. They are written as users write their own."""
