"""The bundled rule files, unchanged, beside hand-written models. Run `python -m benchmarks`."""
