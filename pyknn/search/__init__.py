"""Exact search: `index` answers queries, and `choose` builds its parts from `tree` and `packed`."""
