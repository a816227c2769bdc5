"""The random forest, and the classifiers that the paper compares it with."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from circkg.core.errors import CircKGError
from circkg.core.progress import step
from circkg.models.neae.settings import NeaeSettings

Predict = Callable[[NDArray, NDArray], NDArray]
"""From circRNAs' codes and diseases' codes to diseases x circRNAs scores between 0 and 1."""
PredictRows = Callable[[NDArray], NDArray]
PAIRS_AT_ONCE = 2**15
ROTATED_TOGETHER, ROTATION_SAMPLE = 3, 0.75


def fit_classifier(features: NDArray, labels: NDArray, settings: NeaeSettings, seed: int) -> Predict:
    if len(np.unique(labels)) < 2:
        raise CircKGError("iCircDA-NEAE needs pairs that are reported and pairs that are not.")
    if settings.classifier == "random_forest":
        forest = RandomForestClassifier(settings.trees, max_features=settings.max_features, random_state=seed)
        return partial(votes, forest.fit(features, labels))
    return partial(_pair_by_pair, _fit_other(features, labels, settings, seed))


def votes(forest: RandomForestClassifier, circrnas: NDArray, diseases: NDArray) -> NDArray[np.float32]:
    """The share of trees that call each pair associated, without forming a pair.

    A split tests one half of a pair, so a node holds some circRNAs (as bits) times some diseases.
    """
    by_feature, width = np.ascontiguousarray(circrnas.T), circrnas.shape[1]
    everyone = np.packbits(np.ones(len(circrnas), bool))
    counts = np.zeros((len(diseases), len(circrnas)), np.min_scalar_type(len(forest)))
    for tree in (member.tree_ for member in forest):
        called = np.zeros((len(diseases), len(everyone)), np.uint8)
        nodes = list(
            zip(
                tree.children_left,
                tree.children_right,
                tree.feature,
                tree.threshold,
                tree.value[:, 0].argmax(axis=1),
                strict=True,
            )
        )
        waiting = [(0, everyone, np.arange(len(diseases)))]
        while waiting:
            node, rows, columns = waiting.pop()
            left, right, feature, threshold, label = nodes[node]
            if left < 0:
                if label:
                    called[columns] |= rows
            elif feature < width:
                low = np.packbits(by_feature[feature] <= threshold)
                waiting += [(left, rows & low, columns), (right, rows & ~low, columns)]
            elif len(columns):
                low = diseases[columns, feature - width] <= threshold
                waiting += [(left, rows, columns[low]), (right, rows, columns[~low])]
        counts += np.unpackbits(called, axis=1, count=len(circrnas))
    return np.divide(counts, len(forest), dtype=np.float32)


def _pair_by_pair(predict: PredictRows, circrnas: NDArray, diseases: NDArray) -> NDArray[np.float32]:
    scores = np.empty(len(diseases) * len(circrnas), np.float32)
    with step("iCircDA-NEAE: distinct pairs", len(scores), quiet=len(scores) < 10**6) as advance:
        for first in range(0, len(scores), PAIRS_AT_ONCE):
            columns, rows = np.divmod(
                np.arange(first, min(first + PAIRS_AT_ONCE, len(scores))), len(circrnas)
            )
            scores[first : first + len(rows)] = predict(np.hstack([circrnas[rows], diseases[columns]]))
            advance(len(rows))
    return scores.reshape(len(diseases), len(circrnas))


def _fit_other(features: NDArray, labels: NDArray, settings: NeaeSettings, seed: int) -> PredictRows:
    match settings.classifier:
        case "rotation_forest":
            return _rotation_forest(features, labels, settings.trees, seed)
        case "svm":
            machine = SVC().fit(features, labels)
            return lambda rows: expit(machine.decision_function(rows))
        case "dnn":
            model = MLPClassifier((128, 64), random_state=seed)
        case "xgboost":
            try:
                from xgboost import XGBClassifier
            except ImportError as error:
                raise CircKGError("This classifier needs XGBoost: pip install 'circkg[xgboost]'.") from error
            model = XGBClassifier(n_estimators=settings.trees, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the epochs are a budget
        model.fit(features, labels)
    return lambda rows: model.predict_proba(rows)[:, 1]


def _rotation_forest(features: NDArray, labels: NDArray, trees: int, seed: int) -> PredictRows:
    """Each tree sees the features rotated, in random groups, onto the principal axes of a sample."""
    random, (rows, width), forest = np.random.default_rng(seed), features.shape, []
    for _ in range(trees):
        rotation = np.zeros((width, width), np.float32)
        for group in np.array_split(random.permutation(width), -(-width // ROTATED_TOGETHER)):
            sample = features[:, group][random.integers(rows, size=int(rows * ROTATION_SAMPLE) + 1)]
            rotation[np.ix_(group, group)] = np.linalg.eigh(np.atleast_2d(np.cov(sample.T)))[1]
        forest.append((rotation, DecisionTreeClassifier(random_state=seed).fit(features @ rotation, labels)))
    return lambda rows: np.mean([tree.predict_proba(rows @ turn)[:, 1] for turn, tree in forest], axis=0)
