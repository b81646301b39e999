"""The state, the queue, documents, plans, evidence, and the change set."""
