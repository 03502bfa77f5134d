"""Reading what `anemo convert` writes."""

import csv
import io

from support import anemo


def convert(path, form, *arguments):
    return anemo("convert", path, "-o", "-", "--format", form, *arguments).stdout


def csv_rows(path, kind=None):
    rows = csv.DictReader(io.StringIO(convert(path, "csv")))
    return [row for row in rows if kind in (None, row["kind"])]
