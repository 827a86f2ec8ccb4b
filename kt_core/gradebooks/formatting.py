"""What calamine does not report: percentage formats, hidden rows and columns, unsaved formulas.

Loading a workbook in openpyxl takes ten times as long as in calamine. So it reads only the number
formats, and a sheet's XML is walked only if its bytes show that there is something to find.
"""

import io
import posixpath
import re
from collections.abc import Callable
from itertools import product
from xml.etree.ElementTree import fromstring
from xml.parsers import expat
from zipfile import ZipFile

from kt_core.data.memo import memoized_property
from kt_core.gradebooks.cells import Formatting
from kt_core.gradebooks.limits import CELLS_PER_VALUE, MOST_COLUMNS, SPARE_CELLS, check_span

Attributes = dict[str, str]
YES = ("1", "true")
_HIDDEN = re.compile(rb"""hidden=["'][1t]""")
_FORMULA_ALONE = re.compile(
    rb"(?:f>|<f [^>]*/>)(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></[\w:]+>)?</(?:\w+:)?c>"
)


def percent_factor(number_format: str) -> int:
    """What a number is multiplied by before a % is put after it, or 0 if none is.

    A quoted or escaped % is only printed.
    """
    if "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format):
        return 100
    return int("%" in re.sub(r"[_*].", "", number_format))


class XlsxFormatting:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = {
            link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links
        }
        self._parts = {
            sheet.get("name"): parts[link]
            for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
            for name, link in sheet.items()
            if name.endswith("}id")
        }

    def of(self, sheet: str) -> Formatting:
        xml = self._archive.read(self._parts[sheet])
        _check_xlsx_span(xml)
        if not (self._percent_styles or _HIDDEN.search(xml) or _has_unsaved_formula(xml)):
            return Formatting()
        walk = _XlsxWalk(self._percent_styles)
        # Most cells are plain values at a stated address, and need not be walked.
        plain_style = f' s="(?!(?:{"|".join(self._percent_styles)})")\\d+"'
        plain = rf'(?:<c r="\w+"(?:{plain_style})?(?: t="\w+")?><v>[^<]+</v></c>)+'
        _parse(
            xml if "0" in self._percent_styles else re.sub(plain.encode(), b"", xml),
            walk.start,
            walk.text,
        )
        return walk.finished()

    @memoized_property
    def _percent_styles(self) -> dict[str, int]:
        names = self._archive.namelist()
        xml = self._archive.read("xl/styles.xml") if "xl/styles.xml" in names else b""
        if not re.search(rb"""%|numFmtId=["'](9|10)["']""", xml):
            return {}
        from openpyxl.styles.numbers import BUILTIN_FORMATS, NumberFormatList  # Slow to load.

        styles = fromstring(xml)
        own = (NumberFormatList.from_tree(node).numFmt for node in styles.iterfind("{*}numFmts"))
        codes = BUILTIN_FORMATS | {one.numFmtId: one.formatCode for listed in own for one in listed}
        return {
            str(number): factor
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if (factor := percent_factor(codes.get(int(style.get("numFmtId", 0)), "")))
        }


def _has_unsaved_formula(xml: bytes) -> bool:
    return (b"f>" in xml or b"<f " in xml) and bool(_FORMULA_ALONE.search(xml))


def _check_xlsx_span(xml: bytes) -> None:
    """Calamine sets aside memory for every cell up to the last, so look before it does."""
    last_value = max(xml.rfind(b"v>"), xml.rfind(b"is>"))
    last_cell = re.match(rb' r="[A-Z]+(\d+)"', xml[xml.rfind(b' r="', 0, last_value) :][:20])
    if last_value < 0 or not last_cell:
        return
    rows, values = int(last_cell[1]), xml.count(b"c>")
    # Columns up to ZZ matter only in a sheet that is too empty for them.
    letters = b"3" if rows * 702 <= SPARE_CELLS + CELLS_PER_VALUE * values else b"2,3"
    far_right = set(re.findall(rb'c r="([A-Z]{%s})\d+"[^>/]*>' % letters, xml))
    check_span(rows, max((_column(name.decode()) + 1 for name in far_right), default=26), values)


class _XlsxWalk:
    """Follows a worksheet's elements. A row or cell without an address comes after the last."""

    def __init__(self, percent_styles: dict[str, int]) -> None:
        self.percent_styles, self.formatting = percent_styles, Formatting()
        self.row, self.address, self.steps = -1, "", 0
        self.is_text = self.awaiting_result = self.in_result = False

    def start(self, name: str, attributes: Attributes) -> None:
        tag = name[name.find(":") + 1 :]
        self.in_result = tag == "v"
        if tag == "c":
            self._end_cell()
            address = attributes.get("r")
            self.address, self.steps = (address, 0) if address else (self.address, self.steps + 1)
            self.is_text = attributes.get("t") == "str"
            if factor := self.percent_styles.get(attributes.get("s", "0")):
                self.formatting.percent[self.row, _column(self.address) + self.steps] = factor
        elif tag == "f":
            # A formula that gives empty text has been worked out.
            self.awaiting_result = not self.is_text
        elif tag == "row":
            self._end_cell()
            self.row, self.address, self.steps = int(attributes.get("r", self.row + 2)) - 1, "", 0
            if attributes.get("hidden") in YES:
                self.formatting.hidden_rows.add(self.row)
        elif tag == "col" and attributes.get("hidden") in YES:
            first, last = int(attributes["min"]), min(int(attributes["max"]), MOST_COLUMNS)
            self.formatting.hidden_columns.update(range(max(first, 1) - 1, last))

    def text(self, _: str) -> None:
        self.awaiting_result &= not self.in_result

    def finished(self) -> Formatting:
        self._end_cell()
        return self.formatting

    def _end_cell(self) -> None:
        if self.awaiting_result:
            self.formatting.unsaved.append((self.row, _column(self.address) + self.steps))
            self.awaiting_result = False


class OdsFormatting:
    """It finds merges too, which calamine does not report for this format."""

    def __init__(self, archive: ZipFile) -> None:
        self._sheets: dict[str, Formatting] = {}
        self._start_sheet("")
        _parse(archive.read("content.xml"), self._start, None)

    def of(self, sheet: str) -> Formatting:
        return self._sheets[sheet]

    def _start_sheet(self, name: str) -> None:
        self._formatting = self._sheets[name] = Formatting()
        self._rows = self._columns = range(0)
        self._values = self._width = 0

    def _start(self, tag: str, attributes: Attributes) -> None:
        if tag == "table:table":
            self._start_sheet(attributes.get("table:name", ""))
        elif tag == "table:table-row":
            self._rows, self._columns = _next_run(self._rows, attributes, "rows"), range(0)
            if attributes.get("table:visibility", "visible") != "visible":
                self._formatting.hidden_rows.update(self._rows[:MOST_COLUMNS])
        elif tag == "table:table-column":
            self._columns = _next_run(self._columns, attributes, "columns")
            if attributes.get("table:visibility", "visible") != "visible":
                self._formatting.hidden_columns.update(self._columns[:MOST_COLUMNS])
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._columns = _next_run(self._columns, attributes, "columns")
            self._cell(attributes)

    def _cell(self, attributes: Attributes) -> None:
        first, kind = (self._rows.start, self._columns.start), attributes.get("office:value-type")
        if kind:
            self._values, self._width = self._values + 1, max(self._width, self._columns.stop)
            check_span(self._rows.stop, self._width, self._values)
        if kind == "percentage":
            self._formatting.percent |= dict.fromkeys(product(self._rows, self._columns), 100)
        elif not kind and "table:formula" in attributes and len(self._columns) == 1:
            self._formatting.unsaved.append(first)
        down = int(attributes.get("table:number-rows-spanned", 1))
        across = int(attributes.get("table:number-columns-spanned", 1))
        if down * across > 1:
            self._formatting.merges.append((first, (first[0] + down - 1, first[1] + across - 1)))


class XlsFormatting:
    def __init__(self, data: bytes) -> None:
        import xlrd  # Only this old format needs it.

        self._book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )

    def of(self, sheet: str) -> Formatting:
        book, cells = self._book, self._book.sheet_by_name(sheet)
        rows = range(cells.nrows)
        check_span(cells.nrows, cells.ncols, sum(any(cells.row_types(row)) for row in rows) * 10)
        percent = {
            style.xf_index: factor
            for style in book.xf_list
            if (factor := percent_factor(book.format_map[style.format_key].format_str or ""))
        }
        places = ((row, at) for row in rows if percent for at in range(cells.row_len(row)))
        return Formatting(
            percent={
                at: percent[xf] for at in places if (xf := cells.cell_xf_index(*at)) in percent
            },
            hidden_rows={at for at, row in cells.rowinfo_map.items() if row.hidden},
            hidden_columns={at for at, column in cells.colinfo_map.items() if column.hidden},
        )


def _next_run(last: range, attributes: Attributes, kind: str) -> range:
    return range(last.stop, last.stop + int(attributes.get(f"table:number-{kind}-repeated", 1)))


def _column(address: str) -> int:
    """0 for A7, 26 for AA7, and -1 for no address."""
    number = 0
    for letter in address.rstrip("0123456789"):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _parse(
    xml: bytes, start: Callable[[str, Attributes], None], text: Callable[[str], None] | None
) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    parser.Parse(xml, True)
