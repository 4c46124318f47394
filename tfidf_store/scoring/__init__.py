"""The formulas. Nothing here touches the database."""
