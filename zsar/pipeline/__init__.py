"""The DVC pipeline, defined once: its files, its stages and the code that each uses."""
