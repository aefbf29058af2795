import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hyperclust.errors import InputError, TooLargeError
from hyperclust.io.columns import AmbiguousColumnsError, read_points

POINTS = [[0.5, -1.25], [1234.5, 2.125], [-0.75, 3.5], [2.25, 0.018]]
FRAME = pd.DataFrame(POINTS, columns=["x", "y"])
CSV = FRAME.to_csv(index=False)
BODY = CSV.partition("\n")[2]


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


SPELLINGS = {
    "tabs": CSV.replace(",", "\t"),
    "tabs and names with numbers": FRAME.assign(name=[f"site {i}" for i in range(4)]).to_csv(sep="\t"),
    "aligned": FRAME.to_string(index=False),
    "aligned with index": FRAME.to_string(),
    "semicolons and decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "spaces and decimal commas": FRAME.to_csv(index=False, sep=" ", decimal=",", header=False),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "grouped thousands": CSV.replace("1234.5", '"1,234.5"'),
    "true minus signs": CSV.replace("-", "−"),
    "utf-16": CSV.replace("\n", "\r\n").encode("utf-16"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "title": "Survey 3, north wall\n\n" + CSV,
    "title and no header": "Survey of the wall\n" + BODY,
    "units row": "x,y\nm,m\n" + BODY,
    "no header": BODY,
    "comments and blanks": "# made on 2 May\n" + CSV.replace("\n-", "\n# moved\n#9.5,9.5\n\n,\n-"),
    "index": FRAME.to_csv(),
    "unnamed with index": pd.DataFrame(POINTS).to_csv(),
    "unnamed": pd.DataFrame(POINTS).to_csv(index=False),
    "other names": FRAME.set_axis(["east", "north"], axis=1).assign(id=range(4), label=1).to_csv(),
    "reordered in capitals": FRAME[["y", "x"]].assign(w=1.5).rename(columns=str.upper).to_csv(index=False),
    "names with a hash": FRAME.set_axis(["#1", "#2", "#3", "#4"]).to_csv(index_label="name"),
    "trailing commas": CSV.replace("\n", ",\n"),
    "savetxt": saved(lambda file: np.savetxt(file, POINTS, header="x y")),
    "npy": saved(lambda file: np.save(file, POINTS)),
    "xlsx": saved(lambda file: FRAME.to_excel(file, startrow=2, startcol=1)),
}


def read(content, *columns, **options):
    return read_points(content.encode() if isinstance(content, str) else content, "f.csv", columns, **options)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_points(spelling):
    assert read(SPELLINGS[spelling]).points.tolist() == POINTS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["é", "−"]),
        ("cp1252", ["Zürich", "Málaga"]),
        ("cp1252", ["5 µm", "n° 2"]),
        ("cp1252", ["Hélène", "Åsa"]),
    ],
)
def test_names_survive_their_encoding(encoding, names):
    table = read(FRAME.assign(name=names * 2).to_csv(index=False).encode(encoding))
    assert (table.points.tolist(), table.table["name"].tolist()) == (POINTS, names * 2)


def test_floats_come_back_exactly():
    points = np.random.default_rng(0).normal(size=(500, 3)) * [1e-6, 1, 1e7]
    assert (read(pd.DataFrame(points).to_csv(index=False, header=False)).points == points).all()


def test_pairs_of_whole_numbers_are_not_decimals():
    assert read("0,1\n12,345\n7,8\n").points.tolist() == [[0, 1], [12, 345], [7, 8]]


def test_a_row_with_a_missing_coordinate_is_kept_and_counted():
    table = read("id,x,y,label\n007,1,,a\n008,2,3,b\n,,,\n009,n/a,4,a\n010,5,6,outlier\n")
    assert table.points.tolist() == [[2, 3], [5, 6]]
    assert table.truth.tolist() == [1, -1]
    assert table.notes[0].startswith("2 rows")
    result = table.labelled(np.array([0, 1]))
    assert result["cluster"].tolist() == [-1, 0, -1, 1]
    assert result["id"].tolist() == ["007", "008", "009", "010"]


@pytest.mark.parametrize("text", ["a,b,c\n0.5,1.5,2.5\n3.5,4.5,5.5\n", "0.5 1.5 1\n3.5 4.5 1\n"])
def test_an_ambiguous_choice_asks(text):
    with pytest.raises(AmbiguousColumnsError, match="--columns"):
        read(text)
    assert read(text, "2", "1").points.tolist() == [[1.5, 0.5], [4.5, 3.5]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no data"),
        ("x,y\n", "no rows"),
        (CSV + "1.5,oops\n", "'oops' in row 6"),
        (CSV + "#DIV/0!,1.5\n", "'#DIV/0!' in row 6"),
        ("oops,1.5\n" + BODY, "'oops' in row 1"),
        (CSV + "1,5,2,5\n", "Row 6 has more than the 2 columns"),
        ('x,y\n"1,234",5\n"2,345",6\n', "decimals or thousands"),
        ("name,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "is a total"),
        (saved(lambda file: np.save(file, np.array([{}]))), "Not valid NumPy"),
        (SPELLINGS["npy"][:-9], "Not valid NumPy"),
        (SPELLINGS["xlsx"][:900], "Not valid xlsx"),
        (CSV + '1.5,"2\n3,4\n', "quotation mark on line 6"),
        ("t,v\n01/02/2024,1\n01/03/2024,2\n", "the day or the month"),
        (b"\x89PNG\r\n", "is an image"),
        (bytes(range(256)) * 9, "not a text file"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(content, cause):
    with pytest.raises(InputError, match=f"f.csv.*{cause}"):
        read(content)


@pytest.mark.parametrize("spelling", ["tabs", "npy", "xlsx"])
def test_the_limit_on_rows(spelling, monkeypatch):
    monkeypatch.setattr("hyperclust.limits.TABLE_ROWS", 3)
    with pytest.raises(TooLargeError, match="limits are 3 rows"):
        read(SPELLINGS[spelling])


def test_the_public_point_sets_load(data_dir):
    for path in (data_dir / "points").iterdir():
        expected = np.loadtxt(
            path, delimiter="," if path.suffix == ".csv" else None, skiprows=int(path.suffix == ".csv")
        )
        points = read(path.read_bytes()).points
        assert (points == expected[:, : points.shape[1]]).all()


@pytest.mark.parametrize(
    "text",
    [
        "Survey\n\nx,y\n1.5,2\n\n# moved\n,\n3.5,4\n",
        "Survey\r\n\r\nx y\r\n1.5 2\r\n  \r\n# moved\r\n\r\n3.5 4",
        '\n\nx,y,note\n1.5,2,"two\nlines"\n\n\n\n3.5,4,one\n',
    ],
)
def test_rows_are_numbered_as_a_spreadsheet_shows_them(text):
    assert read_points(text.encode(), "a.csv").rows.tolist() == [4, 8]


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "Москва"), ("shift_jis", "東京"), ("utf-16-le", "é")]
)
def test_another_encoding_is_named(encoding, name):
    table = read(f"{name},x,y\n{name},1,2\n".encode(encoding), encoding=encoding)
    assert table.table[name].tolist() == [name] and table.choices == ("Coordinates: x, y.",)


def test_a_file_that_is_not_utf_8_says_so():
    table = read("Größe;Maß\n1,5;2\n3;4\n".encode("cp1252"))
    assert table.columns == ["Größe", "Maß"] and "--encoding" in table.choices[0]


def test_a_first_row_of_missing_values_is_a_row():
    assert read("id,x,y\np,NA,NA\nq,1.5,2\nr,2,3\n").complete.tolist() == [False, True, True]


def test_a_visible_sheet_is_read_as_shown_and_another_can_be_chosen():
    book = openpyxl.Workbook()
    for row in [("Point ID", "Easting\n(m)", "Northing", "temp"), ("1.10", 1.5, 2, 7), (2134, 3, 4, 8)]:
        book.active.append(row)
    book.active["A3"].number_format = "00000"
    (hidden := book.create_sheet("old")).sheet_state = "hidden"
    for row in [("x", "y"), *[(9, 8.5)] * 9]:
        hidden.append(row)
    table = read(data := saved(book.save))
    assert (table.points.tolist(), table.table["Point ID"].tolist()) == (
        [[1.5, 2], [3, 4]],
        ["1.10", "02134"],
    )
    assert table.choices[0] == "Sheet 'Sheet' of 2." and len(read(data, sheet="old").points) == 9
    with pytest.raises(InputError, match="'Sheet', 'old'"):
        read(data, sheet="new")


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y %H:%M", "%d %b %Y"]
)
def test_dates_are_seconds(form):
    days = pd.date_range("2031-03-08", periods=9)
    table = read(pd.DataFrame({"date": days.strftime(form), "temp": np.arange(9) / 2}).to_csv(index=False))
    assert table.points[:, 0].tolist() == [day.timestamp() for day in days]


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("x;y\n1.234;0,5\n12;1,250\n", [[1234, 0.5], [12, 1.25]]),
        ('x,y\n"1,234",0.5\n12,1.250\n', [[1234, 0.5], [12, 1.25]]),
        ("x;y\n1,234;5\n12;7\n", [[1.234, 5], [12, 7]]),
    ],
)
def test_other_cells_say_what_a_mark_means(text, points):
    assert read(text).points.tolist() == points


def test_the_header_the_delimiter_and_the_labels_can_be_told():
    assert read("5,7\n1,2\n3,4\n", header=1).columns == ["5", "7"]
    assert len(read("0,1\n1.5,2.5\n", header=0).points) == 2
    assert read("1:2\n3:4\n", delimiter=":").points.tolist() == [[1, 2], [3, 4]]
    assert read("x,y,kind\n1,2,0\n3,4,7\n", labels="kind", outlier="0").truth.tolist() == [-1, 0]


def test_a_path_an_open_file_and_bytes_are_alike(tmp_path):
    (path := tmp_path / "a.csv").write_text(CSV)
    with path.open() as text, path.open("rb") as binary:
        for source in (path, str(path), text, binary, io.StringIO(CSV), CSV.encode()):
            assert read_points(source).points.tolist() == POINTS


@pytest.mark.parametrize("top", ["t,a,b\nTS,Deg C,%\n,Avg,Smp\n", "t,a,b\n,mean,mean\n", "t,a,b\n2\n"])
def test_rows_between_the_header_and_the_data_are_neither(top):
    assert read(top + "u,1.5,2\nv,3,4\n").table.to_dict("list") == {
        "t": ["u", "v"],
        "a": ["1.5", "3"],
        "b": ["2", "4"],
    }


def test_a_header_one_short_stands_beside_row_names_only():
    assert read("x,y\n1,7,8\n2,5,6\n").points.tolist() == [[7, 8], [5, 6]]
    with pytest.raises(InputError, match="more than the 2 columns"):
        read("x,y\n1,7,0\n3,5,1\n")
