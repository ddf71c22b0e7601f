"""Prose documents and corpora: text, Markdown, Word and PDF."""
