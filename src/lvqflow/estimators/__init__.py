"""The scikit-learn interface over the learners."""
