"""What a model is told is kept in files, in a folder prompts/ beside the code that says it."""

# Every hook imports this, so it does without pathlib and importlib.resources.
import os
from string import Template


class Prompts:
    """The prompts beside a module, given by its `__file__`."""

    def __init__(self, module_file: str) -> None:
        self._folder = os.path.join(os.path.dirname(module_file), "prompts")

    def __call__(self, name: str, /, **values: object) -> str:
        """Fill in the template NAME.md."""
        return Template(self.read(f"{name}.md")).substitute(values).strip()

    def read(self, name: str) -> str:
        with open(os.path.join(self._folder, name), encoding="utf-8") as file:
            return file.read()
