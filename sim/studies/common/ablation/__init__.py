"""Measures one change to a build in evened-out fights, for `skills` and `weights`."""
