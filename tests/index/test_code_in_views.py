def test_a_view_shows_code_that_only_mentions_the_tag(workspace_with):
    text = "# N\n\n```js\nclass Tab { #sensitive = false }\n```\n"
    ws = workspace_with({"n.md": text + "\n<!-- pay is high #sensitive -->\n"})
    assert ws.view().read("n").text == text + "\n"
