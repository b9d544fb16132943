"""Charts on the screen, drawn with pyqtgraph."""
