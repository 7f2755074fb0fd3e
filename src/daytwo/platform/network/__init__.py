"""The network between pods: addresses, links, Services, policies and DNS."""
