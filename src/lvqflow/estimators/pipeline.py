"""A stored projection as the scikit-learn steps that do the same."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from lvqflow.learners.projection import Projection


def fitted_pipeline(
    projection: Projection, standardises: bool, names: list[str] | None, classifier: BaseEstimator
) -> Pipeline:
    mean = projection.mean[None].astype(float)
    imputer = SimpleImputer().fit(mean if names is None else pd.DataFrame(mean, columns=names))
    scaler = StandardScaler(with_std=standardises).fit(mean)
    if standardises:
        scaler.scale_, scaler.var_ = projection.scales, projection.scales**2
    pca = PCA(len(projection.axes))
    pca.components_, pca.mean_ = projection.axes, np.zeros_like(projection.mean)
    pca.explained_variance_ = projection.variances
    pca.n_components_, pca.n_features_in_ = projection.axes.shape
    return make_pipeline(imputer, scaler, pca, classifier)
