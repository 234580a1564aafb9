"""The words of one length: counted, listed and sampled."""
