"""Text, Markdown, HTML, mail and other files that are text themselves."""
