"""Lets `python -m pyknn` run the command."""

from .cli import main

main()
