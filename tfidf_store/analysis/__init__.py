"""Text to tokens. Nothing here touches the database."""
