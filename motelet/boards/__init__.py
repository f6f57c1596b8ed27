"""Real boards: recording from one, deploying to one, and fitting the examples' sensor to a model."""
