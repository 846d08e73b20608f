"""Results as a page, with its tables and figures as files."""
