"""Seeing what k-nearest neighbours does: a trace of every step, and pictures.

run.py keeps the values of one run, and trace.py lays them out in the words of wording.py,
for terminal.py and page.py to print. scatter.py and regions.py draw on canvas.py.
"""

from .explanation import explain
from .regions import plot_regions

__all__ = ["explain", "plot_regions"]
