"""The reference responder: one method (responder.py), and a playbook for each family of symptoms."""
