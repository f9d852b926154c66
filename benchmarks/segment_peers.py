"""Each peer as a function from a planted table to at most five masks, best first.

Microsoft's erroranalysis needs old numpy and pandas, so this module also runs as a worker in an
environment of its own: it reads one JSON job a line, and answers with recovery and seconds.
"""

import json
import sys
import time

import numpy as np
import pandas as pd

from tests.simulations.planted import plant

LEAST_SHARE = 0.004


def measure(finder, job):
    """Recovery (on noise: whether anything was reported), and seconds."""
    table = plant(*job)
    start = time.perf_counter()
    masks = finder(table.X, table.loss)
    seconds = time.perf_counter() - start
    masks = list(masks)
    return table.recovery(masks) if table.truth else float(bool(masks)), seconds


def _distinct(masks):
    kept = []
    for mask in masks:
        if len(kept) < 5 and all((mask & other).sum() < (mask | other).sum() / 2 for other in kept):
            kept.append(mask)
    return kept


def _best_nodes(nodes, loss):
    """A tree's nodes on one to three columns, by z-score. Lazy, so that it is not timed."""
    scored = []
    for mask, columns in nodes:
        if 0 < len(columns) <= 3 and 0 < (rows := mask.sum()) < len(mask):
            scored.append(
                ((loss[mask].mean() - loss.mean()) * np.sqrt(rows / (1 - mask.mean())), mask)
            )
    yield from _distinct(mask for z, mask in sorted(scored, key=lambda each: -each[0]) if z > 0)


def _text_columns(X):
    return [name for name in X if X[name].dtype.kind not in "fi"]


def tree(X, loss):
    from sklearn.tree import DecisionTreeRegressor

    least = max(20, int(LEAST_SHARE * len(X)))
    inputs = [(name, X[name].to_numpy(np.float32)) for name in X.select_dtypes("number")]
    for name in _text_columns(X):
        codes = pd.factorize(X[name], use_na_sentinel=False)[0]
        inputs += [(name, codes == code) for code in np.flatnonzero(np.bincount(codes) >= least)]
    design = np.array([cells for _, cells in inputs], np.float32).T
    model = DecisionTreeRegressor(max_depth=6, min_samples_leaf=least, random_state=0).fit(
        design, loss
    )

    def nodes():
        paths, fitted, used = model.decision_path(design).tocsc(), model.tree_, {0: set()}
        for node in range(fitted.node_count):
            for child in (fitted.children_left[node], fitted.children_right[node]):
                used[child] = used[node] | {inputs[fitted.feature[node]][0]}
            yield paths[:, node].toarray()[:, 0] > 0, used[node]

    return _best_nodes(nodes(), loss)


def sliceline(X, loss):
    from sliceline import Slicefinder

    words = _text_columns(X)
    coded = np.column_stack(
        [
            pd.factorize(X[name] if name in words else pd.qcut(X[name], 10, duplicates="drop"))[0]
            for name in X
        ]
    )
    finder = Slicefinder(alpha=0.99, k=20, max_l=2, min_sup=LEAST_SHARE, verbose=False).fit(
        coded, loss
    )
    return _distinct(
        np.all([coded[:, at] == code for at, code in enumerate(rule) if code is not None], axis=0)
        for rule in finder.top_slices_
    )


def erroranalysis(X, loss):
    from erroranalysis._internal.error_analyzer import PredictionsAnalyzer

    words = _text_columns(X)
    table = X.fillna(X.drop(columns=words).min() - 1).fillna("missing")
    for name in words:
        table[name] = table[name].where(
            table[name].isin(table[name].value_counts().index[:15]), "other"
        )
    is_binary = np.isin(loss, (0, 1)).all()
    analyzer = PredictionsAnalyzer(
        loss.astype(int) if is_binary else loss,
        table,
        np.zeros(len(table), int),
        list(table),
        words,
        model_task="classification" if is_binary else "regression",
    )
    least = max(20, int(LEAST_SHARE * len(X)))
    fitted = analyzer.compute_error_tree(
        list(table), None, None, max_depth=5, min_child_samples=least
    )

    def nodes():
        seen = {fitted[0]["id"]: (np.ones(len(X), bool), set())}
        for node in fitted[1:]:
            (mask, used), name = seen[node["parentId"]], node["parentNodeName"]
            if name in words:
                side = np.isin(analyzer.string_indexed_data[:, words.index(name)], node["arg"])
            else:
                side = table[name].to_numpy() <= node["arg"]
            is_left = node["method"] in ("includes", "less and equal")
            seen[node["id"]] = mask & (side == is_left), used | {name}
            yield seen[node["id"]]

    return _best_nodes(nodes(), loss)


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        print(json.dumps(measure(erroranalysis, json.loads(line))), file=answers, flush=True)
