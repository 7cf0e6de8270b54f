"""Documents with marked spans, in and out of other tools' formats. Nothing here imports Django."""
