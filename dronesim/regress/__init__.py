"""Physics regression tests for a drone: record how it flies, and later check that it still does."""

from dronesim.regress.checking import assert_no_drift, check
from dronesim.regress.recording import record
from dronesim.regress.verdict import RegressionVerdict

__all__ = ["RegressionVerdict", "assert_no_drift", "check", "record"]
