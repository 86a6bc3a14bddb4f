"""How the report looks in each format. Users' text is escaped here, and only here."""
