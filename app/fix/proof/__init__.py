"""The proof: checks that Autofix itself runs on fresh copies, before and after a patch."""
