"""`sim export`: writes the game as a workbook to edit."""
