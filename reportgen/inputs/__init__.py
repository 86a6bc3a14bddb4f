"""From files and arrays to a `Study`: containers, then column roles, then joining, then classes."""
