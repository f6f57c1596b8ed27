"""The demo's recordings. CREDIT.txt says whose they are."""

from pathlib import Path

RECORDINGS = Path(__file__).with_name("watch.npz")
