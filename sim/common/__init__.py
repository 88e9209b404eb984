"""Small utilities that every layer uses: files, threads, caching, spelling and wording."""
