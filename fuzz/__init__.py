"""Feed damaged input to kamp's readers: `python -m fuzz TARGET --seconds N --seed S`. Not part of CI."""
