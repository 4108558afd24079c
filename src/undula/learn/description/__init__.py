"""Turn series into one balanced table of features, for classifying or clustering."""
