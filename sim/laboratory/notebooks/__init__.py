"""`sim lab --notebooks`: JupyterLab, on the designer's own copies of the notebooks."""
