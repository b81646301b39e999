"""Findings and plans as text and as documents for other tools."""
