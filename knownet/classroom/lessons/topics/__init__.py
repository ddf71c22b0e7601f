"""One module for each lesson. Its ``fill_sheet`` runs the models to compute the answers."""
