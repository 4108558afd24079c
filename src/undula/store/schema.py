"""What a model file holds: each kind of record, and its fields.

The feature families are in `family_schema.py`. `docs/write_schema.py` writes `docs/model-schema.md`
from both.

To add a field, add its line here with the `default` that makes older files answer as they did. To
rename an attribute, give its field `attribute=`. Any other change needs a step in `upgrades.py`.
"""

from undula.store.family_schema import FAMILIES
from undula.store.fields import (
    ANY,
    FLAG,
    LABELS,
    NAMES,
    NUMBER,
    TEXT,
    UNSET,
    WHOLE,
    Field,
    Kind,
    Type,
    floats,
    integers,
    learned,
    list_of,
    maybe,
    part,
    setting,
)
from undula.store.monitor_state import CHANNEL_STATES
from undula.store.plain_data import Record


def _is_family(value: object) -> bool:
    """Allow any record but the other kinds here, since a family may be someone's own."""
    return isinstance(value, Record) and value.kind not in _MODELS | _PARTS


_FAMILY = Type("feature family", _is_family)
_CHANNELS = Field("channels", maybe(NAMES), "The channels' names, in order")
_TRANSFORM = Field("transform", maybe(TEXT), "What is applied to each series first")
_WINDOW = Field("window", maybe(WHOLE), "The length of the windows that it learned from")
_TIME_STEP = Field("time_step", maybe(NUMBER), "The time between its samples", default=None)
_STANDARDISER = Field("standardiser", part("standardiser"), "Brings channels to unit scale")
_FAMILIARITY = Field("familiarity", part("familiarity"), "Tells which series are unfamiliar")
_FITTED = (
    Field("trims_tails", FLAG, "Whether each series loses its flat tail"),
    Field(
        "training_shape",
        list_of(WHOLE),
        "The count of series, and the first one's length (for novelty, the shortest's)",
    ),
    _WINDOW,
    _TIME_STEP,
    Field("representation", part("representation"), "From series to features"),
)

_MODELS = {
    "classifier": Kind(
        "learn.classifier:Classifier",
        *map(setting, ["features", "preset", "transform", "noise", "n_jobs", "random_state"]),
        learned("model", part("fitted-classifier"), "All that its answers depend on"),
        shell="learn.classifier:Classifier",
    ),
    "fitted-classifier": Kind(
        "learn.fitted.classifier:FittedClassifier",
        Field("classes", LABELS, "The sorted labels"),
        *_FITTED,
        Field("ridge", part("ridge"), "From features to scores"),
        Field("calibration", part("calibration"), "From scores to probabilities"),
        _FAMILIARITY,
        Field("is_centred", FLAG, "Whether its windows lay around marks", default=False),
    ),
    "regressor": Kind(
        "learn.regressor:Regressor",
        *map(setting, ["features", "transform", "noise", "n_jobs", "random_state"]),
        learned("model", part("fitted-regressor"), "All that its answers depend on"),
        shell="learn.regressor:Regressor",
    ),
    "fitted-regressor": Kind(
        "learn.fitted.regressor:FittedRegressor",
        Field("target", TEXT, "The name of what it predicts"),
        *_FITTED,
        Field("ridge", part("ridge"), "From features to a score"),
        Field("scale", NUMBER, "Multiplies the score"),
        Field("centre", NUMBER, "Is then added"),
        Field(
            "bounds", floats("2"), "The floor and the cap of a prediction, which may be infinite"
        ),
        Field("errors", part("held-out-errors"), "From a score to its interval"),
        _FAMILIARITY,
    ),
    "novelty-detector": Kind(
        "learn.novelty_detector:NoveltyDetector",
        *map(setting, ["false_alarm_rate", "features", "transform", "n_jobs", "random_state"]),
        learned("model", part("fitted-novelty-detector"), "All that its answers depend on"),
        learned("held_out_scores", floats("series"), "The scores from which its limit was set"),
        shell="learn.novelty_detector:NoveltyDetector",
    ),
    "fitted-novelty-detector": Kind(
        "learn.fitted.novelty_detector:FittedNoveltyDetector",
        *_FITTED,
        Field(
            "components",
            floats("dimensions", "features"),
            "What these leave of the features is the residual",
        ),
        Field("magnitudes", part("magnitudes"), "Gives a squared distance"),
        Field(
            "levels", part("standardiser"), "Scales the channel means, which add to the distance"
        ),
        Field("limit", NUMBER, "The score is `residual * (1 + distance)^0.1 / limit`"),
        Field("false_alarm_rate", NUMBER, "The share of normal series meant to score past 1"),
    ),
    "clusterer": Kind(
        "learn.clustering.clusterer:Clusterer",
        *map(setting, ["n_clusters", "method", "features", "distance", "diagram", "transform"]),
        *map(setting, ["n_jobs", "random_state"]),
        learned("model", part("fitted-clusterer"), "All that its answers depend on"),
        learned("clustering", part("clustering"), "What it found in the training series"),
        shell="learn.clustering.clusterer:Clusterer",
    ),
    "fitted-clusterer": Kind(
        "learn.clustering.fitted:FittedClusterer",
        _TRANSFORM,
        _CHANNELS,
        _WINDOW,
        Field("space", part("feature-space", "diagram-space"), "From series to points"),
        Field("anchors", floats("anchors", "dimensions"), "A point joins its nearest anchor"),
        Field("anchor_clusters", integers("anchors"), "Each anchor's cluster"),
        _TIME_STEP,
    ),
    "monitor": Kind(
        "detect.stream.monitor:Monitor",
        *map(setting, ["false_alarm_every", "max_order"]),
        setting("circular", default=None),
        learned("channels", maybe(NAMES), "The channels' names, in order"),
        learned("n_seen", WHOLE, "The position in the stream"),
        learned("clock", part("clock"), "Tells which rows are absent", default=UNSET),
        learned("quiet_until", WHOLE, "The position before which it raises no further alarm"),
        learned("reference_range", floats("2", "channels"), "The reference's extremes, or NaN"),
        learned("state", CHANNEL_STATES, "Each channel's calibration and working state"),
    ),
    "feature-set": Kind(
        "learn.feature_set:FeatureSet",
        _TRANSFORM,
        Field("families", list_of(_FAMILY), "The fitted families, in the order of their columns"),
    ),
}

_PARTS = {
    "representation": Kind(
        "learn.description.representation:Representation",
        _TRANSFORM,
        _CHANNELS,
        _STANDARDISER,
        Field("parts", list_of(part("family-part")), "In the order of their columns"),
        Field("balance", part("balance"), "Gives each group of features the same variance"),
    ),
    "family-part": Kind(
        "learn.description.family_part:FamilyPart",
        Field("family", _FAMILY, "The fitted family"),
        Field("least_length", WHOLE, "Shorter series are stretched to this"),
        Field("bands", maybe(part("bands")), "Recodes its features by rank"),
        Field("width", WHOLE, "The number of columns that result"),
    ),
    "bands": Kind(
        "learn.description.balance:Bands",
        Field("quantiles", floats("features", "knots"), "Evenly spaced training quantiles"),
    ),
    "balance": Kind(
        "learn.description.balance:Balance",
        Field("lows", floats("features"), "A feature is first clipped from below at this"),
        Field("highs", floats("features"), "and from above at this"),
        Field("centres", floats("features"), "then has this subtracted"),
        Field("weights", floats("features"), "and is multiplied by this"),
    ),
    "standardiser": Kind(
        "base.data.units:Standardiser",
        Field("means", floats("channels"), "Subtracted from each sample"),
        Field("deviations", floats("channels"), "Which is then divided by this"),
    ),
    "compressor": Kind(
        "base.data.units:Compressor",
        Field("medians", floats("channels"), "A sample becomes `asinh((x - median) / scale)`"),
        Field("scales", floats("channels"), "The scale in that formula"),
    ),
    "codebook": Kind(
        "fisher.views:Codebook",
        Field(
            "view",
            TEXT,
            "The view's name; one with `slope` or `change` in it reads the differences",
        ),
        Field("shape", part("window-shape"), "Which samples a window reads"),
        Field("projection", part("projection"), "From a window to a point"),
        Field("mixture", part("mixture"), "The density of those points"),
    ),
    "window-shape": Kind(
        "fisher.windows:WindowShape",
        Field("channels", list_of(WHOLE), "The positions of the channels that it reads"),
        Field("length", WHOLE, "Values from each"),
        Field("dilation", WHOLE, "Samples between two values"),
        Field("smoothing", WHOLE, "Samples averaged for a value"),
        Field("stride", WHOLE, "Samples between two windows"),
    ),
    "projection": Kind(
        "fisher.moments:Projection",
        Field("rotation", floats("axes", "values"), "Multiplies the window"),
        Field("centre", floats("axes"), "Is then subtracted"),
        Field("drift", floats("axes"), "Is added, times the window's place from -1/2 to 1/2"),
        Field("softening", NUMBER, "If positive, a window is standardised, with this added to sd"),
    ),
    "mixture": Kind(
        "fisher.mixture:Mixture",
        Field("weights", floats("components"), "The Gaussians' weights"),
        Field("means", floats("components", "axes"), "Their means"),
        Field("variances", floats("components", "axes"), "Their variances"),
    ),
    "ridge": Kind(
        "learn.ridge.linear_model:Ridge",
        Field("weights", floats("scores", "features"), "Multiply the features"),
        Field("intercepts", floats("scores"), "Are then added"),
    ),
    "calibration": Kind(
        "learn.fitted.calibration:Calibration",
        Field("inverse_temperature", NUMBER, "Multiplies the scores"),
        Field("offsets", floats("classes"), "Are then added, before the softmax"),
        Field("smoothing", NUMBER, "The share of probability spread evenly"),
    ),
    "held-out-errors": Kind(
        "learn.fitted.regressor:HeldOutErrors",
        Field("levels", floats("levels"), "Some scores, in rising order"),
        Field("sizes", floats("levels"), "The typical error at each, to be interpolated"),
        Field("ratios", floats("errors"), "Each held-out error, over the typical one"),
    ),
    "familiarity": Kind(
        "learn.description.familiarity:Familiarity",
        Field(
            "signs", floats("features"), "Feature `j` times this is added to column `j % columns`"
        ),
        Field("cases", floats("cases", "columns"), "Sketches of some training series' features"),
        Field("limit", NUMBER, "The squared distance to the nearest past which a series is far"),
        Field("magnitudes", maybe(part("magnitudes")), "A second test; failing either is enough"),
        Field("lowers_confidence", FLAG, "Whether an unfamiliar series' confidence is lowered"),
    ),
    "magnitudes": Kind(
        "learn.description.familiarity:Magnitudes",
        Field(
            "lags", list_of(WHOLE), "The measures are the sd, and the mean absolute step at each"
        ),
        Field("floor", NUMBER, "Added to a measure before its logarithm is taken"),
        Field("means", floats("channels", "measures"), "The means of those logarithms"),
        Field("precisions", floats("channels", "measures", "measures"), "Their inverse covariance"),
        Field("limit", NUMBER, "The squared Mahalanobis distance past which a series is far"),
    ),
    "feature-space": Kind(
        "learn.clustering.feature_space:FeatureSpace",
        Field("representation", part("representation"), "From series to features"),
        Field("components", floats("dimensions", "features"), "From features to a point"),
    ),
    "diagram-space": Kind(
        "learn.clustering.diagram_space:DiagramSpace",
        Field("distance", TEXT, "`wasserstein` or `bottleneck`"),
        Field("diagram", TEXT, "`sublevel`, `loops` or `first-minimum-loops`"),
        Field("most_bars", WHOLE, "A diagram keeps this many of its longest bars"),
        _STANDARDISER,
        Field("landmarks", list_of(list_of(floats("bars", "2"))), "Each one's channels' diagrams"),
        Field("mean_squares", floats("landmarks"), "Each one's mean squared distance to them all"),
        Field("components", floats("dimensions", "landmarks"), "From inner products to a point"),
    ),
    "clock": Kind(
        "detect.stream.clock:Clock",
        Field("times", ANY, "The latest times of a stream, if it has any"),
        Field(
            "holes", integers("holes", "2"), "The position after each, and the rows absent so far"
        ),
    ),
    "clustering": Kind(
        "learn.clustering.result:Clustering",
        Field("clusters", integers("series"), "Each training series' cluster"),
        Field("typical", integers("clusters"), "The position of each cluster's most typical"),
        Field("coordinates", floats("series", "2"), "A map of the series"),
        Field("candidates", list_of(part("cluster-candidate")), "The numbers of clusters tried"),
        Field("sample", integers("sampled"), "The positions of the series that it learned from"),
        Field("points", floats("sampled", "dimensions"), "Their points"),
        Field("linkage", maybe(floats("merges", "4")), "Their hierarchy, as SciPy writes one"),
        Field("names", maybe(NAMES), "The series' names"),
        Field("labels", maybe(LABELS), "Their known classes"),
    ),
    "cluster-candidate": Kind(
        "learn.clustering.partition:Candidate",
        Field("n_clusters", WHOLE, "The number of clusters"),
        Field("separation", NUMBER, "The least gap between two, in standard deviations"),
        Field("silhouette", NUMBER, "The mean silhouette"),
        Field("modularity", maybe(NUMBER), "Of the graph of nearest neighbours", default=None),
    ),
}

SCHEMA = _MODELS | FAMILIES | _PARTS
SECTIONS = {"Models": _MODELS, "Feature families": FAMILIES, "Parts": _PARTS}
