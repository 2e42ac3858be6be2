"""Estimates about what a person plays. They decide nothing."""
