"""Protocols, accuracy, comparisons and the audit."""
