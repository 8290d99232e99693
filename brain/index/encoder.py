"""Run a sentence-embedding model in ONNX form on the CPU."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

from brain.errors import BrainError

Matrix = NDArray[np.float32]
_SHORT_NAMES = {"all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2"}
MAX_TOKENS = 256
_MAX_CHARS = 2000


class Encoder:
    """The mean of a text's token vectors, at unit length."""

    def __init__(self, tokenizer: Path, model: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        self._inputs = {given.name for given in self._session.get_inputs()}

    def encode(self, texts: Sequence[str]) -> Matrix:
        """Embed one text at a time: padding in a batch would make a vector depend on its company."""
        return np.stack([self._encode(text) for text in texts])

    def _encode(self, text: str) -> Matrix:
        # A tokenizer's file may ask for a shorter cut than its model needs.
        text = text[:_MAX_CHARS].encode(errors="replace").decode()
        tokens = self._tokenizer.encode(text, padding=None, truncation=None).ids
        # The last token stays, since it marks the end of the text.
        ids = np.array([[*tokens[:-1][: MAX_TOKENS - 1], *tokens[-1:]]], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        vector = output.mean(axis=0) if output.ndim == 2 else output
        return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)


@lru_cache(maxsize=2)
def load_encoder(name: str, root: Path) -> Encoder:
    """Load `tokenizer.json` and `onnx/model.onnx` from a folder, or from a repository on Hugging Face."""
    folder = root / Path(name).expanduser()
    try:
        if folder.is_dir():
            nested = folder / "onnx/model.onnx"
            model = nested if nested.is_file() else folder / "model.onnx"
            return Encoder(folder / "tokenizer.json", model)
        repository = _SHORT_NAMES.get(name, name)
        return Encoder(_download(repository, "tokenizer.json"), _download(repository, "onnx/model.onnx"))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        message = f"the embedding model {name!r} cannot be loaded: {cause}"
        raise BrainError(message, "check digest.embeddings") from error


def _download(repository: str, file: str) -> Path:
    try:
        return Path(hf_hub_download(repository, file, local_files_only=True))
    except FileNotFoundError:
        return Path(hf_hub_download(repository, file))
