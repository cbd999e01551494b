"""Parsers for source code and shell scripts. Each loads its grammar when it is first used."""
