"""The default tracer: a Gaussian filter over an item-response model. See docs/model.md."""
