"""Generative agents: personas that plan, remember, reflect, meet and react."""
