"""Grade kNN homework: scripts, notebooks and whole folders.

The modules, in the order that a file meets them:

reading    finds the files and reads their code, which it translates if it is Python 2
running    runs the code without harm to any file
calls      turns a call such as `classify0(query, X, y, k)` into a function
verdicts   audits that function with the oracle, and explains the result
wording    holds the messages, in English and in Chinese
processes  does all this in a new process for each file

No other part of pyknn needs this folder, apart from the command `pyknn grade`.
"""

from .processes import Grade, grade

__all__ = ["Grade", "grade"]
