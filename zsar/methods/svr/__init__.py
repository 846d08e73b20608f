"""Xu, Hospedales and Gong, "Semantic Embedding Space for Zero-Shot Action Recognition" (2015)."""
