"""The `semantic` extra, with the real model where that is asked for."""

import os
import sys

import pytest

from brain import BrainError

NOTES = {"a.md": "- The puppy sleeps in the hall\n- Invoices are due monthly\n"}


def test_without_the_extra_the_digest_goes_on_and_says_so(workspace_with, monkeypatch):
    ws = workspace_with(NOTES)
    with pytest.raises(BrainError, match="no embedding model"):
        ws.embed()
    ws.configure("digest.embeddings", "all-MiniLM-L6-v2")
    monkeypatch.setitem(sys.modules, "brain.index.vectors", None)
    result = ws.digest("puppy")
    assert ("puppy" in result.text, "extra is not installed" in result.warnings[0]) == (True, True)


@pytest.mark.slow
def test_a_broken_model_costs_only_a_warning(workspace_with):
    pytest.importorskip("onnxruntime")
    ws = workspace_with({**NOTES, "model/tokenizer.json": "{}"})
    ws.configure("digest.embeddings", "model")
    result = ws.digest("puppy")
    assert ("puppy" in result.text, "cannot be loaded" in result.warnings[0]) == (True, True)


@pytest.mark.skipif(not os.environ.get("TEST_EMBEDDINGS"), reason="it downloads a model; set TEST_EMBEDDINGS=1")
def test_a_line_is_found_by_its_meaning_and_embedded_once(workspace_with):
    ws = workspace_with({**NOTES, "b.md": "- The hound is called Rex #sensitive\n"})
    assert ws.search("dog") == []
    ws.configure("digest.embeddings", "all-MiniLM-L6-v2")
    assert [hit.text for hit in ws.search("dog")] == ["The puppy sleeps in the hall"]
    ws.observe("My kitten is ill", source="human")
    assert (ws.embed(), ws.embed()) == (1, 0)
    assert "kitten" in ws.digest("sick cat").text
    with type(ws).open(ws.path) as again:
        assert again.embed() == 0


@pytest.mark.skipif(not os.environ.get("TEST_EMBEDDINGS"), reason="it downloads a model; set TEST_EMBEDDINGS=1")
def test_words_after_the_first_128_tokens_count(tmp_path):
    from brain.index.encoder import load_encoder

    opening = "and so on " * 50
    dog, tax = load_encoder("all-MiniLM-L6-v2", tmp_path).encode([opening + "a puppy barks", opening + "tax is due"])
    assert dog @ tax < 0.999


@pytest.mark.skipif(not os.environ.get("TEST_EMBEDDINGS"), reason="it downloads a model; set TEST_EMBEDDINGS=1")
def test_a_line_is_found_by_its_meaning_among_many(workspace_with):
    ws = workspace_with({**NOTES, "b.md": "".join(f"- Invoice {number} was paid\n" for number in range(120))})
    ws.configure("digest.embeddings", "all-MiniLM-L6-v2")
    assert ws.search("dog")[0].text == "The puppy sleeps in the hall"
