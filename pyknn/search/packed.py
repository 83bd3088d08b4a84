"""The "packed" algorithm: score thousands of rows at once in the lanes of big integers.

Rows are rounded to a grid, and each column of a block of rows is packed into one integer. A
query then costs a few big additions per column. The scores bound the true distances from below,
so only the rows with the lowest scores need measuring.
"""

from __future__ import annotations

from array import array
from itertools import islice
from math import inf

from .grids import BallGrid, CubeGrid, HashGrid
from .kdtree import TREE_METRICS, Boxes
from .lanes import Lanes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from ..metrics import Row
    from .grids import Grid, Scorer
    from .measure import Measure
    from .shortlist import Shortlist

# metric: (grid, bytes in a coarse lane, the most columns that leave such a lane enough room)
GRIDS: dict[str, tuple[type[Grid], int, float]] = {
    "euclidean": (BallGrid, 2, 4096),
    "cosine": (BallGrid, 2, 4096),
    "manhattan": (CubeGrid, 2, 1024),
    "chebyshev": (CubeGrid, 1, float("inf")),
    "hamming": (HashGrid, 2, 65535),
}
SMALL_BLOCK, LARGE_BLOCK = 1600, 8192  # rows


class Block:
    __slots__ = ("bases", "columns", "error", "indices", "lanes")

    def __init__(self, rows: Sequence[Row], grid: Grid, size: int, indices: Sequence[int]) -> None:
        self.indices = array("q", sorted(indices))
        self.lanes = Lanes(len(indices), size)
        self.error = 0.0  # The furthest that rounding moved a row.
        *self.columns, self.bases = self.lanes.pack_columns(self._encoded(rows, grid))

    def _encoded(self, rows: Sequence[Row], grid: Grid) -> Iterator[list[int]]:
        for i in self.indices:
            codes, error = grid.encode(rows[i])
            self.error = max(self.error, error)
            codes.append(grid.base(codes))
            yield codes


class Packed:
    def __init__(
        self,
        rows: Sequence[Row],
        indices: Sequence[int],
        measure: Measure,
        fine: bool = False,
        block_rows: int = LARGE_BLOCK,
    ) -> None:
        """`fine` lanes are a byte wider: slower to add, but fewer rows are left to measure.
        Blocks are the leaves of a k-d tree: small ones cost more a row, but more are skipped."""
        width = len(rows[0])
        kind, size, most_columns = GRIDS[measure.name]
        size += fine or width > most_columns
        grid = self.grid = kind(
            [rows[i] for i in indices[:: len(indices) // 100 + 1]], size, measure
        )
        self.rows = rows
        self.rough = measure.rough
        # A row measured here costs as much as a few narrow rows in one long scan.
        self.patience = 64 + len(indices) * min(width, 128) // 512

        def make_block(box: Sequence[int]) -> Block:
            return Block(rows, grid, size, box)

        self.boxes: Boxes | None = None
        if measure.name in TREE_METRICS:
            self.boxes = Boxes(rows, indices, measure, block_rows, make_block)
        else:
            starts = range(0, len(indices), block_rows)
            self.blocks = [make_block(indices[i : i + block_rows]) for i in starts]

    def search(self, query: Row, found: Shortlist) -> bool:
        codes, error = self.grid.encode(query)
        score = self.grid.scorer(codes)
        rough, rows = self.rough, self.rows
        patience = self.patience + 4 * found.k
        blocks: Iterable[Block] = (
            self.boxes.near(query, query, found) if self.boxes else self.blocks
        )
        for block in blocks:
            for batch in self._candidates(block, score, error, found):
                patience -= len(batch)
                if patience < 0:
                    return False
                found.add([rough(query, rows[i]) for i in batch], batch)
                if self.grid.widest < found.limit < inf:  # A far query: no row can be ruled out.
                    return False
        return True

    def _candidates(
        self, block: Block, score: Scorer, error: float, found: Shortlist
    ) -> Iterator[list[int]]:
        """Yield the block's rows, lowest score first, until the scores pass the shrinking limit."""
        error += block.error
        cutoff = self.grid.cutoff(found.limit, error)
        lanes = block.lanes.ascending(score(block.lanes, block.columns, block.bases), cutoff)
        indices = block.indices
        size = found.k or 32
        while True:
            last = found.last_index()
            batch = []
            for value, position in islice(lanes, size):
                if value >= cutoff and (value > cutoff or indices[position] > last):
                    break
                batch.append(indices[position])
            if batch:
                yield batch
            if len(batch) < size:
                return
            size *= 2
            cutoff = self.grid.cutoff(found.limit, error)
