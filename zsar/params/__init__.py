"""The sections of params.yaml as validated types."""
