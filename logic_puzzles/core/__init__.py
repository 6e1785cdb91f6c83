"""The ground puzzle, what it means, and what a run of an engine gives back."""
