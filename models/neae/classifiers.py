"""The random forest, and the classifiers that the paper compares it with."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from circkg.core.errors import CircKGError
from circkg.models.neae.settings import NeaeSettings

Predict = Callable[[NDArray], NDArray]
ROTATED_TOGETHER, ROTATION_SAMPLE = 3, 0.75


def fit_classifier(features: NDArray, labels: NDArray, settings: NeaeSettings, seed: int) -> Predict:
    """A function from features to a score between 0 and 1."""
    if len(np.unique(labels)) < 2:
        raise CircKGError("iCircDA-NEAE needs pairs that are reported and pairs that are not.")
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
        case "random_forest":
            model = RandomForestClassifier(
                settings.trees, max_features=settings.max_features, random_state=seed
            )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the epochs are a budget
        model.fit(features, labels)
    return lambda rows: model.predict_proba(rows)[:, 1]


def _rotation_forest(features: NDArray, labels: NDArray, trees: int, seed: int) -> Predict:
    """Each tree sees the features rotated, in random groups, onto the principal axes of a sample."""
    random, (rows, width), forest = np.random.default_rng(seed), features.shape, []
    for _ in range(trees):
        rotation = np.zeros((width, width), np.float32)
        for group in np.array_split(random.permutation(width), -(-width // ROTATED_TOGETHER)):
            sample = features[:, group][random.integers(rows, size=int(rows * ROTATION_SAMPLE) + 1)]
            rotation[np.ix_(group, group)] = np.linalg.eigh(np.atleast_2d(np.cov(sample.T)))[1]
        forest.append((rotation, DecisionTreeClassifier(random_state=seed).fit(features @ rotation, labels)))
    return lambda rows: sum(tree.predict_proba(rows @ rotation)[:, 1] for rotation, tree in forest) / trees
