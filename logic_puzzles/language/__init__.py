"""From the text of a rule file, and of the grids and plans that go with it, to the core's forms."""
