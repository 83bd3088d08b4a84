"""What the estimators are made of. A query passes through `inputs`, `dataset` and `voting`."""
