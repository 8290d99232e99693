"""The HTTP server. This module stays light, since the command line's help reads its defaults."""

PORT = 8377
RATE = 6000
