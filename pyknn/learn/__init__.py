"""Tools that show what k-nearest neighbours does: a trace of every step, pages and pictures.

Start at api.py, which has the four public functions. The other files each do one job:

checks.py      checks the arguments of the public functions
run.py         runs `classify0` and keeps the value of every variable
trace.py       describes each step of a run, in sentences and tables
neighbours.py  draws the picture of a run
stepper.py     makes the web page that steps through a run
explorer.py    makes the web page on which the query can be moved
plots.py       draws decision regions, and errors against k
canvas.py      has the SVG parts that all pictures are made of
page.py        has the HTML parts that both web pages are made of
messages.py    has every sentence, in English and in Chinese
wording.py     fills in the sentences, and makes the user's labels short and safe to show
"""

from .api import Explanation, explain, explore, plot_errors, plot_regions
from .canvas import Picture
from .page import Page

__all__ = ["Explanation", "Page", "Picture", "explain", "explore", "plot_errors", "plot_regions"]
