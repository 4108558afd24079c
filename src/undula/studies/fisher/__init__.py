"""The experiments of the paper that classifies stock prices and knee signals by Fisher scores."""

from undula.studies.fisher.study import study_fisher as study_fisher
