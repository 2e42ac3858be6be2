"""Decisions become calls: the clock, harmony and form."""
