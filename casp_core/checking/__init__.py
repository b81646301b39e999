"""The gate over pushes, ranges of commits and many projects."""
