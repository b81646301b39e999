"""The rule language: parse, check, compile. It knows nothing of prompts or git."""
