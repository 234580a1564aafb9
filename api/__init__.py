"""kamp"""
