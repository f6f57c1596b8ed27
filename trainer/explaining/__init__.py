"""A model in words and real units, from its stages alone, so that a loaded or exported file serves as well as a fit.

    stages ──> graph ──> signals ──> features ──> decisions

`graph` undoes the layout and `tables` the packing. Every number here comes from running the device's own stages.
"""

from trainer.explaining.decisions import Explanation, Reason, explain
from trainer.explaining.features import Anatomy, Feature, anatomy_of, readings

__all__ = ["Anatomy", "Explanation", "Feature", "Reason", "anatomy_of", "explain", "readings"]
