"""Seeing what k-nearest neighbours does: a trace of every step, and pictures.

Start at api.py. trace.py lists the steps in the words of wording.py, and page.py turns them
into a page to step through. neighbours.py and pictures.py draw on canvas.py.
"""

from .api import explain, plot_errors, plot_regions

__all__ = ["explain", "plot_errors", "plot_regions"]
