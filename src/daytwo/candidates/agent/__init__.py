"""The built-in model agent: a prompt, the gateway's tools and a loop. It knows no incident."""
