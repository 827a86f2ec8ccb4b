"""Why a mastery estimate is what it is, in terms of the student's own work."""

from kt_core.explain.explanation import METHODS, Explanation, explain

__all__ = ["METHODS", "Explanation", "explain"]
