"""The experiments of Singh and Principe (UAI 2020) on the modes of a kernel field."""

from undula.studies.qipf.study import study_qipf as study_qipf
