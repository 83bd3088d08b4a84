"""The pieces that a model is made of. Nothing in this folder knows how rows are searched.

In this folder, a row goes through three forms:

    row         what a user gives, such as {"age": None, "town": "Oslo"}
    stored row  the same row as floats, with a code for each category and NaN for a missing number
    point       the same row as it is measured: filled in, scaled, and prepared for the metric

The type `Row` stands for a stored row or a point. The folder search/ sees only points, and calls
them rows.

Read the modules in this order:

    rows        keeps stored rows, or points, in little memory
    inputs      turns lists, arrays and frames into rows of checked floats
    metrics     measures the distance between two points
    voting      turns the nearest rows into a prediction
    columns     knows the names and the categories of the columns, and makes stored rows
    scaling     learns how to scale each column
    categories  measures points that have categories
    encoder     makes points, with all of the above
    outputs     turns results into arrays, for callers who use NumPy
"""
