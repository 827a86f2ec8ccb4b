"""Plotly figures. Each takes tables that `kt_core` computed."""
