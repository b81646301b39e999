"""Several agents in one repository: leases, the edit guard and the journal."""
