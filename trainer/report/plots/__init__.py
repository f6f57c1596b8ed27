"""One function for each picture. Each takes a `Study`, or just a model, and returns a figure."""
