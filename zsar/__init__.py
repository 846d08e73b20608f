"""Zero-shot action recognition."""
