"""What people can ask for, and who may ask: commands, queries and mutations."""
