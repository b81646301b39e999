"""What a change claims to have done, and what the repository has to show for it."""
