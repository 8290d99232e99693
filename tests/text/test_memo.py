from brain import Workspace
from brain.text import memo


def test_a_text_is_judged_once_and_long_ones_do_not_pile_up():
    asked = []
    size = memo.memoized(lambda text: asked.append(text) or len(text))
    assert [size("gate"), size("gate"), size("door")] == [4, 4, 4]
    assert asked == ["gate", "door"]
    for letter in "abcdefgh":
        size(letter * 200_000)
    assert size("x" * 2_000_000) == 2_000_000
    assert sum(map(len, size.__self__)) <= 600_000


def test_no_text_is_kept_after_an_erasure_by_another_handle(tmp_path):
    def kept():
        return [text for found in memo._MEMOS for text in found if "Quillfeather" in text]

    with Workspace.create(tmp_path / "w") as reader, Workspace.open(tmp_path / "w") as eraser:
        reader.observe("The spare key is with Quillfeather", "human")
        assert "Quillfeather" in reader.digest("spare key").text
        assert kept()
        eraser.erase(text="Quillfeather")
        assert "Quillfeather" not in reader.digest("spare key").text
        assert not kept()
