"""One module for each arrow between logics and models, named source to target.

`compile`, `convert`, `extract` and `verify` choose among the arrows, and the folders hold their tools.
"""
