import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression

from errorexplorer import ErrorExplorer


def table(rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=rows), "<b>shop</b>": rng.integers(3, size=rows)})
    return X, X["a"] + rng.normal(size=rows) * (1 + X["<b>shop</b>"])


def explorer_of(task, rows, has_training=False):
    X, y = table(rows)
    y = {"regression": y, "binary": y > 0, "classes": np.digitize(y, [-1, 1])}[task]
    model = LinearRegression() if task == "regression" else LogisticRegression()
    return ErrorExplorer(model.fit(X, y), X, y, train=(X, y) if has_training else None)
