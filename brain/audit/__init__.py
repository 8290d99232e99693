"""Who changed what, when and why; and taking it back."""
