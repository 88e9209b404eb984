"""What the report's notebooks work out beyond the studies' own results.

Designers keep copies of those notebooks, so a name that one of them uses must stay.
They are listed in tests/reporting/test_notebooks.py.
"""
