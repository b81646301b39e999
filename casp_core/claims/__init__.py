"""Leases on paths and work, the edit guard, and the journal of events."""
