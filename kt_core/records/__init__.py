"""A class’s records from week to week. Every change is a pure function from records to records."""
