"""Decode videos and sample their frames."""
