"""Which vendor to send and whether to ask, as cited lookups. No model and no score decides a rule."""
