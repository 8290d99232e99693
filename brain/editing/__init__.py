"""The one write path: operations become effects, the gate judges them, and one function commits them."""
