"""What a chart is made of, for both the window and the report to draw."""
