"""Finding the nearest rows exactly, without measuring the distance to every row.

The textbook measures every row and sorts. This folder gives the same answer more quickly, with
three ideas.

1. Keep a limit. Once we have seen k rows, the distance of the k-th nearest of them is a limit. A
   row that is farther than the limit cannot be one of the k nearest. The limit shrinks whenever
   we find a nearer row.

2. Skip many rows at once. Take the rows 1, 2, 3, 10, 11 and 12, which have one column, and k = 1.
   Before any query comes, we split them into two boxes:

       low box: 1, 2, 3        high box: 10, 11, 12

   The query 4 is nearer to the low box, so we measure its rows first. The best of them is 3, at
   distance 1, so the limit is 1. Every row in the high box is at least 10 - 4 = 6 away. That is
   more than the limit, so we skip the whole box. Splitting the boxes again and again makes a
   k-d tree. With many columns, boxes are seldom far enough away. Then "packed" blocks estimate
   the distances of thousands of rows in one step, and we skip the rows whose estimate is too far.

3. Shortlist, then decide. `math.dist` is quick, but its last digit can differ from the textbook's.
   So we use it only to make a shortlist, and we widen the limit by a tiny safety margin. If two
   rows of the shortlist are too close to call, the textbook's own formula decides between them.

Read the modules in this order:

    tree    the boxes: how a k-d tree is grown, and how a query walks through it
    index   the limit and the shortlist. `Index.nearest` answers a query.
    packed  the blocks. This is the hardest module, and you can skip it at first.
    choose  building an index, and choosing between trees and blocks for the data at hand
"""
