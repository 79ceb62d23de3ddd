"""Measuring the assistant on simulated people: judges, measures, presets, studies and reports."""
