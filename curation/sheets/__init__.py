"""Review in a spreadsheet: out as xlsx, and back in with a preview."""
