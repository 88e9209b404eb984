"""Games in CSV and XLSX. docs/spreadsheets.md says how they are laid out."""
