import csv
import gzip
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.data.reading.helpers import cells, said
from workbench.core.data.reading import limits, reader
from workbench.core.data.reading.formats import content
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.reader import open_table, read_pasted, read_table
from workbench.core.errors import Cancelled, WorkbenchError
from workbench.core.progress import Progress

HEAD, BODY = "age,sign,urea\n", "61,fièvre,5.5\n47,cough,\n70,cough,12.25\n58,fièvre,7\n"
CLEAN = HEAD + BODY
RIGHT = {
    "age": [61, 47, 70, 58],
    "sign": ["fièvre", "cough", "cough", "fièvre"],
    "urea": [5.5, None, 12.25, 7],
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("export.csv", text)
    return file.getvalue()


SAVED_OTHERWISE = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": CLEAN.replace(",\n", ",?\n").replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace(",cough", ', "cough"'),
    "each row quoted whole": "".join(f'"{line}"\r\n' for line in CLEAN.splitlines()),
    "decomposed accents": CLEAN.replace("è", "e\u0300"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line feed": CLEAN.strip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
    "sep line": "sep=;\r\n" + EUROPEAN,
    "titles": "Ward 3 export\nPrinted:,today\n\n" + CLEAN,
    "padded title": "Ward 3,,\n,,\n" + CLEAN,
    "title with commas": "Ward 3, first floor, east, by night\n" + CLEAN,
    "empty rows": HEAD + "\n" + BODY.replace("70", ",,\n70") + "\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "separator after each row": HEAD + BODY.replace("\n", ",\n"),
    "note below": CLEAN + "\nSource: ward register\n",
    "total below": CLEAN + "Total,,24.75\n",
    "code fence": f"```\n{CLEAN}```\n",
    "units": HEAD + "years,,mmol/l\n" + BODY,
    "joined exports": CLEAN.replace("70,", HEAD + "70,"),
    "short row": CLEAN.replace("cough,\n", "cough\n"),
}


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_a_table_saved_another_way_reads_the_same(opened, way):
    assert cells(opened(SAVED_OTHERWISE[way])) == RIGHT


@pytest.mark.parametrize(
    ("way", "kind", "words"),
    [
        ("titles", "title_rows", "lines 1 and 2"),
        ("total below", "footer_rows", "line 6"),
        ("joined exports", "repeated_header", "line 4"),
        ("short row", "ragged", "line 3"),
        ("units", "units_row", "line 2"),
    ],
)
def test_no_row_is_left_out_or_filled_in_silence(opened, way, kind, words):
    assert words in said(opened(SAVED_OTHERWISE[way]))[kind]


def test_a_clean_table_has_no_notices_and_reports_its_guesses(opened):
    source = opened(EUROPEAN.encode("cp1252"))
    assert not source.notices
    assert (source.options.encoding, source.options.separator, source.options.decimal) == ("cp1252", ";", ",")


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_the_guesses_given_as_options_read_the_same(opened, way):
    source = opened(SAVED_OTHERWISE[way])
    assert cells(open_table(source.path, source.options)) == RIGHT


def test_each_guess_can_be_overruled(opened):
    assert cells(opened(CLEAN, skip_rows=2, header=True, footer_rows=1)) == {
        "47": [70],
        "cough": ["cough"],
        "column 3": [12.25],
    }
    assert opened(CLEAN, header=False).frame.shape == (5, 3)
    assert cells(opened("a:b\n1:2\n", separator=":")) == {"a": [1], "b": [2]}
    assert cells(opened("město\nŘíp\n".encode("cp1250"), encoding="cp1250")) == {"město": ["Říp"]}


@pytest.mark.parametrize("body", [BODY, "a,x\nb,y\na,y\nb,x\n", "1,2.5\n3,4\n"])
def test_a_table_with_no_header_keeps_its_first_row(opened, body):
    source = opened(body)
    assert len(source.frame) == body.count("\n")
    assert source.frame.columns[0] == "column 1" and "no_header" in said(source)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("age,sex\n61,male\n", {"age": [61], "sex": ["male"]}),
        ("sex,pain\nmale,dull\n", {"sex": ["male"], "pain": ["dull"]}),
        ("age,sex,pain\n,,dull\n", {"age": [None], "sex": [None], "pain": ["dull"]}),
        ("age\n61\n\n47\n", {"age": [61, None, 47]}),
        ("temp\n36,5\n38,25\n", {"temp": [36.5, 38.25]}),
        ("chest pain\nnon anginal\ntypical angina\n", {"chest pain": ["non anginal", "typical angina"]}),
        (
            "id,2019,2020\na,1,2\nb,3,4\nc,5,6\n",
            {"id": ["a", "b", "c"], "2019": [1, 3, 5], "2020": [2, 4, 6]},
        ),
        ("op,days\nhip,6\nTotal knee,5\n", {"op": ["hip", "Total knee"], "days": [6, 5]}),
        ("0,1,2\n5,6,7\n8,9,4\n", {"0": [5, 8], "1": [6, 9], "2": [7, 4]}),
        (",x\n0,5\n1,6\n", {"column 1": [0, 1], "x": [5, 6]}),
        ('a,b\n"x\n1,2,3",5\ny,6\n', {"a": ["x\n1,2,3", "y"], "b": [5, 6]}),
        ("a,b\n5'10\",1\n6'1\",2\n", {"a": ["5'10\"", "6'1\""], "b": [1, 2]}),
    ],
)
def test_small_and_odd_tables(opened, text, right):
    assert cells(opened(text)) == right


@pytest.mark.parametrize("last", ["66,,", ",cough,", ",dry cough,", "\n66,,"])
def test_a_last_patient_with_few_findings_is_not_a_footer(opened, last):
    assert len(opened(f"{CLEAN}{last}\n").frame) == 5


def test_blank_and_repeated_names_are_made_distinct(opened):
    source = opened("bp,bp,,bp (2)\n1,2,3,4\n")
    assert cells(source) == {"bp": [1], "bp (3)": [2], "column 3": [3], "bp (2)": [4]}
    assert "bp (3)" in said(source)["renamed"]


def test_row_names_do_not_shift_the_columns(opened):
    source = opened("age,sex\n1, 61.5,male\n2, 47.0,female\n")
    assert cells(source) == {"row name": [1, 2], "age": [61.5, 47], "sex": ["male", "female"]}
    assert source.schema.column("row name").role == "excluded"


def test_a_long_row_is_refused_by_its_line_or_left_out_on_request(opened):
    text = CLEAN.replace("61,fièvre", '61,"two\nlines"').replace("70,cough", "70,dry, cough")
    with pytest.raises(WorkbenchError, match=r"table\.csv.*line 5: 4, where the table has 3"):
        opened(text)
    source = opened(text, skip_ragged=True)
    assert cells(source)["age"] == [61, 47, 58] and "line 5" in said(source)["ragged"]


def test_a_short_row_whose_cells_have_moved_is_refused(opened):
    with pytest.raises(WorkbenchError, match="too few cells on line 4: 2, where the table has 3"):
        opened(CLEAN.replace("70,cough,", "70,"))


@pytest.mark.parametrize("stray", ['47,"cough,\n', '47,cough,"\n'])
def test_a_stray_quote_cannot_swallow_rows(opened, stray):
    with pytest.raises(WorkbenchError, match="line 3 has a quotation mark"):
        opened(CLEAN.replace("47,cough,\n", stray))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "empty"),
        (" \n\n", {}, "empty"),
        (HEAD, {}, "no rows"),
        (bytes(range(256)), {}, "not a table"),
        ("<html><table>", {}, "HTML"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, "cut short"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "not utf-8"),
        (CLEAN, {"encoding": "klingon"}, "no encoding"),
        (CLEAN, {"separator": "::"}, "one plain character"),
        (CLEAN, {"skip_rows": 99}, "no rows"),
    ],
)
def test_bad_input_is_refused_with_its_cause(opened, text, options, cause):
    with pytest.raises(WorkbenchError, match=rf"table\.csv.*{cause}"):
        opened(text, **options)


def test_a_bad_option_or_path_is_named(tmp_path):
    with pytest.raises(WorkbenchError, match="'seperator'"):
        read_table("x.csv", seperator=";")
    with pytest.raises(WorkbenchError, match="skip_rows"):
        read_table("x.csv", skip_rows=-1)
    with pytest.raises(WorkbenchError, match="absent"):
        read_table(tmp_path / "absent.csv")


def test_limits(opened, monkeypatch):
    with pytest.raises(WorkbenchError, match="20,001 columns"):
        opened(",".join(["x"] * 20_001) + "\n")
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    with pytest.raises(WorkbenchError, match="more rows than the limit"):
        opened(CLEAN)
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(WorkbenchError, match="unpacks to more"):
        opened(gzip.compress(b"1\n" * 100_000))


def test_an_accent_far_into_the_file_decides_the_encoding(opened, monkeypatch):
    monkeypatch.setattr(content, "PIECE", 1000)
    for encoding in ("utf-8", "cp1252"):
        source = opened(("n,sign\n" + "1,cough\n" * 30_000 + "2,fièvre\n").encode(encoding))
        assert source.frame["sign"].iloc[-1] == "fièvre"


def test_progress_rises_and_can_cancel(opened, monkeypatch):
    monkeypatch.setattr(content, "PIECE", 200)
    path, shares = opened(HEAD + BODY * 50).path, []
    open_table(path, progress=Progress(lambda done, _: shares.append(done)))
    shares = [share for share in shares if share is not None]
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1) and len(shares) > 10

    def cancel(done, _):
        if done and done > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        open_table(path, progress=Progress(cancel))


def test_the_original_cells_are_as_typed(opened, monkeypatch):
    source = opened("Title\n\nid;crp\n007;<5\n008;1,50\n009;\nTotal;1,5\n")
    assert source.original().to_dict("list") == {"id": ["007", "008", "009"], "crp": ["<5", "1,50", ""]}
    monkeypatch.setattr(reader, "_KEPT_BYTES", 0)
    source = opened(CLEAN)
    source.path.write_text("a\n1\n")
    with pytest.raises(WorkbenchError, match="has changed"):
        source.original()


def test_a_paste_reads_like_a_file():
    source = read_pasted(EUROPEAN.replace(";", "\t").replace("\n", "\r\n"))
    assert cells(source) == RIGHT and source.path is None


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.text('ab,;"\n\té', max_size=6), min_size=2, max_size=2), min_size=1, max_size=12),
    st.sampled_from(",;\t"),
    st.sampled_from([16, 1000]),
)
def test_whatever_the_csv_module_writes_comes_back_wherever_the_file_is_cut(rows, separator, piece):
    rows = [[str(number), *row] for number, row in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([["n", "x", "y"], *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(content, "PIECE", piece)
        source = read_pasted(text.getvalue(), ReadOptions(separator=separator))
        assert source.original().to_numpy().tolist() == rows
