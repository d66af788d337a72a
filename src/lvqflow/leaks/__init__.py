"""The check on a data set's values that every study passes through: for copies, and for telltale columns."""
