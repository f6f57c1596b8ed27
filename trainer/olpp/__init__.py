"""OLPP_SC (Wu and Weng): an orthogonal locality preserving projection, spelled as a word, and 1-NN over words."""

from trainer.olpp.classifier import OLPPClassifier

__all__ = ["OLPPClassifier"]
