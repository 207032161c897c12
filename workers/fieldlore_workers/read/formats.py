"""Which reader takes which file ending. A reader's libraries are loaded only when it is first used."""

READERS = {
    "text.read_plain": ("", ".txt", ".text", ".log", ".rst"),
    "text.read_markdown": (".md", ".markdown", ".mdx"),
    "tables.read_delimited": (".csv", ".tsv"),
    "tables.read_workbook": (".xlsx", ".xlsm", ".xls", ".ods"),
    "tables.read_json": (".json", ".jsonl", ".ndjson"),
    "tables.read_xml": (".xml",),
    "documents.read_html": (".html", ".htm"),
    "documents.read_pdf": (".pdf",),
    "documents.read_word": (".docx",),
    "documents.read_slides": (".pptx",),
    "documents.read_mail": (".eml",),
    "documents.read_image": (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"),
    "voices.read_subtitles": (".vtt", ".srt"),
    "voices.read_recording": (".wav", ".mp3", ".m4a", ".flac", ".ogg", ".opus", ".aac", ".mp4", ".webm"),
}
READER_OF = {ending: reader for reader, endings in READERS.items() for ending in endings}
# These may run a model, for minutes, however small the file is.
SLOW = {"documents.read_pdf", "documents.read_mail", "documents.read_image", "voices.read_recording"}
