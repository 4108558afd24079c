"""The clusterer: series become points, and the points are grouped."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from undula.base.arrays import Floats, Integers
from undula.base.data.dataset import Dataset
from undula.base.data.expected_input import at_common_step
from undula.base.data.gaps import fill_gaps
from undula.base.data.transforms import transformed
from undula.base.errors import InputError
from undula.base.parameters import check_choice, check_count, seeded
from undula.convert import as_collection
from undula.learn.clustering.diagram_space import DISTANCES, DiagramSpace, Distance
from undula.learn.clustering.feature_space import FeatureSpace
from undula.learn.clustering.fitted import DECIMALS, FittedClusterer, nearest
from undula.learn.clustering.partition import METHODS, partition
from undula.learn.clustering.result import Clustering
from undula.learn.description.representation import FamilyChoice
from undula.learn.estimator import SeriesEstimator, from_model
from undula.topology.series import DIAGRAMS

# Hierarchies and silhouettes are quadratic, so they are learned from a sample of this size.
_MOST_SERIES_LEARNED = 3000


class Clusterer(ClusterMixin, SeriesEstimator):
    """Group time series of any lengths and any number of channels.

    Parameters
    ----------
    n_clusters : int, optional
        By default it is chosen, from 1 to 12.
    method : {"kmeans", "hierarchical"}
        The hierarchy is Ward's.
    features : list of str or transformers, optional
        Feature families, by short name or as objects. The default is `["fisher", "peaks"]`.
    distance : {"wasserstein", "bottleneck"}, optional
        Compare the series' persistence diagrams, in place of features.
    diagram : {"sublevel", "loops"}
        The diagram for `distance`: of the series' troughs, or of loops in its delay embedding.
    transform : {"log-returns", "difference", "zscore", "minmax"}, optional
        Applied to each series first. Use "zscore" if level and loudness should not count.
    n_jobs : int, default -1
        Threads to use; -1 means every core. Results do not depend on it.
    random_state : int, default 0
        Seed for everything drawn at random.

    Attributes
    ----------
    clustering_ : Clustering
        The clusters as a table, with a map of the series and the evidence for them.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=(30, 200))
    >>> model = Clusterer().fit(np.vstack([noise[:20], noise[20:].cumsum(axis=1)]))
    >>> model.n_clusters_, np.bincount(model.labels_).tolist()
    (2, [20, 10])
    """

    n_channels_ = from_model("n_channels")
    channels_ = from_model("channels")
    window_ = from_model("window")
    space_ = from_model("space")
    anchors_ = from_model("anchors")
    anchor_clusters_ = from_model("anchor_clusters")

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: str = "kmeans",
        features: FamilyChoice = None,
        distance: Distance | None = None,
        diagram: str = "sublevel",
        transform: str | None = None,
        n_jobs: int | None = -1,
        random_state: int | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.features = features
        self.distance = distance
        self.diagram = diagram
        self.transform = transform
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the clusters of a collection. A `Dataset`'s labels serve only to judge them."""
        self._check_parameters()
        given, time_step = at_common_step(as_collection(X))
        transform = self.get_params()["transform"]
        data = transformed(fill_gaps(given), transform)
        generator = seeded(self.random_state)
        seed = int(generator.integers(2**32))
        sample, rest = np.split(generator.permutation(len(data)), [_MOST_SERIES_LEARNED])
        sample.sort()

        with threadpool_limits(1):  # The order of a sum must not depend on the machine's cores.
            space, learned = self._learn_space(data.take(sample), seed)
            points = np.empty((len(data), learned.shape[1]))
            points[sample] = learned
            if len(rest):
                points[rest] = space.place(data.take(rest), self.n_jobs)
            points = points.round(DECIMALS)
            found = partition(points[sample], self.n_clusters, self.method, seed)

        clusters = found.clusters[nearest(points, found.anchors)]
        ranks = np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))
        self.model_ = FittedClusterer(
            transform=transform,
            channels=data.channels,
            window=given.window,
            space=space,
            anchors=found.anchors,
            anchor_clusters=ranks[found.clusters],
            time_step=time_step,
        )
        clusters = ranks[clusters]
        self.clustering_ = Clustering(
            clusters=clusters,
            typical=_most_typical(points, clusters),
            coordinates=np.column_stack([points[:, :2], np.zeros(len(data))])[:, :2],
            candidates=found.candidates,
            sample=sample,
            points=points[sample],
            linkage=found.linkage,
            names=data.names,
            labels=None if data.target else data.labels,
        )
        return self

    @property
    def labels_(self) -> Integers:
        """Each training series' cluster. Cluster 0 is the largest."""
        return self.clustering_.clusters

    @property
    def n_clusters_(self) -> int:
        """The number of clusters."""
        return self.clustering_.n_clusters

    @property
    def typical_(self) -> Integers:
        """The position of each cluster's most typical series."""
        return self.clustering_.typical

    def predict(self, X: Any) -> Integers:
        """Return the cluster of each series of a new collection."""
        check_is_fitted(self)
        return self.model_.clusters(as_collection(X), self.n_jobs)

    def _check_parameters(self) -> None:
        if self.n_clusters is not None:
            check_count("n_clusters", self.n_clusters)
        check_choice("method", self.method, METHODS)
        check_choice("diagram", self.diagram, DIAGRAMS)
        if self.distance is not None:
            check_choice("distance", self.distance, DISTANCES)
            if self.features is not None:
                raise InputError("Give features or a distance between diagrams, but not both.")
        elif self.diagram != "sublevel":
            raise InputError(f"The diagram {self.diagram!r} needs a distance to compare it by.")

    def _learn_space(self, data: Dataset, seed: int) -> tuple[FeatureSpace | DiagramSpace, Floats]:
        if self.distance is None:
            return FeatureSpace.learn(data, self.features, self.n_jobs, seed)
        return DiagramSpace.learn(data, self.distance, self.diagram, self.n_jobs, seed)


def _most_typical(points: Floats, clusters: Integers) -> Integers:
    members = [np.flatnonzero(clusters == cluster) for cluster in range(clusters.max() + 1)]
    centres = [points[rows].mean(axis=0, keepdims=True) for rows in members]
    pairs = zip(members, centres, strict=True)
    return np.array([rows[nearest(centre, points[rows])[0]] for rows, centre in pairs])
