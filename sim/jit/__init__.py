"""Records, and the decorators that compile functions over them."""
