"""One file per incident: its staging, its twins and their truth.

`daytwo.incidents.authoring` holds all that an incident of your own needs.
"""
