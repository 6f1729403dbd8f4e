"""The career: cups, the course of the day, drills and the logbook."""
