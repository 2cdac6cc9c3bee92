"""Tests a Python class against a Vervet model. The program `vervet` picks the steps and gives the verdict."""
from .adapter import Observed
from .cases import model
from .runner import Failure, run

__all__ = ["Failure", "Observed", "model", "run"]
