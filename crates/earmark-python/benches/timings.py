"""Times one call in a running Python, for `cargo xtask bench`: timings.py JOB LAB_DIR..."""

import sys
import time
from collections.abc import Callable

import earmark
import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

# Simulated embeddings: 20 rows for each of 250 people, in five labs that overlap.
random = np.random.default_rng(0)
person = np.arange(5_000) // 20
lab = person % 5
rows = sum(
    spread * random.normal(size=(labels.max() + 1, 256))[labels]
    for spread, labels in ((0.2, lab), (0.5, person), (1.0, np.arange(5_000)))
)
svm = make_pipeline(StandardScaler(), LinearSVC())
JOBS: dict[str, Callable[[], object]] = {
    "earmark.load": lambda: earmark.load(sys.argv[2:]),
    "earmark.audit": lambda: earmark.audit(rows, lab, person),
    "scikit-learn": lambda: cross_val_score(
        svm, rows, lab, groups=person, cv=StratifiedGroupKFold(5), n_jobs=-1
    ),
}

# The first call starts scikit-learn's workers, which a notebook would have running.
JOBS[sys.argv[1]]()
start = time.perf_counter()
JOBS[sys.argv[1]]()
print(time.perf_counter() - start)
