"""Files and git: trees, documents, the state, the queue and the transaction."""
