"""Measuring Tact on simulated people. The running assistant imports nothing from here."""
