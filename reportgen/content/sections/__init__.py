"""A file for each section. Each gives None when its input was not there."""
