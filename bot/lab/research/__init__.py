"""Richer simulated people from the literature: a town of generative agents, and evolved personas."""
