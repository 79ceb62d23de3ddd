"""Wishes about when and how Tact writes, in the words that people use."""
