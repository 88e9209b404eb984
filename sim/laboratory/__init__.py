"""The lab: JupyterLab on the designer's notebooks, and the sliders in one of them."""
