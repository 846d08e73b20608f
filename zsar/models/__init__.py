"""Pretrained networks and word vectors."""
