"""Ways in. Each only parses what it is given and hands it on."""
