"""Tables, JSON and XML. Each row, array element or repeated element is a case of its own."""

from fieldlore_workers.read.tables.delimited import read_delimited
from fieldlore_workers.read.tables.json_items import read_json
from fieldlore_workers.read.tables.workbook import read_workbook
from fieldlore_workers.read.tables.xml_items import read_xml

__all__ = ["read_delimited", "read_json", "read_workbook", "read_xml"]
