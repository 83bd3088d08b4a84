"""Reading files into rows and labels. The manual's guide to tables gives the rules with examples.

A file passes through these modules. Each rule is in one function, whose docstring states it.

    cells      which cells are numbers, dates or missing, and which columns hold numbers
    splitting  which delimiter the file has; `arff` splits Weka's format instead
    sheet      where the table starts under its title, and how wide it is
    header     whether the first row names the columns
    roles      which columns are the features, the label and the groups
    table      the cells as numbers and text
    matching   where the same columns are in a second file
    screening  which columns would give a misleading result
    reading    `read_table`, which takes those steps in turn; `book` has the book's readers
"""

from .book import file2matrix, img2vector
from .reading import read_table
from .table import Table

__all__ = ["Table", "file2matrix", "img2vector", "read_table"]
