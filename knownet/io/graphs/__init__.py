"""One module a graph format. Readers return drafts; `knownet.io.graphs.files` picks among them."""
