"""A fix in the App: whether it is still wanted, and how its patch is published."""
