"""Runs the reference responder as a candidate."""

from daytwo.candidates.reference.responder import Responder

Responder.from_environment().run()
