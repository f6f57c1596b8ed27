"""Run by `trees` in wildboar's own environment: prints accuracy and seconds to fit, as means over .npz files."""

import sys
import time

import numpy as np
from wildboar.tree import ShapeletTreeClassifier

shapelets, seeds, *paths = sys.argv[1:]
rows = []
for data in map(dict, map(np.load, paths)):
    for seed in range(int(seeds)):
        tree = ShapeletTreeClassifier(
            n_shapelets=int(shapelets) if shapelets.isdigit() else shapelets, random_state=seed
        )
        start = time.process_time()
        tree.fit(data["X"], data["y"])
        taken = time.process_time() - start
        rows.append((tree.score(data["X_test"], data["y_test"]), taken))
print(*np.mean(rows, axis=0))
