"""The neural tracers, which need PyTorch: one module for each, and the parts that they share."""
