"""Find videos, labels and the tables that go with them."""
