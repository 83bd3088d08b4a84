"""The rest of chapter 2 of Machine Learning in Action, in plain Python: dates, then digits.

    python examples/chapter2.py FOLDER

FOLDER holds the book's files: datingTestSet2.txt, and digits.zip as it is or unpacked. They are
in the folder Ch02 of https://github.com/pbharrin/machinelearninginaction
"""

import argparse
import sys
import tempfile
import zipfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))  # Find pyknn without installing it.

from pyknn import autoNorm, classify0, file2matrix, img2vector  # noqa: E402
from pyknn.textbook import rescale  # noqa: E402


def datingClassTest(filename, hoRatio=0.10, k=3):
    """Use the first tenth of a table as the test set, and the rest as the training set.

    Return the number of wrong answers and the number of test rows.
    """
    datingDataMat, datingLabels = file2matrix(filename)
    # Without scaling, the air miles would count far more than the other two features.
    normMat, ranges, minVals = autoNorm(datingDataMat)
    numTestVecs = int(len(normMat) * hoRatio)
    trainingMat, trainingLabels = normMat[numTestVecs:], datingLabels[numTestVecs:]
    errorCount = 0
    for i in range(numTestVecs):
        classifierResult = classify0(normMat[i], trainingMat, trainingLabels, k)
        if classifierResult != datingLabels[i]:
            errorCount += 1
    return errorCount, numTestVecs


def classifyPerson(filename, ffMiles, percentTats, iceCream, k=3):
    """Say how much one new person will be liked, from a table whose labels are 1, 2 and 3."""
    resultList = ["not at all", "in small doses", "in large doses"]
    datingDataMat, datingLabels = file2matrix(filename)
    if not set(datingLabels) <= {1, 2, 3}:  # In datingTestSet.txt the labels are words.
        raise ValueError(f"{filename}: the labels must be 1, 2 and 3, as in datingTestSet2.txt")
    normMat, ranges, minVals = autoNorm(datingDataMat)
    # The query must be scaled as the data was. In NumPy: (inArr - minVals) / ranges
    inArr = rescale([ffMiles, percentTats, iceCream], minVals, ranges)
    classifierResult = classify0(inArr, normMat, datingLabels, k)
    return resultList[classifierResult - 1]


def readDigits(folder):
    """Return a row of pixels and a label for each file. The file 9_45.txt shows a 9."""
    files = sorted(Path(folder).glob("*_*.txt"))  # Of equally distant rows, the first wins.
    if not files:
        raise FileNotFoundError(f"{folder} holds no digits, such as 9_45.txt")
    return [img2vector(file) for file in files], [int(file.name.split("_")[0]) for file in files]


def handwritingClassTest(folder, k=3):
    """Use folder/testDigits as the test set, and folder/trainingDigits as the training set.

    Return the number of wrong answers and the number of test images.
    """
    trainingMat, hwLabels = readDigits(Path(folder, "trainingDigits"))
    testMat, testLabels = readDigits(Path(folder, "testDigits"))
    errorCount = 0
    for vectorUnderTest, classNum in zip(testMat, testLabels):
        # Every pixel is 0 or 1 already, so there is nothing to scale.
        classifierResult = classify0(vectorUnderTest, trainingMat, hwLabels, k)
        if classifierResult != classNum:
            errorCount += 1
    return errorCount, len(testMat)


def find_digits(folder, scratch):
    """Return the folder that holds trainingDigits. If none does, unpack digits.zip in `scratch`."""
    for place in folder, folder / "digits":
        if (place / "trainingDigits").is_dir():
            return place
    with zipfile.ZipFile(folder / "digits.zip") as archive:
        archive.extractall(scratch)
    return scratch


def main(folder, person):
    """Run the chapter's three programs, and print their results."""
    dating = folder / "datingTestSet2.txt"
    print("datingClassTest: {} of {} wrong".format(*datingClassTest(dating)))
    print("classifyPerson: you will probably like this person", classifyPerson(dating, *person))
    with tempfile.TemporaryDirectory() as scratch:
        digits = find_digits(folder, scratch)
        print("handwritingClassTest: ", end="", flush=True)  # The digits take a while.
        print("{} of {} wrong".format(*handwritingClassTest(digits)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the folder of the book's files")
    parser.add_argument(
        "--person",
        type=float,
        nargs=3,
        default=[10000, 10, 0.5],
        metavar=("MILES", "GAMES", "ICE_CREAM"),
        help="air miles a year, percent of time at video games, and litres of ice cream",
    )
    try:
        main(**vars(parser.parse_args()))
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        sys.exit(f"chapter2.py: {error}")
