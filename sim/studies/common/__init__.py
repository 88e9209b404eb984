"""What several studies use. A study imports from here, and never from another study."""
