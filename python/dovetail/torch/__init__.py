"""Runs a PyTorch model whose weights do not fit on the device."""

from ._offload import offload
from ._plan import Plan
from ._workload import workload

__all__ = ["Plan", "offload", "workload"]
