"""The rule language's grammar, installed as `casp_grammar`."""
