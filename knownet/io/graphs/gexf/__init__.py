"""GEXF 1.3, written the way Gephi and Gephi Lite read it."""
