"""Persona Policies: simulated people who behave as real ones do, evolved against real dialogues."""
