"""Random rule files, each with a twin in Python, and a brute force that knows only the twin."""
