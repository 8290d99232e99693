"""Read `checks.yaml` and ask its questions. The gate uses this, so it stands below `editing`."""
