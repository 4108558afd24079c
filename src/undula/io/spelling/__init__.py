"""What a cell or a name means, by how it is spelled: numbers, dates and the parts of columns."""
