"""Reads recordings, cuts windows, learns integer models and scores them."""
