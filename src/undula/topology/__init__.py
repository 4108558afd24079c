"""Delay embeddings and their persistent homology."""

from undula.topology.delay import choose_delay as choose_delay
from undula.topology.dimension import choose_dimension as choose_dimension
from undula.topology.distances import bottleneck as bottleneck
from undula.topology.distances import bottleneck_matching as bottleneck_matching
from undula.topology.distances import distance_matrix as distance_matrix
from undula.topology.distances import wasserstein as wasserstein
from undula.topology.distances import wasserstein_matching as wasserstein_matching
from undula.topology.embedding import embed as embed
from undula.topology.sliding import sliding_features as sliding_features
from undula.topology.sublevel import sublevel as sublevel
from undula.topology.summaries import entropy as entropy
from undula.topology.vectors import betti_curve as betti_curve
from undula.topology.vectors import landscape as landscape
from undula.topology.vectors import persistence_image as persistence_image
from undula.topology.vietoris_rips.diagrams import rips as rips
from undula.topology.voids import voids as voids
