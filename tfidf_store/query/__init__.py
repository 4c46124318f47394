"""What a user asks for, parsed. Nothing here touches the database."""
