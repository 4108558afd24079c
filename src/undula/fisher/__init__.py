"""Gaussian mixtures and their Fisher scores."""
