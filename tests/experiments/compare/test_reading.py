import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from cdd_experiments import compare
from cdd_experiments.compare.text import folded, override
from cdd_experiments.experiment import UsageError

DEFAULTS = yaml.safe_load((Path(__file__).parents[3] / "conf/experiment/compare.yaml").read_text())
ROWS = 12
AREA = [30.5 + 1.25 * (7 * i % ROWS) for i in range(ROWS)]
PRICE = [1000.5 + 100 * (5 * i % ROWS) for i in range(ROWS)]
FLATS = pd.DataFrame({"area": AREA, "town": ["Köln", "Bonn", "Ulm"] * 4, "price": PRICE})
CSV = FLATS.to_csv(index=False, lineterminator="\n")
X = np.column_stack([AREA, [0, 1, 2] * 4])


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(a=CSV, b=CSV, **keys):
    for name, table in ("a.csv", a), ("b.csv", b):
        text = table.to_csv(index=False) if isinstance(table, pd.DataFrame) else table
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    files = {"first": "a.csv", "second": "b.csv", "target": "price"}
    return compare.read(compare.Config(**DEFAULTS | files | keys), quick=False, seed=0)


def both(**columns):
    return {"a": FLATS.assign(**columns), "b": FLATS.assign(**columns)}


def with_cell(column, value):
    table = FLATS.astype(object)
    table.loc[3, column] = value
    return table


def prices(spell, separator=","):
    return FLATS.assign(price=list(map(spell, PRICE))).to_csv(index=False, sep=separator)


def inputs(samples):
    return np.column_stack([samples.input_values(name) for name in samples.x])


def notes(samples):
    return [(note.kind, note.names, note.count) for note in samples.description.notes]


SPELLINGS = {
    "clean": CSV,
    "tabs": CSV.replace(",", "\t"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "quoted decimal commas": FLATS.to_csv(index=False, decimal=","),
    "byte-order mark and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "case and spaces": CSV.replace("area,town,price", "AREA ,Town,Price").replace(",", " , "),
    "empty rows": "\n" + CSV.replace("\n", "\n,,\n\n"),
    "empty columns": CSV.replace("\n", ",,\n"),
    "title": 'Flats,,\nTarget,price,\n"two\nlines"\n\n' + CSV,
    "column order": FLATS[["price", "town", "area"]],
    "thousands": prices("{:,}".format),
    "thousands with spaces": prices(lambda p: f"{p:,}".replace(",", "\u00a0"), ";"),
    "full-width digits": CSV.replace("1", "\uff11"),
    "mixed line ends": CSV.replace("\n", "\r\n", 4).replace("\n", "\n\n", 2),
    "exponents": prices("{:E}".format),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_gives_the_same_numbers(spelling):
    samples = read(a=SPELLINGS[spelling])
    np.testing.assert_array_equal(inputs(samples), np.vstack([X, X]))
    assert samples.y[:, 0].tolist() == PRICE * 2
    assert samples.description.inputs[1].categories == ["Köln", "Bonn", "Ulm"]
    assert notes(samples) == ([("title", ["a.csv"], 3)] if spelling == "title" else [])


SYMBOLS = ["${:,}", "{} €", "{}%", "₩{}", "{}*"]
LETTERS = ["{} kg", "{}kg", "{}°C", "{}h", "{} m2", "{} l/100km", "{}元", "${}/h", "{} (kg)"]
LETTERS += ["CHF {:,}", "R$ {}", "{} zł", "Rs.{}", "pH {}", "{}-star", "{} m²"]


@pytest.mark.parametrize("spelling", SYMBOLS + LETTERS)
def test_a_unit_shared_by_every_cell_is_removed(spelling):
    samples = read(prices(spelling.format), prices(spelling.format))
    assert samples.y[:, 0].tolist() == PRICE * 2
    assert notes(samples) == [("unit", [spelling.format(PRICE[0])], 0)] * (spelling in LETTERS)


@pytest.mark.parametrize("spelling", ["CHF {}", "NOK {}", "R$ {}", "{} zł", "kr {}", "Fr. {}.-"])
def test_whole_amounts_of_money_are_not_identifiers(spelling):
    text = prices(lambda price: spelling.format(int(price) ** 2))
    assert read(text, text).y[:ROWS, 0].tolist() == [int(price) ** 2 for price in PRICE]


@pytest.mark.parametrize("spelling", ["({:,})", "{}-", "\u2212{}"])
def test_negatives_as_accounts_write_them(spelling):
    assert read(b=prices(spelling.format)).y[ROWS:, 0].tolist() == [-price for price in PRICE]


@pytest.mark.parametrize("spelling", ["$({:,})", "(${:,})", "-${}", "$ -{}", "{}- $", "({} $)"])
def test_a_sign_may_be_inside_or_outside_the_unit(spelling):
    samples = read(prices("${}".format), prices(spelling.format))
    assert samples.y[:, 0].tolist() == PRICE + [-price for price in PRICE]


def test_a_unit_may_be_singular_or_plural():
    assert read(**both(price=["1 year", "2 years", "7 years"] * 4)).y[:3, 0].tolist() == [1, 2, 7]


CODES = [
    "Market 1,Market 2",
    "A1,A2,A7",
    "Q1,Q3",
    "A-1,A-2",
    "1st,2nd",
    "3/5,4/5",
    "5',6'",
    "1A,2A,1B",
    "0 (no),1 (yes)",
    "1Story,2Story,1Story,1.5Fin,SLvl,2Story",
]


@pytest.mark.parametrize("labels", [*CODES, "May,June", "18-24,25-34", "A1,B2,C3"])
def test_labels_near_to_dates_or_numbers_are_categories(labels):
    names = labels.split(",")
    samples = read(**both(zone=names * (ROWS // len(names))))
    assert samples.description.inputs[-1].categories == list(dict.fromkeys(names))
    assert notes(samples) == [("code", names[:1], 0)] * (labels in CODES)


@pytest.mark.parametrize("labels", [["3G", "4G", "5G"], ["store 12", "store 7", "store 9"]])
def test_codes_listed_as_categories_need_no_note(labels):
    samples = read(**both(zone=labels * 4), categories="zone")
    assert samples.description.inputs[-1].categories == labels
    assert notes(samples) == []


def summary(how, label="Итого", digits=2):
    return f"{how(AREA):.{digits}f},{label},{how(PRICE):.{digits}f}\n"


@pytest.mark.parametrize(
    "ending",
    [
        summary(np.sum),
        summary(np.sum, "", 0),
        summary(np.mean, "平均"),
        summary(np.sum) + summary(np.mean) + ",Source: survey,\n",
        f",Ulm,{sum(PRICE)}\n",
        f"{max(AREA)},All,{sum(PRICE)}\n",
        f"{np.mean(AREA)},All,{sum(PRICE)}\n",
    ],
)
def test_a_row_of_sums_or_means_is_refused_whatever_its_label(ending):
    with pytest.raises(UsageError, match=r"row 14 of 'b\.csv' holds the sums or means"):
        read(b=CSV + ending, missing="drop")


def test_a_row_that_may_hold_means_is_kept_and_noted():
    samples = read(b=CSV + f",Ulm,{np.mean(PRICE)}\n", ignore="area")
    assert samples.y[-1, 0] == np.mean(PRICE)
    assert notes(samples) == [("totals", ["b.csv"], 14)]


@pytest.mark.parametrize("values", [[1, 2, 3] * 4 + [2], [0] * 10 + [1, 1, 2], [-1, 1] * 6 + [0]])
def test_small_whole_numbers_may_equal_a_sum_or_mean_by_chance(values):
    table = pd.DataFrame({"rooms": values, "price": values})
    assert notes(read(table, table)) == []


def test_the_centre_point_of_a_design_is_an_observation():
    levels = {"a": [150.5, 200.5] * 6 + [175.5], "b": [10.25, 10.25, 30.25, 30.25] * 3 + [20.25]}
    table = pd.DataFrame({**levels, "price": [*PRICE, 1234.5]})
    assert len(read(table, table).y) == 26


def with_quotes(column, *rows):
    cells = [line.split(",") for line in CSV.splitlines()]
    for row in rows:
        cells[row - 1][column] = '"' + cells[row - 1][column]
    return "\n".join(map(",".join, cells))


@pytest.mark.parametrize(("column", "last"), [(0, 9), (1, 9), (2, 9), (1, 4)])
def test_stray_quotes_that_join_rows_are_refused(column, last):
    with pytest.raises(UsageError, match=rf"row 3 of 'b\.csv' opens .* joins {last - 2} rows"):
        read(b=with_quotes(column, 3, last), ignore="town")


@pytest.mark.parametrize(
    ("cell", "noted"),
    [("Ulm\nWest", False), ("Ulm,\n\nWest", False), ("1 High St, Flat 2\nUlm, Germany", True)],
)
def test_a_cell_may_have_several_lines(cell, noted):
    samples = read(with_cell("town", cell), with_cell("town", cell))
    assert cell in samples.description.inputs[-1].categories
    assert notes(samples) == [("line breaks", [name], 5) for name in ("a.csv", "b.csv")] * noted


def test_a_long_cell_and_a_short_row_are_read():
    text = "area,price,note\n" + "".join(f"{a},{p}\n" for a, p in zip(AREA, PRICE, strict=True))
    samples = read(text + "1.5,2.5," + "x" * 200_000, text, ignore="note")
    assert samples.y[:, 0].tolist() == [*PRICE, 2.5, *PRICE]


def test_a_name_is_never_a_pattern():
    Path("[b].csv").write_text(prices("-{}".format))
    assert read(second="[b].csv").y[ROWS, 0] == -PRICE[0]


def test_parquet_matches_csv():
    typed = FLATS.assign(town=FLATS["town"].astype("category"), wifi=[True, False] * 6, k=1.234)
    typed.set_axis(list("abcdefghijkl")).to_parquet("b.parquet")
    text = FLATS.assign(wifi=["TRUE", "FALSE"] * 6, k=1.234)
    samples = read(text, second="b.parquet")
    np.testing.assert_array_equal(
        inputs(samples), np.tile(np.column_stack([X, [0, 1] * 6]), (2, 1))
    )
    # Only the CSV file leaves the mark in doubt.
    assert notes(samples) == [("mark", ["1.234"], 0), ("constant", ["k"], 0)]


@pytest.mark.parametrize(("decimal", "scale"), [("point", 1), ("comma", 1000)])
def test_an_ambiguous_mark_must_be_named(decimal, scale):
    text = "x;price\n" + "".join(f"{i % 3};{i + 1}.250\n" for i in range(ROWS))
    with pytest.raises(UsageError, match=r"'1.250' in row 2 of 'a.csv'.*experiment.decimal=point"):
        read(text, text)
    assert read(text, text, decimal=decimal).y[:2, 0].tolist() == [1.25 * scale, 2.25 * scale]


def test_another_column_of_the_file_settles_the_mark():
    text = "x;price\n" + "".join(f"{i % 3},5;{i + 1}.250\n" for i in range(ROWS))
    samples = read(text, text.replace(",", "."))
    assert samples.y[::ROWS, 0].tolist() == [1250, 1.25]
    assert [note.value for note in samples.description.notes] == ["1250", "1.25"]
    assert read(text, text, decimal="point").y[0, 0] == 1.25


def test_a_group_column_splits_one_table():
    table = pd.concat([FLATS.assign(When="old"), FLATS.assign(When="new", price=AREA)])
    samples = read(table.sort_index(kind="stable"), second=None, group="when")
    assert [(s.name, s.rows) for s in samples.description.samples] == [("old", 12), ("new", 12)]
    assert samples.y[:, 0].tolist() == PRICE + AREA
    np.testing.assert_array_equal(inputs(samples), np.vstack([X, X]))


def test_many_numbered_samples_are_put_in_order():
    table = pd.concat(
        [FLATS.assign(month=month, price=FLATS.price + month) for month in (10, 9, 2)]
    )
    samples = read(table, second=None, group="month")
    assert [sample.name for sample in samples.description.samples] == ["2", "9", "10"]
    assert samples.y[::ROWS, 0].tolist() == [PRICE[0] + month for month in (2, 9, 10)]


def test_a_unit_may_be_a_date_and_lie_in_both_files():
    a, b = (FLATS.assign(day=[f"2024-01-{i // 2 + at}" for i in range(ROWS)]) for at in (10, 15))
    samples = read(a, b, unit="day")
    assert list(samples.x) == ["area", "town"]
    assert samples.units[::2].tolist() == [0, 1, 2, 3, 4, 5, 5, 6, 7, 8, 9, 10]


def test_blocks_start_anew_in_each_file_and_count_dropped_rows():
    samples = read(with_cell("area", "")[:11], block=2, missing="drop")
    assert samples.units.tolist() == [0, 0, 1, 2, 2, 3, 3, 4, 4, 5, *np.repeat(range(6, 12), 2)]


def test_a_column_that_is_not_in_use_may_mark_units_and_is_never_refused():
    table = FLATS.assign(who=[*"abcdefghijkl"], photo=[b"\xff"] * ROWS, tags=[[1]] * ROWS)
    table.to_parquet("b.parquet")
    samples = read(table, second="b.parquet", columns="area")
    assert {name: list(codes) for name, codes in samples.possible_units.items()} == {
        "who": [*range(ROWS)] * 2
    }


def test_dropped_rows_are_counted():
    samples = read(b=with_cell("area", "N/A"), missing="drop")
    assert [(s.rows, s.dropped_rows) for s in samples.description.samples] == [(12, 0), (11, 1)]
    assert samples.y[:, 0].tolist() == PRICE + PRICE[:3] + PRICE[4:]
    assert notes(samples) == [("missing", ["area"], 0)]


def test_gaps_in_the_inputs_may_be_kept_but_a_row_needs_its_target():
    samples = read(with_cell("price", ""), with_cell("area", "N/A"), missing="keep")
    assert [(s.rows, s.dropped_rows) for s in samples.description.samples] == [(11, 1), (12, 0)]
    np.testing.assert_array_equal(samples.x.area[11:], [*AREA[:3], np.nan, *AREA[4:]])
    assert notes(samples) == [("missing", ["price"], 0), ("kept", ["area"], 1)]


def test_a_column_of_one_value_and_gaps_is_not_constant():
    assert list(read(**both(pool=["yes", ""] * 6), missing="keep").x) == ["area", "pool", "town"]


def test_unused_columns_are_not_judged():
    table = with_cell("town", "").assign(id=range(ROWS))
    for keys in {"columns": "Area"}, {"ignore": ["ID", "town"]}:
        assert inputs(read(b=table, **keys)).tolist() == [[area] for area in AREA * 2]


def test_a_counter_is_used_if_asked_for_by_name():
    assert read(**both(age=range(ROWS)), columns="age").x.age.tolist() == [*range(ROWS)] * 2


@pytest.mark.parametrize(
    ("values", "keys", "classes"),
    [
        (["b", "a"], {}, ["b", "a"]),
        ([1, 0], {}, ["1", "0"]),
        ([3, 1, 2], {}, None),
        ([3.0, 1.0, 2.0], {"categories": "price"}, ["3", "1", "2"]),
        (["1", "2", "3+"], {"categories": "price"}, ["1", "2", "3+"]),
    ],
)
def test_a_target_is_a_class_or_a_number(values, keys, classes):
    samples = read(**both(price=values * (ROWS // len(values))), **keys)
    assert samples.description.targets[0].categories == classes
    assert samples.y[: len(values), 0].tolist() == ([*range(len(values))] if classes else values)


def test_a_non_breaking_space_makes_no_new_category():
    samples = read(with_cell("town", "Bad Ems"), with_cell("town", "Bad\u00a0Ems"))
    assert samples.description.inputs[-1].categories == ["Köln", "Bonn", "Ulm", "Bad Ems"]


def test_doubtful_categories_are_noted():
    samples = read(with_cell("town", "NA"), with_cell("town", "ulm"))
    assert [note[:2] for note in notes(samples)] == [
        ("one sample", ["NA", "ulm"]),
        ("spelling", ["Ulm", "ulm"]),
        ("missing mark", ["NA"]),
    ]


GROUPED = {"second": None, "group": "town"}
MISTAKES = [
    ({"first": None}, "name your tables with experiment.first"),
    ({"target": None}, "experiment.target=COLUMN"),
    ({"group": "town"}, "not both"),
    ({"second": "c.csv"}, "'c.csv' is not a file in"),
    ({"target": "prise"}, "no column 'prise' .* in 'a.csv'; did you mean 'price'"),
    ({"b": SPELLINGS["decimal commas"].replace("price", "z")}, "be 'area', 'town' and 'z'"),
    ({"ignore": "zzz"}, "no column 'zzz' .experiment.ignore"),
    ({"by": "twon"}, "no column 'twon' .experiment.by.* did you mean 'town'"),
    ({"by": "price"}, "'price' .experiment.by. is not one of .* choose from 'area' and 'town'"),
    ({**both(k=1), "by": "k"}, "'k' never varies; choose another experiment.by"),
    ({"ignore": ["area", "town"]}, "no column is left"),
    ({"target": ["price", "town"]}, r"mix numbers \('price'\) with classes \('town'\)"),
    (GROUPED, "'Köln' has 4 rows; each sample needs at least 10"),
    ({**GROUPED, **both(town="Ulm")}, r"'town' has 1 value \('Ulm'\); .* from 2 to 100"),
    ({**GROUPED, "unit": "Town"}, "'town' is in both experiment.group and experiment.unit"),
    ({"unit": "price"}, "'price' is in both experiment.target and experiment.unit"),
    ({"unit": "town", "block": 2}, "experiment.unit or experiment.block, not both"),
    ({"unit": "town"}, "'town' .experiment.unit. gives the samples together only 3 units"),
    ({"b": pd.concat([FLATS] * 2), "block": 3}, "block=3 gives 'a.csv' only 4 blocks.* than 5"),
    ({"b": with_cell("area", ""), "unit": "area"}, "'area' are missing .* fill them in, or drop"),
    (
        {name: FLATS.assign(who=[name + c for c in "uvwxyz"] * 2) for name in "ab"},
        "'who' has no value that .* add experiment.unit=who instead",
    ),
    ({"b": FLATS.drop(columns="town")}, r"'b.csv' has no column 'town'.*ignore=\[town\]"),
    ({"b": FLATS.assign(Area=1)}, "'b.csv' has column 'area' more than once"),
    ({"b": with_cell("area", "")}, "'area' are missing in 1 row, first in row 5 of 'b.csv'"),
    ({"b": with_cell("town", "")}, "fill them in, treat a gap .* experiment.missing=keep, or drop"),
    ({"b": with_cell("price", "")}, "fill them in, or drop"),
    ({**both(k=[1, "", 3] * 4), "missing": "drop"}, "8 rows without missing .*missing=keep"),
    ({"b": FLATS.assign(area=""), "missing": "keep"}, "'area' is empty in one sample"),
    ({"b": with_cell("area", "big")}, "'area' holds numbers .* 'big' in row 5 of 'b.csv'"),
    ({"b": "Title\n\n" + CSV.replace("30.5", "inf")}, "'inf' in row 4 of 'b.csv'"),
    ({"b": with_cell("area", "10²")}, "'area' holds numbers .* '10²' in row 5"),
    ({"b": with_cell("area", "1e300")}, "'1e300' in row 5 of 'b.csv', which is too large"),
    ({"b": with_cell("area", "3,5")}, "'area' mixes decimal marks: '30.5' .* '3,5' in row 5"),
    ({"b": prices("{}%".format)}, "'price' holds numbers such as '1000.5%', but has '1000.5'"),
    (
        both(w=["2kg", "3kg", "500g"] * 4),
        "'w' holds numbers such as '2kg', but has '500g' in row 4",
    ),
    (
        both(ref=[f"P{i**3}" for i in range(ROWS)]),
        "identifier.* remove the text before the numbers",
    ),
    (both(day=["5 Jan", "6 Jan"] * 6), "'day' holds dates or times, such as '5 Jan'"),
    ({"b": FLATS.assign(town=FLATS["town"].str.upper())}, "'Bonn' in one sample and 'BONN'"),
    ({"a": FLATS.assign(year=2023), "b": FLATS.assign(year=2024)}, "'year' has no value that"),
    (both(ref=[f"A{i}" for i in range(ROWS)]), r"'ref' looks like an identifier.*ignore=\[ref\]"),
    (both(n=[5 * i % ROWS for i in range(ROWS)]), "'n' looks like an identifier"),
    (both(userId=[i**3 for i in range(ROWS)]), "'userId' looks like an identifier"),
    ({"a": FLATS.to_csv(), "b": FLATS.to_csv()}, "'unnamed_1' looks like an identifier"),
    (both(day=[20240131, 20240201] * 6), r"'day' looks like a date \(20240131\)"),
    *(
        (both(day=day), f"'day' holds dates or times, such as '{day}'")
        for day in ["2024-01-31", "2024-01-31T10:00:00Z", "1/2/24", "31.01.2024", "Jan 5, 2024"]
    ),
    (both(note=""), "'note' has no values"),
    (both(price=1), "'price' never varies"),
    ({"b": FLATS[:9]}, "'b.csv' has 9 rows; each sample needs at least 10"),
    ({"b": ""}, "'b.csv' is empty"),
    ({"b": "area,town,price\n"}, "'b.csv' has a header but no rows"),
    ({"b": CSV.encode("cp1252")}, "'b.csv' is not UTF-8"),
    ({"b": CSV.encode("utf-16-le")}, "'b.csv' is not UTF-8"),
    ({"b": CSV.replace("Ulm", "U\0lm")}, "'b.csv' .* has NUL bytes"),
    ({"b": CSV + "1,Ulm,2,5\n"}, "row 14 of 'b.csv' has more cells than the header"),
    ({"b": CSV + "1,Ulm,2\n" * 100 + "1,Ulm,2,,,5\n"}, "row 114 of 'b.csv' has more cells"),
    ({"b": CSV + '1,"Ulm,2\n'}, "row 14 of 'b.csv' opens a quotation mark"),
    ({"b": CSV + "400,Total,9000\n"}, "row 14 of 'b.csv' looks like a row of totals"),
    ({"b": CSV + "400,Total,9000\n", "ignore": "town", "block": 2}, "looks like a row of totals"),
]


@pytest.mark.parametrize(("arguments", "message"), MISTAKES, ids=[m for _, m in MISTAKES])
def test_a_mistake_is_named_in_one_line(arguments, message):
    with pytest.raises(UsageError, match=message) as caught:
        read(**arguments)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(("name", "message"), [("b.xlsx", "workbook"), ("b.parquet", "cannot be")])
def test_a_file_of_another_kind_is_named(name, message):
    Path(name).write_text(CSV)
    with pytest.raises(UsageError, match=f"'{name}' .*{message}"):
        read(second=name)


def test_too_many_rows_are_refused_before_the_end_of_the_file(monkeypatch):
    monkeypatch.setattr("cdd_experiments.compare.running.MAX_ROWS", 100)
    monkeypatch.setattr("cdd_experiments.compare.files._CELLS_PER_CHUNK", 200)
    with pytest.raises(UsageError, match=r"'b\.csv' is over the limit of 88 rows"):
        read(b=CSV + "1,Ulm,2\n" * 500 + '"never reached')
    pd.concat([FLATS] * 8).to_parquet("b.parquet")
    with pytest.raises(UsageError, match=r"'b\.parquet' is over the limit of 88 rows"):
        read(second="b.parquet")


@pytest.mark.parametrize("limit", ["MAX_VALUES", "MAX_VALUES_OF_TARGETS", "MAX_LABELS"])
def test_too_many_values_are_refused(monkeypatch, limit):
    monkeypatch.setattr(f"cdd_experiments.compare.assembling.{limit}", 20)
    with pytest.raises(UsageError, match="the limit is 20, so use fewer"):
        read()


def test_too_many_columns_or_categories_are_refused():
    header = ",".join(["price", *(f"x{i}" for i in range(513))])
    with pytest.raises(UsageError, match="513 columns are in use"):
        read(header, header)
    table = pd.DataFrame({"price": np.arange(800) / 8, "u": [f"c{i % 257}" for i in range(800)]})
    with pytest.raises(UsageError, match="'u' has 257 categories; the limit is 256"):
        read(table, table)
    table["u"] = table["v"] = table["w"] = [f"c{i % 200}" for i in range(800)]
    with pytest.raises(UsageError, match="600 columns, 200 of them from 'u'; the limit is 512"):
        read(table, table)


def test_a_suggested_argument_can_be_pasted(configure):
    names = ["id", "sold on", "Größe [m²]", 'it\'s, "so"', "2024", "null"]
    (argument,) = shlex.split(override("ignore", names))
    job, _ = configure("experiment=compare", argument)
    assert list(map(folded, job.experiment.ignore)) == list(map(folded, names))


def test_a_target_may_go_from_all_one_class_to_all_another():
    samples = read(FLATS.assign(price="no"), FLATS.assign(price="yes"))
    assert samples.description.targets[0].categories == ["no", "yes"]
    assert ("one sample", ["no", "yes"]) in [note[:2] for note in notes(samples)]
