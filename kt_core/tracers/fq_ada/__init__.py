"""FQ-Ada-γ: the tracer, and a simulator of learners who follow the model."""

from kt_core.tracers.fq_ada.simulation import Simulated, Simulation, simulate
from kt_core.tracers.fq_ada.tracer import FQAda

__all__ = ["FQAda", "Simulated", "Simulation", "simulate"]
