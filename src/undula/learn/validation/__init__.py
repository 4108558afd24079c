"""Keep tests fair: classes, folds, the leak audit and measures of accuracy."""
