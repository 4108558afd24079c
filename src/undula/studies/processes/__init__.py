"""The experiments of "Classification of Stochastic Processes with Topological Data Analysis"."""

from undula.studies.processes.study import study_processes as study_processes
