"""Files that are no export are named for what they are, and notes are told from tables. Every name is invented."""

import pytest

from brain import BrainError
from brain.importers.memories import is_memory


@pytest.mark.parametrize(
    ("name", "data", "what"),
    [
        ("leak.png", b"\x89PNG\r\n\x1a\n\0\0", "a photo"),
        ("IMG_0042.HEIC", b"\0\0\0\x18ftypheic\0\0", "a photo"),
        ("renamed.txt", b"\xff\xd8\xff\xe1\0\0", "a photo"),
        ("renamed.md", b"RIFF\0\n\0\0WEBPVP8 ", "a photo"),
        ("walk.mov", b"\0\0\0\x14ftypqt  ", "a video"),
        ("lease.pdf", b"%PDF-1.7\n", "a PDF"),
        ("old.doc", b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "a Word file"),
        ("memo.rtf", rb"{\rtf1\ansi Keys}", "a Word file"),
    ],
)
def test_a_file_of_another_kind_is_named(workspace_with, tmp_path, name, data, what):
    (file := tmp_path / name).write_bytes(data)
    ws = workspace_with()
    with pytest.raises(BrainError, match=f"this is {what}") as refused:
        (ws.import_memory if is_memory(file) else ws.import_jobs)(file)
    assert refused.value.kind == "no_export"


@pytest.mark.parametrize(
    ("text", "is_notes"),
    [
        ("Alder Court: plumber is Ace, then Rapid, never Bolt\n", True),
        ("Fir: old, loud, leaks\nOak: call Ines, or Omar, first\n", True),
        ("BMW in bay 4 is the owner's\n", True),
        ("Date, Property, Vendor\n2026-01-05, Fir, Ace\n", False),
        ("When,Where,Who\n2026-01-05,Fir,Ace\n", False),
        ("When\tWhere\tWho\n2026-01-05\tFir\tAce\n", False),
    ],
)
def test_sentences_with_commas_are_no_table(tmp_path, text, is_notes):
    (file := tmp_path / "sent.txt").write_text(text)
    assert is_memory(file) == is_notes


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("page.html", "<p>Fir, Oak, Elm</p>\n<p>a, b, c</p>\n<p>d, e, f</p>\n", "no_export"),
        ("package.json", '{"name": "x", "version": 1, "main": "y"}', "no_export"),
        ("letter", "Dear all, hello\nThanks, Dana\n", "no_export"),
        ("dump.bin", "\0\1\2\3,\0\n\0,\4", "no_export"),
        ("list.csv", "Haus,Wer\nFir,Lund\n", "columns"),
        ("jobs.dat", "Wann;Wo;Wer\n1;Fir;Ace\n2;Oak;Ace\n", "columns"),
    ],
)
def test_only_a_table_has_columns_to_name(workspace_with, tmp_path, name, text, kind):
    (file := tmp_path / name).write_text(text)
    with pytest.raises(BrainError) as refused:
        workspace_with().import_jobs(file)
    assert refused.value.kind == kind
