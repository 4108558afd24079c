"""Delay embeddings and their persistent homology."""

from undula.topology.distances import bottleneck as bottleneck
from undula.topology.distances import bottleneck_matching as bottleneck_matching
from undula.topology.distances import distance_matrix as distance_matrix
from undula.topology.distances import wasserstein as wasserstein
from undula.topology.distances import wasserstein_matching as wasserstein_matching
from undula.topology.vectors import betti_curve as betti_curve
from undula.topology.vectors import landscape as landscape
from undula.topology.vectors import persistence_image as persistence_image
