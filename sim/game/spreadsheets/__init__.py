"""Games in CSV and XLSX. docs/reference/spreadsheets.md says how they are laid out."""
