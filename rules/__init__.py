"""The built-in rules, installed as `casp_rules`."""
