"""The JSON routes of the server, and the schemas of their requests and replies."""
