"""What a page says about its result: one module per model, selected by the registry."""
