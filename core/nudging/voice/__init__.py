"""A voice is a set of attributes. This package learns the one that a user likes, and words nudges in it."""
