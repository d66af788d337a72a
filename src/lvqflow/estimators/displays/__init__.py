"""Pictures of fitted classifiers, in the style of scikit-learn's displays."""
