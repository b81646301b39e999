"""What status, brief, the plan listings and the page show."""
