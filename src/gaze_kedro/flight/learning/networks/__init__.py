"""Each method's network, and what it minimises."""
