"""KFCM (Li, Jia and Tan): k-Shape centres for each class, and fuzzy memberships of them."""

from trainer.kfcm.classifier import KFCMClassifier, centres_of

__all__ = ["KFCMClassifier", "centres_of"]
